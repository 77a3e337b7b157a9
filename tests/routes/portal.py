from uuid import UUID

from accounts.actions import credentials
from facts.erasure import erase
from tests.portal.household import converse
from tests.routes import PEOPLE, Route
from tests.world import ok

OWNER = {"owner"}


def fact(scene):
    return [scene.fact]


def proposal(scene):
    return [scene.personal_proposal]


def conversation(scene):
    return [converse(scene.ana, "chat", "Good morning.")]


def pause(scene):
    return [ok(scene.app.post("/pauses", {"user": "ana", "mode": "read_only"}))["id"]]


def connection(scene):
    agent = scene.tenant.agents.get(name="helper")
    return [credentials.issue_desktop_token(scene.actor(), agent, name="Laptop").credential.pk]


def receipt(scene):
    return [erase.erase_fact(scene.actor(), UUID(scene.fact)).pk]


LISTS = ("home", "stopped", "shared", "waiting", "conversations", "looks", "data")
FORMS = ("add", "add-procedure", "pause", "connections", "erase-facts", "erase-everything")
OWN_FORMS = {
    "correct": fact,
    "expiry": fact,
    "reword": proposal,
    "erase-conversation": conversation,
    "make-private": conversation,
    "disconnect": connection,
}

# Facts that are named in a form's body are tried by other people in tests/portal/test_changes.py.
ROUTES = [
    *(Route(f"portal:{name}", "GET", PEOPLE) for name in (*LISTS, *FORMS)),
    *(Route(f"portal:{name}", "POST", PEOPLE) for name in (*FORMS, "pin", "stop", "bring-back")),
    *(Route("portal:import", method, PEOPLE) for method in ("GET", "POST")),
    Route("portal:import-keep", "POST", PEOPLE, body=lambda scene: {"agent": "helper"}),
    *(Route(f"portal:download-{kind}", "GET", PEOPLE) for kind in ("json", "csv")),
    *(
        Route(f"portal:{name}", method, OWNER, args)
        for name, args in OWN_FORMS.items()
        for method in ("GET", "POST")
    ),
    Route("portal:fact", "GET", OWNER, fact),
    Route("portal:adjust", "POST", OWNER, fact, lambda scene: {"change": "pin"}),
    Route("portal:confirm", "POST", OWNER, fact),
    Route("portal:restore", "POST", OWNER, lambda scene: [scene.fact, 1]),
    Route(
        "portal:decide",
        "POST",
        OWNER,
        proposal,
        lambda scene: {"decision": "approve", "version": 1},
    ),
    Route("portal:conversation", "GET", OWNER, conversation),
    Route("portal:resume", "POST", OWNER, pause),
    Route("portal:receipt", "GET", OWNER, receipt),
]
