from audit.vocabulary import Via
from facts.erasure.erase import erase_fact
from tests.routes import Route

REVIEWER = {"reviewer"}


def scope(scene):
    return [scene.team.pk]


def fact(scene):
    return [scene.shared_fact]


def seen_fact(scene):
    return [scene.shared_fact, 1]


def proposal(scene):
    return [scene.shared_proposal]


def decision(scene):
    return {"proposals": f"{scene.shared_proposal.replace('-', '')}:1", "reason": ""}


def receipt(scene):
    return [erase_fact(scene.actor("rita", Via.REVIEW), scene.shared_fact).pk]


FORMS = {
    "edit": proposal,
    "add-fact": scope,
    "add-procedure": scope,
    "import": scope,
    "correct": fact,
    "keep": fact,
    "erase": fact,
}
ROUTES = [
    *(
        Route(f"review:{name}", "GET", REVIEWER)
        for name in ("home", "reject", "clear", "decided", "recheck", "scopes")
    ),
    Route("review:approve", "POST", REVIEWER, body=decision),
    Route("review:reject", "POST", REVIEWER, body=decision),
    Route("review:digest", "POST", REVIEWER),
    Route("review:scope", "GET", REVIEWER, scope),
    Route("review:export", "GET", REVIEWER, scope),
    Route("review:import-keep", "POST", REVIEWER, scope),
    Route("review:fact", "GET", REVIEWER, fact),
    Route("review:receipt", "GET", REVIEWER, receipt),
    Route("review:confirm", "POST", REVIEWER, fact),
    Route("review:restore", "POST", REVIEWER, seen_fact),
    *(
        Route(f"review:{name}", "POST", REVIEWER, body=lambda scene: {"fact": scene.shared_fact})
        for name in ("retire", "bring-back")
    ),
    *(
        Route(f"review:{name}", method, REVIEWER, args)
        for name, args in FORMS.items()
        for method in ("GET", "POST")
    ),
]
