"""Clients that write, approve, recall and erase at once, and note what the server promised."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import UUID

import httpx

from tests.servers import eventually
from tests.tenants import Tenant, stated
from tests.world import ok

CAP = 4
PEOPLE = ("ana", "ben", "cy", "dee")
HOBBIES = (
    *("chess", "gardening", "jazz", "pottery", "cycling", "astronomy"),
    *("baking", "sailing", "origami", "birdwatching", "crosswords", "woodworking"),
)
LANGUAGES = ("Spanish", "French", "German", "Italian", "Dutch", "Polish", "Swedish", "Greek")
DAYS = ("Mondays", "Tuesdays", "Wednesdays", "Thursdays", "Fridays")


class Unanswered(Exception):
    """The server said nothing, or 503. The change may or may not have been made."""


class Crowd(Tenant):
    def __init__(self, server):
        super().__init__(server)
        ok(self.app.put("/policy", json={"personal_cap": CAP, "shared_cap": CAP}))
        members = [{"user": user, "role": "writer"} for user in PEOPLE]
        team = {
            "kind": "group",
            "members": [*members, {"user": "rita", "role": "reviewer"}],
            "agents": [{"agent": "helper", "role": "writer"}],
        }
        ok(self.app.put("/scopes/team", json=team))
        self.tokens = {user: self.token(user) for user in (*PEOPLE, "eve")}
        with server.api(self.tokens["eve"]) as eve:
            first = ok(eve.post("/facts", json=stated("Prefers replies in Welsh.")))
        self.contested = first["fact"]["id"]
        self.statuses = []  # Zero where there was no reply.
        self.written = []  # (fact, version, text), as acknowledged.
        self.approved, self.corrected, self.doomed, self.erased = [], [], set(), set()

    @contextmanager
    def at_work(self, clients):
        self._stop = threading.Event()
        with ThreadPoolExecutor(clients) as pool:
            working = [pool.submit(Client(self, number).work) for number in range(clients)]
            try:
                yield
            finally:
                self._stop.set()
        for client in working:
            client.result()

    def rests(self, seconds):
        return self._stop.wait(seconds)

    def gets_through(self, writes):
        goal = len(self.written) + writes
        eventually(lambda: len(self.written) >= goal, seconds=600)

    def check_promises(self):
        assert all((self.approved, self.corrected, self.erased)), "Too little was tried."
        self._check_nothing_is_lost()
        self._check_nothing_is_doubled()
        unfinished = "SELECT id FROM facts_erasure WHERE scrubbed_at IS NULL"
        eventually(lambda: not self.server.rows(unfinished))
        self.server.run("verify", "--tenant", self.slug)

    def _check_nothing_is_lost(self):
        kept = set(self._rows("id, version, text", "facts_historicalfact"))
        present = {fact for (fact,) in self._rows("id", "facts_fact")}
        events = self._rows("target, version, action", "audit_event", "chain_id")
        recorded = {(fact, version) for fact, version, _ in events}
        recorded_erased = {fact for fact, _, action in events if action == "fact.erased"}
        retired = {fact for fact, _, action in events if action == "fact.retired"}
        assert self.erased <= recorded_erased
        assert recorded_erased <= self.doomed | retired  # An erasure takes retired copies too.
        assert not recorded_erased & (present | {fact for fact, *_ in kept})
        for fact, version, text in self.written:
            assert (fact, version) in recorded
            assert fact in recorded_erased or (fact in present and (fact, version, text) in kept)

    def _check_nothing_is_doubled(self):
        facts = self._rows("scope_id, text, retired_at", "facts_fact")
        live = [(scope, text) for scope, text, retired_at in facts if not retired_at]
        assert len(live) == len(set(live))
        assert max(Counter(scope for scope, _ in live).values()) <= CAP
        versions = [(fact, version) for fact, version, _ in self.written]
        assert len(versions) == len(set(versions))
        assert len(self.approved) == len(set(self.approved))
        # Each correction names the version that it read, so no two may have read the same one.
        assert len(self.corrected) == len(set(self.corrected))

    def _rows(self, columns, table, tenant="tenant_id"):
        ours = f"(SELECT id FROM accounts_tenant WHERE slug = '{self.slug}')"
        found = self.server.rows(f"SELECT {columns} FROM {table} WHERE {tenant} = {ours}")
        return [(first and str(UUID(str(first))), *rest) for first, *rest in found]


class Client:
    def __init__(self, crowd, number):
        self.crowd, self.random = crowd, random.Random(number)
        self.user = PEOPLE[number % len(PEOPLE)]
        self.app, self.agent, self.eve = map(
            crowd.server.api, (crowd.key, crowd.tokens[self.user], crowd.tokens["eve"])
        )

    def work(self):
        steps = (self.write, self.write, self.recall, self.approve, self.correct, self.erase)
        with self.app, self.agent, self.eve:
            while not self.crowd.rests(0):
                try:
                    self.random.choice(steps)()
                except Unanswered:
                    self.crowd.rests(0.2)

    def write(self):
        text = f"Enjoys {self.random.choice(HOBBIES)}."
        return self._note(self._call(self.agent, "POST", "/facts", stated(text)))

    def recall(self):
        found = self._call(self.agent, "POST", "/recall", {"query": "What do they enjoy?"})
        assert found["id"]

    def approve(self):
        text = f"The team meets on {self.random.choice(DAYS)}."
        self._call(self.agent, "POST", "/facts", stated(text, scope="team", topic="meeting"))
        for proposal in self._call(self.app, "GET", "/proposals?user=rita&limit=1")["results"]:
            body = {"user": "rita", "decision": "approve", "version": proposal["version"]}
            if self._note(
                self._call(self.app, "POST", f"/proposals/{proposal['id']}/decision", body)
            ):
                self.crowd.approved.append(proposal["id"])

    def correct(self):
        path = f"/facts/{self.crowd.contested}"
        read = self._call(self.eve, "GET", path)["version"]
        body = {"text": f"Prefers replies in {self.random.choice(LANGUAGES)}."}
        if self._note(self._call(self.eve, "PATCH", path, body, {"If-Match": f'"{read}"'})):
            self.crowd.corrected.append(read)

    def erase(self):
        if fact := self.write():
            self.crowd.doomed.add(fact)
            if "counts" in self._call(
                self.app, "POST", "/erasures", {"user": self.user, "fact": fact}
            ):
                self.crowd.erased.add(fact)

    def _note(self, reply):
        if reply.get("outcome") not in ("stored", "updated"):
            return None
        fact = reply["fact"]
        self.crowd.written.append((fact["id"], fact["version"], fact["text"]))
        return fact["id"]

    def _call(self, caller, method, path, body=None, headers=None):
        try:
            response = caller.request(method, path, json=body, headers=headers)
        except httpx.TransportError:
            self.crowd.statuses.append(0)
            raise Unanswered from None
        self.crowd.statuses.append(response.status_code)
        if response.status_code >= 500:
            assert response.status_code == 503, (method, path, response.headers["X-Request-ID"])
            assert response.headers["Retry-After"]
            raise Unanswered
        assert response.status_code not in (400, 401, 403, 429), response.text
        return response.json()
