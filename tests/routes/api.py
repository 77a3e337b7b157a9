from accounts.actions.branding import set_branding
from tests.logos import image
from tests.routes import AGENTS, APP, EVERYONE, Route
from tests.world import ok

OWNER = {"user_token"}


def fact(scene):
    return [scene.fact]


def procedure(scene):
    return [scene.procedure]


def logo(scene):
    set_branding(scene.operator, accent="", logo=image())
    return [scene.tenant.brandings.get().logo_digest]


def recall(scene):
    return [ok(scene.ana.post("/recall", {"query": "anything"}))["id"]]


def pause(scene):
    return [ok(scene.app.post("/pauses", {"user": "ana", "mode": "read_only"}))["id"]]


def receipt(scene):
    return [ok(scene.app.post("/erasures", {"user": "ana", "fact": scene.fact}))["id"]]


ROUTES = [
    Route("start", "GET", EVERYONE),
    Route("sign-out", "POST", EVERYONE),
    Route("brand-logo", "GET", EVERYONE, logo),
    Route("brand-colours", "GET", EVERYONE, lambda scene: ["1d4ed8"]),
    Route("link", "GET", EVERYONE, lambda scene: [scene.link().rpartition("/")[2]]),
    Route("api:schema", "GET", EVERYONE),
    Route("api:docs", "GET", EVERYONE),
    Route("api:facts", "GET", AGENTS),
    Route("api:facts", "POST", AGENTS),
    Route("api:gate", "POST", AGENTS),
    Route("api:fact", "GET", OWNER, fact),
    Route("api:fact", "PATCH", OWNER, fact),
    Route("api:fact", "DELETE", OWNER, fact),
    Route("api:fact-history", "GET", OWNER, fact),
    Route("api:procedures", "GET", AGENTS),
    Route("api:procedures", "POST", AGENTS),
    Route("api:procedure", "GET", OWNER, procedure),
    Route("api:procedure", "PATCH", OWNER, procedure),
    Route("api:procedure", "DELETE", OWNER, procedure),
    Route("api:procedure-history", "GET", OWNER, procedure),
    Route("api:procedure-outcomes", "POST", OWNER, procedure, lambda scene: {"success": True}),
    Route("api:learn", "POST", AGENTS),
    Route("api:recall", "POST", AGENTS),
    Route("api:recall-record", "GET", OWNER, recall),
    Route("api:recall-used", "POST", OWNER, recall, lambda scene: {"facts": []}),
    Route("api:scopes", "GET", AGENTS),
    Route("api:proposal", "GET", OWNER, lambda scene: [scene.shared_proposal]),
    Route("api:proposals", "GET", APP, query="user=rita"),
    Route(
        "api:decision",
        "POST",
        APP,
        lambda scene: [scene.shared_proposal],
        lambda scene: {"user": "rita", "decision": "approve"},
    ),
    Route("api:agent", "GET", APP, lambda scene: ["helper"]),
    Route("api:agent", "PUT", APP, lambda scene: ["helper"]),
    Route("api:agent-keys", "POST", APP, lambda scene: ["helper"]),
    Route("api:scope", "GET", APP, lambda scene: [scene.team.name]),
    Route("api:scope", "PUT", APP, lambda scene: [scene.team.name]),
    Route("api:scope", "DELETE", APP, lambda scene: [scene.team.name]),
    Route("api:policy", "GET", APP),
    Route("api:policy", "PUT", APP),
    Route("api:tokens", "POST", APP),
    Route("api:portal-links", "POST", APP),
    Route("api:credential", "DELETE", APP, lambda scene: [scene.ana.actor.credential.pk]),
    Route("api:pauses", "GET", APP, query="user=ana"),
    Route("api:pauses", "POST", APP),
    Route("api:pause", "DELETE", APP, pause),
    Route("api:erasures", "POST", APP),
    Route("api:erasure", "GET", APP, receipt),
]
