from tests.routes import AGENTS, Route

ROUTES = [
    Route("mcp", "POST", AGENTS, body=lambda scene: {"jsonrpc": "2.0", "id": 1, "method": "ping"})
]
