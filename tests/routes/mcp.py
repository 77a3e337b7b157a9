from tests.routes import AGENTS, Route

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ROUTES = [Route(name, "POST", AGENTS, body=lambda scene: PING) for name in ("mcp", "mcp-slash")]
