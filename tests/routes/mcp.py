from tests.routes import AGENTS, EVERYONE, PEOPLE, Route

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ROUTES = [Route(name, "POST", AGENTS, body=lambda scene: PING) for name in ("mcp", "mcp-slash")]

METADATA = ("server", "resource", "resource-mcp", "resource-mcp-slash")
ROUTES += [
    *(Route(f"oauth:{name}", "GET", EVERYONE) for name in METADATA),
    # No role counts at these. What an app must show is tried in tests/mcp_door.
    *(Route(f"oauth:{name}", "POST", EVERYONE) for name in ("register", "token", "revoke")),
    *(Route("portal:authorize", method, PEOPLE) for method in ("GET", "POST")),
]
