"""Random histories across tenants, people and agents, against a simple model of the promises."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count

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
from facts.actions import lifetime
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
SEEDED = settings(
    max_examples=12,
    stateful_step_count=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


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
    run_state_machine_as_test(Memory, settings=SEEDED)


# A fact, how its person says it, and words that only its copies have.
EVERYDAY = [
    ("Works as a nurse.", "I'm a nurse.", "nurse"),
    ("Lives in London.", "I live in London.", "London"),
    ("Plays the cello.", "I play the cello.", "cello"),
    ("Has a son named Will.", "I have a son named Will.", "named Will"),
]
BYSTANDER = "I will send the draft later."
everyday, agents = st.sampled_from(EVERYDAY), st.sampled_from(AGENTS)


class Removals(RuleBasedStateMachine):
    """One person removes everyday facts in every way, while two agents try to put them back."""

    def __init__(self):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.world = World("acme")
        self.world.agent("sales")
        self.apis = {agent: self.world.token(agent=agent) for agent in AGENTS}
        self.chats = (f"chat-{number}" for number in count())
        self.kept = {}  # (agent, fact): its id
        self.cited = []  # (agent, fact, source, whether the fact was removed since)
        self.removed = set()  # (agent, fact)
        self.bystanders = 0

    def teardown(self):
        try:
            assert_unbroken(self.world)
        finally:
            transaction.set_rollback(True)
            self.undo.__exit__(None, None, None)

    def say(self, agent, chat, role, text):
        body = {"role": role, "text": text}
        return ok(self.apis[agent].post(f"/conversations/{chat}/turns", body))

    def note_removal(self, fact, agents):
        for agent in agents:
            self.kept.pop((agent, fact), None)
            self.removed.add((agent, fact))
        self.cited = [(a, f, s, old or (f == fact and a in agents)) for a, f, s, old in self.cited]

    def pick(self, number):
        return sorted(self.kept)[number % len(self.kept)]

    @rule(agent=agents, fact=everyday)
    def state(self, agent, fact):
        chat = next(self.chats)
        source = {"conversation": chat, "turn": self.say(agent, chat, "user", fact[1])["turn"]}
        reply = self.apis[agent].remember(fact[0], source=source, always=True)
        assert reply["outcome"] == ("unchanged" if (agent, fact) in self.kept else "stored")
        self.say(agent, chat, "assistant", f"Noted: {fact[2]}.")
        self.say(agent, chat, "user", BYSTANDER)
        self.bystanders += 1
        self.kept[agent, fact] = reply["fact"]["id"]
        self.cited.append((agent, fact, source, False))

    @precondition(lambda self: self.kept)
    @rule(number=choice)
    def stop_using(self, number):
        agent, fact = self.pick(number)
        lifetime.stop_using(self.world.actor(), self.kept[agent, fact])
        self.note_removal(fact, [agent])

    @precondition(lambda self: self.kept)
    @rule(number=choice, is_in_flight=st.booleans())
    def erase(self, number, is_in_flight):
        (agent, fact), chat = self.pick(number), next(self.chats)
        if is_in_flight:
            asked = {"query": "Any ideas?", "conversation": chat}
            assert fact[0] in str(ok(self.apis[agent].post("/context", asked)))
        ok(self.world.app.post("/erasures", {"user": "ana", "fact": self.kept[agent, fact]}))
        if is_in_flight:
            self.say(agent, chat, "user", "Any ideas?")
            self.say(agent, chat, "assistant", f"Given {fact[2]}, try this.")
        self.note_removal(fact, AGENTS)
        assert tables_holding(fact[2]) == set()

    @precondition(lambda self: self.cited)
    @rule(number=choice)
    def replay_an_old_turn(self, number):
        agent, fact, source, was_removed = self.cited[number % len(self.cited)]
        outcome = self.apis[agent].remember(fact[0], source=source)["outcome"]
        if (agent, fact) in self.kept:
            assert outcome == "unchanged" or (was_removed and outcome == "refused")
        else:
            assert outcome == "refused"

    @precondition(lambda self: self.removed - set(self.kept))
    @rule(number=choice, approve=st.booleans())
    def resend_with_no_turn(self, number, approve):
        gone = sorted(self.removed - set(self.kept))
        agent, fact = gone[number % len(gone)]
        proposal = self.apis[agent].propose(fact[0], always=True)
        decided = ok(self.world.decide(proposal, "ana", "approve" if approve else "reject"))
        if approve:
            self.kept[agent, fact] = decided["fact"]["id"]
        else:
            self.note_removal(fact, [agent])

    @invariant()
    def each_agent_has_exactly_what_was_not_removed(self):
        for agent, api in self.apis.items():
            assert sorted(api.texts()) == sorted(f[0] for a, f in self.kept if a == agent)
        assert self.world.tenant.turns.filter(text=BYSTANDER).count() == self.bystanders


def test_what_was_removed_stays_removed_and_nothing_else_goes(db):
    run_state_machine_as_test(Removals, settings=settings(SEEDED, max_examples=5))
