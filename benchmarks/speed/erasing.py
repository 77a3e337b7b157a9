"""Times erasures for a person with a long history: python -m benchmarks.speed.erasing

It makes a store of its own, and uses PostgreSQL if DATABASE_URL names an empty database.
"""

import gc
import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from unittest.mock import patch
from uuid import UUID, uuid4

import django

from training import reading

_home = tempfile.TemporaryDirectory()
os.environ["MEMORYADMIN_HOME"] = _home.name
import_module("memoryadmin")
django.setup()

from accounts.actions import people  # noqa: E402
from accounts.actions.tenants import create_tenant  # noqa: E402
from accounts.actor import Actor  # noqa: E402
from accounts.models import Agent, Scope, ScopeKind, User  # noqa: E402
from audit import lock  # noqa: E402
from audit.vocabulary import Via  # noqa: E402
from conversations.models import Conversation, Fingerprint, Turn  # noqa: E402
from facts import tasks  # noqa: E402
from facts.actions.remember import remember  # noqa: E402
from facts.drafts import Draft  # noqa: E402
from facts.erasure import encoding, erase  # noqa: E402
from facts.models import Erasure, Fact, FactIndex, Recall  # noqa: E402
from memoryadmin import startup  # noqa: E402

CONVERSATIONS, TURNS_EACH, REPLY_SENTENCES = 200, 30, 5
FACTS = ["Has 3 cats.", "Lives in Tromsø.", "Plays the bassoon."]
FACTS += ["Has a ferret named Quillon.", "Works as a glazier.", "Keeps bees."]
PATTERN, MANY_FACTS = "Collects stamps.", 200


def fill() -> tuple[Actor, list[UUID]]:
    """Half the turns are requests, and each other is a reply of several sentences."""
    startup.prepare_database()
    tenant = create_tenant("benchmark", "Benchmark").tenant
    person = people.mention(Actor.operator(tenant), "ana")
    user = User.objects.create()
    agent = Agent.across_tenants.create(user=user, tenant=tenant, name="helper", memory=True)
    actor = Actor(tenant, Via.PORTAL, person)
    facts = [fact for text in FACTS if (fact := remember(actor, Draft(text, agent=agent)).fact)]

    lines = [line for each in reading.situations().values() for line in each.requests]
    requests, chance = [text for text, language in lines if language == "en"], random.Random(0)

    def sentence() -> str:  # No two are the same, as a search reads a repeated one only once.
        return f"{chance.choice(requests).rstrip('.?!')} ({chance.randrange(1000)})."

    owners = {"tenant": tenant, "person": person, "agent": agent}
    for number in range(CONVERSATIONS):
        talk = Conversation.across_tenants.create(
            **owners, name=f"c{number}", turn_count=TURNS_EACH, summary=sentence()
        )
        turns = [
            Turn(tenant=tenant, conversation=talk, number=at, role="user", text=sentence())
            for at in range(1, TURNS_EACH + 1)
        ]
        for reply in turns[1::2]:
            reply.role = "assistant"
            reply.text = " ".join(sentence() for _ in range(REPLY_SENTENCES))
        if number < 5 * len(facts):
            turns[0].text = f"The user {facts[number % len(facts)].text.lower()} {sentence()}"
        Turn.across_tenants.bulk_create(turns)
        posted = {"tenant": tenant, "person": person, "conversation_key": talk.pk}
        Fingerprint.across_tenants.bulk_create(
            Fingerprint(**posted, number=turn.number, is_persons=turn.role == "user", digest=0)
            for turn in turns
        )
        Recall.across_tenants.bulk_create(
            Recall(
                **owners, conversation_id=talk.pk, items=[{"fact": str(chance.choice(facts).pk)}]
            )
            for _ in turns[::2]
        )
    return actor, [fact.pk for fact in facts]


def add_facts(actor: Actor, scope: Scope) -> None:
    """Copies of one stored fact, each from a turn of its own. The gate would take minutes."""
    pattern, index = Fact.across_tenants.values().get(text=PATTERN), FactIndex.objects.values()[0]
    turns = actor.tenant.turns.filter(number=5 if scope.person else 9)
    for at, turn in enumerate(turns[:MANY_FACTS]):
        said = {"conversation_key": turn.conversation_id, "turn": turn.number}
        said |= {"id": uuid4(), "scope_id": scope.pk, "text": f"Locker {at} is on floor {at % 7}."}
        fact = Fact.across_tenants.create(**pattern | said)
        FactIndex.objects.create(**index | {"fact_id": fact.pk})


def report(label: str, erasing: Callable[[], Erasure]) -> None:
    locks, acquire = [], lock.acquire

    @contextmanager
    def timed_lock(tenant_id: UUID) -> Iterator[lock.Lock]:
        with acquire(tenant_id) as held:
            started = time.perf_counter(), time.process_time()
            yield held
            locks.append((time.perf_counter() - started[0], time.process_time() - started[1]))

    started = time.process_time()
    with patch.object(lock, "acquire", timed_lock):
        receipt = erasing()
    cpu, (held, held_cpu) = time.process_time() - started, max(locks)
    print(
        f"{label:24}{cpu:8.2f}{held * 1000:10.0f}{held_cpu * 1000:13.0f}"
        f"{receipt.counts['turns']:7}{receipt.progress:9}%"
    )


def main() -> None:
    actor, facts = fill()
    gc.freeze()  # As the server does.
    print(f"{CONVERSATIONS * TURNS_EACH:,} turns")
    print(f"{'':24}{'CPU, s':>8}{'lock, ms':>10}{'of it CPU':>13}{'turns':>7}{'progress':>10}")
    for fact in facts[: len(facts) // 2]:
        report("a fact, before vectors", partial(erase.erase_fact, actor, fact))
    while any(turns.exists() for turns in encoding.stale()):
        tasks.encode_turns()
    for fact in facts[len(facts) // 2 :]:
        report("a fact", partial(erase.erase_fact, actor, fact))

    tenant, person = actor.tenant, actor.require_person()
    operator, agent = Actor.operator(tenant), tenant.agents.get()
    remember(actor, Draft(PATTERN, agent=agent))
    team = tenant.scopes.create(kind=ScopeKind.PROJECT, name="team")
    for scope in (team, person.scopes.get()):
        add_facts(actor, scope)
    report(f"a scope of {MANY_FACTS} facts", partial(erase.erase_scope, operator, team))
    report("the person", partial(erase.erase_person, operator, person))


if __name__ == "__main__":
    main()
