from oversight.tasks.proof import write_exports
from tests.routes import APP, Route
from tests.world import ok

KEY = {"compliance_key"}
EITHER = APP | KEY
STAFF = {"compliance"}


def request(kind):
    return lambda scene: [ok(scene.app.post("/requests", {"user": "ana", "kind": kind}))["id"]]


def hold(scene):
    assert scene.ana
    return [ok(scene.compliance_key().post("/holds", {"user": "ana", "reason": "Case 7"}))["id"]]


def export(scene):
    started = ok(scene.compliance_key().post("/exports", {"reason": "Audit"}))
    write_exports()
    return [started["id"]]


def consent(scene):
    ok(scene.app.put("/policy", {"consent_categories": ["health"]}))
    ok(scene.decide(scene.ana.propose("Has type 2 diabetes."), "ana", consent=True))
    return [scene.tenant.consents.get().pk]


def key(scene):
    return [scene.compliance_key().actor.credential.pk]


ROUTES = [
    Route("api:agents", "GET", APP),
    Route("api:people", "GET", APP),
    Route("api:deactivate", "POST", APP),
    Route("api:reactivate", "POST", APP),
    Route("api:scope-members", "PATCH", APP, lambda scene: [scene.team.name]),
    Route("api:consents", "GET", APP, query="user=ana"),
    Route("api:withdraw-consent", "POST", APP),
    Route("portal:withdraw-consent", "GET", {"owner"}, consent),
    Route("portal:withdraw-consent", "POST", {"owner"}, consent),
    Route("api:requests", "GET", EITHER),
    Route("api:requests", "POST", EITHER),
    *(
        Route(f"api:request{part}", "GET", EITHER, request("access"))
        for part in ("", "-bundle", "-shared-facts", "-receipt")
    ),
    Route(
        "api:request-correct",
        "POST",
        EITHER,
        request("correction"),
        lambda scene: {"fact": scene.fact, "version": 1, "text": "Prefers replies in French."},
    ),
    Route("api:request-restrict", "POST", EITHER, request("restriction")),
    Route("api:request-erase", "POST", EITHER, request("erasure")),
    Route("api:request-extend", "POST", EITHER, request("access"), lambda s: {"reason": "Busy"}),
    Route("api:request-close", "POST", EITHER, request("access")),
    Route("api:holds", "GET", KEY),
    Route("api:holds", "POST", KEY),
    Route("api:hold-release", "POST", KEY, hold, lambda scene: {"reason": "Settled"}),
    Route("api:history", "GET", KEY, query="reason=Audit"),
    Route("api:exports", "GET", KEY),
    Route("api:exports", "POST", KEY),
    Route("api:export", "GET", KEY, export),
    Route("api:export", "DELETE", KEY, export),
    Route("api:export-download", "GET", KEY, export),
    Route("compliance:keys", "GET", STAFF),
    Route("compliance:keys", "POST", STAFF),
    Route("compliance:revoke-key", "GET", STAFF, key),
    Route("compliance:revoke-key", "POST", STAFF, key),
]
