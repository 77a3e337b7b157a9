from django.utils import timezone

from accounts.actions import pauses
from accounts.modes import Mode
from facts.erasure import erase, legal_holds
from oversight.access.history import Filters
from oversight.actions import exports, requests
from tests.routes import Route

STAFF = {"compliance"}


def ana(scene):
    assert scene.fact
    return [scene.person("ana").pk]


def request(kind, *, with_fact=False):
    def args(scene):
        asked = requests.open_request(scene.operator, *ana(scene), kind, timezone.localdate())
        return [asked.pk, scene.fact] if with_fact else [asked.pk]

    return args


def naming_proposal(scene):
    scene.scope("crew", members={"ben": "writer", "rita": "manager"})
    proposal = scene.token("ben").propose("Ana runs the weekly release.", scope="crew")
    return [*request("erasure")(scene), proposal]


def restriction(scene):
    person = scene.person("ana")
    return [person.pk, pauses.pause(scene.operator, person, Mode.PRIVATE, is_restriction=True).pk]


def hold(scene):
    return [legal_holds.place_hold(scene.operator, scene.person("ana"), reason="Matter 12").pk]


def held_erasure(scene):
    hold(scene)
    return [erase.erase_fact(scene.actor("ana"), scene.fact).pk]


def held_scope(scene):
    scope = scene.scope("closing")
    legal_holds.place_hold(scene.operator, scope, reason="Matter 12")
    return [erase.erase_scope(scene.operator, scope).pk]


def export(scene):
    return [exports.export_now(scene.operator, Filters(), "csv").pk]


def route(name, *methods, **options):
    return [Route(f"compliance:{name}", method, STAFF, **options) for method in methods]


ROUTES = [
    *route("home", "GET", "POST"),
    *route("search", "POST"),
    *route("download", "GET", "POST"),
    *route("event", "GET", "POST", args=lambda scene: [1]),
    *route("people", "GET", "POST"),
    *route("person", "GET", args=ana),
    *route("facts", "GET", "POST", args=ana),
    *route("knowledge", "GET", "POST", args=ana),
    *route("lift", "POST", args=restriction),
    *route("requests", "GET"),
    *route("closed-requests", "GET"),
    *route("new-request", "GET", "POST"),
    *route("new-request-for", "GET", "POST", args=ana),
    *route("request", "GET", args=request("access")),
    *route("extend", "GET", "POST", args=request("access")),
    *route("close", "GET", "POST", args=request("access")),
    *route("bundle", "POST", args=request("access")),
    *route("restrict", "POST", args=request("restriction")),
    *route("request-facts", "GET", "POST", args=request("correction")),
    *route("correct", "POST", args=request("correction", with_fact=True)),
    *route("erase-fact", "POST", args=request("correction", with_fact=True)),
    *route("erase-proposal", "POST", args=naming_proposal),
    *route("erase-person", "GET", "POST", args=request("erasure")),
    *route("erase-memory", "GET", "POST", args=request("erasure")),
    *route("holds", "GET"),
    *route("new-hold", "GET", "POST"),
    *route("new-hold-for", "GET", "POST", args=ana),
    *route("release", "GET", "POST", args=hold),
    *route("receipts", "GET"),
    *route("receipt", "GET", args=held_erasure),
    *route("held-copy", "GET", "POST", args=held_erasure),
    *route("hold-copy", "GET", "POST", args=held_scope),
    *route("exports", "GET"),
    *route("new-export", "GET", "POST"),
    *route("export", "GET", args=export),
    *route("remove-export", "POST", args=export),
    *route("integrity", "GET", "POST"),
    *route("sign", "POST"),
    *route("checkpoints", "GET"),
    *route("public-key", "GET"),
]
