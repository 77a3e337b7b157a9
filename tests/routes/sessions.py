from tests.routes import AGENTS, Route
from tests.world import ok

OWNER = {"user_token"}


def conversation(scene):
    ok(scene.ana.post("/conversations/c/turns", {"role": "user", "text": "Hello"}))
    return ["c"]


def run(scene):
    ok(scene.ana.post("/runs/r/steps", {"kind": "note", "text": "Started"}))
    return ["r"]


ROUTES = [
    Route("api:conversations", "GET", AGENTS),
    Route("api:conversation", "GET", OWNER, conversation),
    Route("api:conversation", "PUT", AGENTS, conversation),
    Route("api:conversation-turns", "POST", AGENTS, conversation),
    Route(
        "api:conversation-summary",
        "PUT",
        OWNER,
        conversation,
        lambda scene: {"text": "A greeting", "through_turn": 1},
    ),
    Route("api:conversation-search", "POST", AGENTS),
    Route("api:context", "POST", AGENTS),
    Route("api:run", "GET", OWNER, run),
    Route("api:run-steps", "POST", AGENTS, run),
    Route("api:run-search", "POST", AGENTS),
]
