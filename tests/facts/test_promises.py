"""Random histories across tenants, people and agents, against a simple model of the promises."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import time_machine
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from facts import tasks
from tests.leftovers import tables_holding
from tests.world import World, assert_unbroken, codes, ok

TENANTS, USERS, AGENTS = ("acme", "acme2"), ("a_b", "aXb"), ("helper", "sales")
KEYS = [(tenant, user, agent) for tenant in TENANTS for user in USERS for agent in AGENTS]
WORDINGS = {"dog": "Has a dog called {}.", "boat": "Owns a sailing boat named {}."}
NAMES = [
    start + end
    for start in ("Zor", "Quil", "Vex", "Jun")
    for end in ("bat", "fen", "dox", "mir", "lup", "wik", "gor", "nab", "tes", "pov", "ruk", "sim")
]

keys, topics, choice = st.sampled_from(KEYS), st.sampled_from(sorted(WORDINGS)), st.integers(0, 99)


@dataclass
class Kept:
    id: str
    text: str
    names: list
    until: datetime


class Memory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.travel = time_machine.travel(timezone.now())
        self.clock = self.travel.start()
        self.worlds = {slug: World(slug) for slug in TENANTS}
        for world in self.worlds.values():
            world.agent("sales")
            self.share(world)
        self.names = iter(NAMES)
        self.personal = {}  # (key, topic): Kept
        self.shared = {}  # (tenant, topic): Kept
        self.waiting = {}  # (key, topic): Kept, whose id is the proposal's
        self.pauses = {}  # (tenant, user): (id, mode)
        self.members = set(TENANTS)  # Where a_b is in the team. aXb never is.
        self.erased = []
        self.touched = set()

    def teardown(self):
        try:
            self.touched = set(KEYS)
            self.each_caller_sees_exactly_its_own()
            for world in self.worlds.values():
                assert_unbroken(world)
        finally:
            self.travel.stop()
            transaction.set_rollback(True)
            self.undo.__exit__(None, None, None)

    def share(self, world, member=True):
        world.scope("team", members={"rita": "manager"} | ({"a_b": "writer"} if member else {}))

    def api(self, key):
        self.touched.add(key)
        return self.worlds[key[0]].token(*key[1:])

    def pause_of(self, key):
        return self.pauses.get(key[:2], (None, None))[1]

    def in_team(self, key):
        return key[0] in self.members and key[1:] == ("a_b", "helper")

    def live(self, entries):
        return {where: kept for where, kept in entries.items() if kept.until > timezone.now()}

    def pick(self, entries, number):
        live = list(self.live(entries).items())
        return live[number % len(live)]

    @rule(key=keys, topic=topics)
    def write(self, key, topic):
        name, api = next(self.names), self.api(key)
        text = WORDINGS[topic].format(name)
        ok(api.post("/conversations/1/turns", {"role": "user", "text": text}))
        reply = api.remember(text, topic=topic)
        if self.pause_of(key):
            assert codes(reply) == ["paused"]
            self.erased += [name] if self.pause_of(key) == "private" else []
            return
        old = self.live(self.personal).get((key, topic))
        assert reply["outcome"] == ("updated" if old else "stored")
        until = timezone.now() + timedelta(days=365)
        self.personal[key, topic] = Kept(
            reply["fact"]["id"], text, [*(old.names if old else []), name], until
        )

    @rule(key=keys, topic=topics)
    def propose(self, key, topic):
        name = next(self.names)
        reply = self.api(key).remember(WORDINGS[topic].format(name), topic=topic, scope="team")
        if self.pause_of(key) or not self.in_team(key):
            assert "proposal" not in reply
            self.erased.append(name)
            return
        until = timezone.now() + timedelta(days=14)
        self.waiting[key, topic] = Kept(
            reply["proposal"]["id"], reply["proposal"]["text"], [name], until
        )

    @precondition(lambda self: self.live(self.waiting))
    @rule(number=choice, approve=st.booleans())
    def decide(self, number, approve):
        (key, topic), proposal = self.pick(self.waiting, number)
        self.touched.add(key)
        response = self.worlds[key[0]].decide(
            proposal.id, "rita", "approve" if approve else "reject"
        )
        if approve and (self.pause_of(key) or not self.in_team(key)):
            assert response.status_code == 422
            return
        del self.waiting[key, topic]
        if approve:
            until = timezone.now() + timedelta(days=365)
            self.shared[key[0], topic] = Kept(ok(response)["fact"]["id"], proposal.text, [], until)
        else:
            self.erased += proposal.names

    @rule(key=keys, mode=st.sampled_from(["read_only", "private"]))
    def pause_or_resume(self, key, mode):
        app = self.worlds[key[0]].app
        self.touched.add(key)
        if standing := self.pauses.pop(key[:2], None):
            ok(app.delete(f"/pauses/{standing[0]}"))
        else:
            self.pauses[key[:2]] = (
                ok(app.post("/pauses", {"user": key[1], "mode": mode}))["id"],
                mode,
            )

    @rule(tenant=st.sampled_from(TENANTS))
    def join_or_leave(self, tenant):
        self.members ^= {tenant}
        self.share(self.worlds[tenant], tenant in self.members)
        self.touched.add((tenant, "a_b", "helper"))

    @rule(days=st.sampled_from([10, 200]))
    def time_passes(self, days):
        self.clock.shift(timedelta(days=days))
        tasks.keep_up()

    @rule()
    def clock_jumps_ahead_and_back(self):
        tasks.keep_up()
        for days in (400, -400):
            self.clock.shift(timedelta(days=days))
            tasks.keep_up()

    @precondition(lambda self: self.live(self.personal))
    @rule(number=choice)
    def erase_fact(self, number):
        (key, topic), fact = self.pick(self.personal, number)
        ok(self.worlds[key[0]].app.post("/erasures", {"user": key[1], "fact": fact.id}))
        self.erased += self.personal.pop((key, topic)).names
        self.touched.add(key)

    @rule(key=keys)
    def erase_person(self, key):
        self.api(key)
        ok(self.worlds[key[0]].app.post("/erasures", {"user": key[1]}))
        for entries in (self.personal, self.waiting):
            for where in [where for where in entries if where[0][:2] == key[:2]]:
                self.erased += entries.pop(where).names
        if key[1] == "a_b":
            self.members.discard(key[0])

    @invariant()
    def each_caller_sees_exactly_its_own(self):
        for key in sorted(self.touched):
            expected = [
                kept.text for (owner, _), kept in self.live(self.personal).items() if owner == key
            ]
            if self.in_team(key):
                expected += [
                    kept.text
                    for (tenant, _), kept in self.live(self.shared).items()
                    if tenant == key[0]
                ]
            expected = [] if self.pause_of(key) == "private" else expected
            api = self.api(key)
            assert sorted(api.texts()) == sorted(expected)
            assert set(api.recall("What are the dog and the boat called?")) <= set(expected)
        self.touched.clear()

    @invariant()
    def what_was_erased_or_refused_is_nowhere(self):
        while self.erased:
            assert tables_holding(self.erased.pop()) == set()


def test_random_histories_keep_the_promises(db):
    seeded = settings(
        max_examples=12,
        stateful_step_count=40,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Memory, settings=seeded)
