"""A tenant with something on every compliance page, and the way to each page."""

from dataclasses import dataclass
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from accounts.actions import people
from facts.erasure import erase, legal_holds
from oversight.access.history import Filters
from oversight.actions import exports, reading, requests
from tests.officers import FRENCH, METRIC, SEATS, SPANISH, Officer
from tests.world import ok

REASON = "Complaint 2041"


@dataclass(frozen=True)
class Stop:
    name: str
    path: str
    form: dict | None = None  # Posted, if there is one.


class Tour:
    def __init__(self, world):
        self.world, self.officer = world, Officer(world)
        self.cleo, self.ana, self.rounds = self.officer.actor, world.person("ana"), 0
        people.rename(world.operator, self.ana, "Ana Sample")
        world.scope("release-team")
        self.token = token = world.token("ana")
        proposal = token.propose("Ana runs the weekly release.", scope="release-team")
        ok(world.decide(proposal, "rita"))
        self.hold = legal_holds.place_hold(self.cleo, self.ana, reason="Matter 12")
        self.erasure = erase.erase_fact(world.actor("ana"), token.store(METRIC))
        self.fact = token.store(SPANISH)
        self.asked = {kind: self.log(kind) for kind in ("access", "correction", "erasure")}
        self.gone = world.person("dee")
        world.token("dee").store(SEATS)
        self.closed = self.log("erasure", self.gone)
        requests.erase_all(self.cleo, self.closed.pk, keep_account=False)
        self.add_rows()
        token.remember(FRENCH, replaces=self.fact)

    def log(self, kind, person=None, days_ago=3):
        received = timezone.localdate() - timedelta(days=days_ago)
        return requests.open_request(self.cleo, (person or self.ana).pk, kind, received, "Case 77")

    def add_rows(self):
        """One more of everything that a page lists."""
        self.rounds += 1
        world, name = self.world, f"extra-{self.rounds}"
        person = world.person(name)
        world.agent(name)
        legal_holds.place_hold(self.cleo, world.scope(name), reason="Matter 13")
        legal_holds.place_hold(self.cleo, person, reason="Matter 14")
        requests.restrict(self.cleo, self.log("restriction", person).pk)
        self.log("access", days_ago=40)
        own = world.token("ana", name)
        erase.erase_fact(world.actor("ana"), own.store(f"Owns {self.rounds + 1} bicycles."))
        exports.export_now(self.cleo, Filters(action="hold"), "csv")
        reading.record_reading(self.cleo, [self.ana.pk], REASON, of="facts")
        own.store(SEATS)
        self.token.recall("Which language should replies be in?")

    def stops(self):
        def to(name, *args, form=None, label="", **query):
            return Stop(label or name, reverse(f"compliance:{name}", args=args, query=query), form)

        ana, why, asked = self.ana.pk, {"reason": REASON}, self.asked
        day = {"agent": self.world.tenant.agents.get(name="helper").pk, "day": timezone.localdate()}
        update = self.world.events("fact.updated").last().sequence
        return [
            to("home"),
            to("home", form=why, label="history-of-one", person=ana),
            to("event", update, form=why),
            to("people"),
            to("person", ana),
            to("person", self.gone.pk, label="erased-person"),
            to("facts", ana),
            to("knowledge", ana, form=why, **day),
            to("requests"),
            to("closed-requests"),
            to("new-request", form={}),
            *(to("request", asked[kind].pk, label=kind) for kind in asked),
            to("request", self.closed.pk, label="closed"),
            to("request-facts", asked["access"].pk, form=why, label="choose-shared"),
            to("request-facts", asked["correction"].pk, form=why),
            to("correct", asked["correction"].pk, self.fact, form={}),
            to("erase-person", asked["erasure"].pk),
            to("extend", asked["access"].pk),
            to("close", asked["access"].pk),
            to("holds"),
            to("new-hold"),
            to("release", self.hold.pk),
            to("receipts"),
            to("receipt", self.erasure.pk),
            to("held-copy", self.erasure.pk, form=why),
            to("exports"),
            to("new-export", person=ana, action="fact"),
            to("integrity", form={}),
        ]


def visit(page, base_url, stop):
    """Open a stop in a browser that has been to a page with a form."""
    if stop.form is None:
        page.goto(base_url + stop.path)
        return
    token = next(c["value"] for c in page.context.cookies() if c["name"] == "csrftoken")
    with page.expect_navigation():
        page.evaluate(_POST, [stop.path, stop.form | {"csrfmiddlewaretoken": token}])


_POST = """([action, fields]) => {
  const form = Object.assign(document.createElement("form"), {method: "post", action});
  for (const [name, value] of Object.entries(fields))
    form.append(Object.assign(document.createElement("input"), {name, value}));
  document.body.appendChild(form).submit();
}"""
