"""Undoing all that one agent did to memory since a given time.

The chain says who made each change, so it decides what is undone. A fact goes back past the
agent's latest changes and no further: whatever someone else did to it afterwards stands.

Each fact is undone in a transaction of its own. A rollback that was cut short can be run again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from accounts.access import members
from accounts.actions.tenants import request_rescan
from accounts.actor import Actor
from accounts.models import Agent
from audit import chain
from audit.models import Event
from audit.vocabulary import Action, Via
from facts import gate, unlocked
from facts.actions import versions
from facts.drafts import Draft
from facts.erasure import erase
from facts.gate import Reading, capacity, returning, safety
from facts.models import (
    Content,
    Dispute,
    Evidence,
    Fact,
    Proposal,
    ProposalStatus,
    Retirement,
)
from facts.upkeep import rescan
from jobs.running import in_chunks

_CHANGES = (
    Action.FACT_STORED,
    Action.FACT_UPDATED,
    Action.FACT_RENEWED,
    Action.FACT_RETIRED,
    Action.FACT_RESTORED,
)
_RESTORED_FIELDS = (
    *(*Content.WORDS, *Content.SETTINGS, *Content.PROVENANCE),
    *("vouched", "approver", "confirmed_at", "expiry_is_persons"),
)
SCOPES_AT_ONCE = 20  # Their facts and events are held in memory.
READINGS_KEPT = 2000

Read = Callable[[Draft], Reading]


class Effect(StrEnum):
    RETIRED = "retired"  # The agent added it.
    REVERTED = "reverted"  # The agent changed it.
    RESTORED = "restored"  # The agent retired it, or pushed it out.
    UNSAFE = "unsafe"  # Its earlier words no longer pass the gate, so it is out of use.
    DISPLACED = "displaced"  # Its place has been taken, so it is out of use.
    LEFT = "left"  # Someone else has changed it since, or its person's memory is restricted.
    DROPPED = "dropped"  # A waiting proposal.


@dataclass(frozen=True)
class _Step:
    fact: Fact
    effect: Effect
    before: Event | None = None  # The last change that stands.
    past: Fact | None = None  # The fact as that change left it.


def roll_back(
    actor: Actor, agent: Agent, since: datetime, *, preview: bool = False
) -> Counter[Effect]:
    """Count what is undone, by effect. With `preview`, nothing is."""
    actor.require_admin()
    agent = members.one(members.agents(actor), pk=agent.pk)
    read = lru_cache(READINGS_KEPT)(partial(gate.read, Actor.system(actor.tenant)))
    if not preview:
        return _roll_back(actor, agent, since, read)
    counts = Counter({Effect.DROPPED: _proposals(agent, since).filter(Proposal.waiting()).count()})
    for steps in _plans(actor, agent, since, read):
        counts.update(step.effect for step in _where_there_is_room(actor, steps, _moving(steps)))
    return +counts


def replay(actor: Actor, agent: Agent, since: datetime) -> None:
    """Roll back again after a restore. The lock is held, so the models check the result later."""
    _roll_back(actor, agent, since, gate.read_formats)
    request_rescan(actor.tenant, needs_model=True)


def _roll_back(actor: Actor, agent: Agent, since: datetime, read: Read) -> Counter[Effect]:
    def undo(fact_id: UUID, moving: Collection[UUID]) -> list[Effect]:
        """It is planned again under the lock, as someone may have changed the fact meanwhile."""
        with chain.writing(actor):
            steps = _plan(actor, agent, since, read, actor.tenant.facts.filter(pk=fact_id))
            return [_take(actor, step, read) for step in _where_there_is_room(actor, steps, moving)]

    counts: Counter[Effect] = Counter()
    waiting = _proposals(agent, since).filter(Proposal.waiting()).select_related("scope")
    for proposal_id in waiting.values_list("pk", flat=True):
        with chain.writing(actor):
            for proposal in waiting.filter(pk=proposal_id):
                erase.discard(actor, proposal, ProposalStatus.REJECTED)
                counts[Effect.DROPPED] += 1
    for planned in _plans(actor, agent, since, read):
        moving = _moving(planned)
        for step in planned:
            counts.update(unlocked.retrying(partial(undo, step.fact.pk, moving)))
            moving.discard(step.fact.pk)
    with chain.writing(actor):
        Dispute.objects.filter(proposal__in=_proposals(agent, since)).delete()
        chain.record(actor, Action.AGENT_ROLLED_BACK, target=agent.pk, since=since, counts=counts)
        chain.outlive_restore(actor, Action.AGENT_ROLLED_BACK, agent=agent.pk, since=since)
    return counts


def _take(actor: Actor, step: _Step, read: Read) -> Effect:
    if step.past and step.before:
        _return_to(actor, step.fact, step.past, step.before, read)
    elif step.effect != Effect.LEFT and step.fact.retired_at is None:
        versions.retire(actor, step.fact, Retirement.ROLLED_BACK)
    return step.effect


def _proposals(agent: Agent, since: datetime) -> QuerySet[Proposal]:
    return agent.proposals.filter(created_at__gte=since).exclude(evidence=Evidence.IMPORTED)


def _plans(actor: Actor, agent: Agent, since: datetime, read: Read) -> Iterator[list[_Step]]:
    """For a few scopes at a time, and with no lock held, so that the model's work is done first."""
    own = actor.tenant.chain.events.filter(action__in=_CHANGES, agent=agent.pk, at__gte=since)
    for scopes in in_chunks(own.values_list("scope", flat=True).distinct(), SCOPES_AT_ONCE):
        yield _plan(actor, agent, since, read, actor.tenant.facts.filter(scope__in=scopes))


def _plan(
    actor: Actor, agent: Agent, since: datetime, read: Read, among: QuerySet[Fact]
) -> list[_Step]:
    """Those that leave come first, to free their topics, and then those that never left."""
    changes = Event.objects.filter(action__in=_CHANGES, target__in=among.values("pk"))
    # An import is made in an agent's name, but not by the agent.
    own = changes.filter(agent=agent.pk, at__gte=since).exclude(via=Via.IMPORT)
    touched, own_ids = own.values("target"), set(own.values_list("pk", flat=True))
    standing = _standing(changes.filter(target__in=touched))
    facts = among.filter(pk__in=touched).select_related("scope__person")
    restricted = set(members.restricted_keys())

    steps = []
    for fact in facts.order_by("created_at"):
        events = standing[fact.pk]
        if fact.retirement == Retirement.ROLLED_BACK or own_ids.isdisjoint(e.pk for e in events):
            continue  # Undone already.
        events = [e for e in events if e.pk in own_ids or not _is_incidental(e, agent)]
        person = fact.scope.person
        if events[-1].pk not in own_ids or (person and person.key in restricted):
            steps.append(_Step(fact, Effect.LEFT))
            continue
        before = next((event for event in reversed(events) if event.pk not in own_ids), None)
        if before and not before.details["retired"]:
            for version in fact.history.filter(version=before.version)[:1]:  # Unless just erased.
                steps.append(_going_back(actor, fact, _as_fact(version), before, read))
        elif fact.retired_at is None:
            steps.append(_Step(fact, Effect.RETIRED))
    return sorted(steps, key=lambda step: (bool(step.past), step.effect == Effect.RESTORED))


def _moving(steps: list[_Step]) -> set[UUID]:
    return {step.fact.pk for step in steps if step.effect != Effect.LEFT}


def _as_fact(version: Any) -> Fact:
    return Fact(
        **{field.attname: getattr(version, field.attname) for field in version.tracked_fields}
    )


def _standing(changes: QuerySet[Event]) -> dict[UUID | None, list[Event]]:
    """Each fact's changes, less those that an earlier rollback undid."""
    standing: dict[UUID | None, list[Event]] = defaultdict(list)
    for event in changes.order_by("sequence"):
        if back_to := event.details.get("back_to"):
            standing[event.target] = [e for e in standing[event.target] if e.sequence <= back_to]
        else:
            standing[event.target].append(event)
    return standing


def _is_incidental(event: Event, agent: Agent) -> bool:
    """Neither the policy's cut to a lifetime nor another agent's restatement protects a fact."""
    if event.action == Action.FACT_UPDATED and event.via == Via.SYSTEM:
        return True
    return event.action == Action.FACT_RENEWED and event.agent not in (None, agent.pk)


def _going_back(actor: Actor, fact: Fact, past: Fact, before: Event, read: Read) -> _Step:
    weighed = safety.weigh(
        read(rescan.as_stored(past)),
        actor.tenant.policy,
        is_instruction=past.is_instruction,
        is_personal=fact.scope.is_personal,
    )
    if weighed.refusals or weighed.lacking_consent(fact):
        return _Step(fact, Effect.UNSAFE)
    return _Step(fact, Effect.RESTORED if fact.retired_at else Effect.REVERTED, before, past)


def _where_there_is_room(
    actor: Actor, steps: list[_Step], moving: Collection[UUID]
) -> Iterator[_Step]:
    """A fact returns only if its topic is free, no other says the same and its scope has room."""
    scopes = {step.fact.scope_id for step in steps if step.past}
    kept: dict[UUID, list[Fact]] = defaultdict(list)
    for fact in actor.tenant.facts.filter(scope__in=scopes, retired_at=None):
        if fact.pk not in moving:
            kept[fact.scope_id].append(fact)
    for step in steps:
        if step.past and _is_displaced(actor, step, step.past, kept[step.fact.scope_id]):
            step = _Step(step.fact, Effect.DISPLACED)
        elif step.past:
            kept[step.fact.scope_id].append(step.past)
        yield step


def _is_displaced(actor: Actor, step: _Step, past: Fact, others: list[Fact]) -> bool:
    if not returning.is_topic_free(past, others):
        return True
    if step.effect == Effect.REVERTED:
        return False
    return not returning.has_room(past, step.fact.scope, others, actor.tenant.policy)


def _return_to(actor: Actor, fact: Fact, past: Fact, before: Event, read: Read) -> None:
    action = Action.FACT_RESTORED if fact.retired_at else Action.FACT_UPDATED
    if fact.retired_at or fact.differs(past, Content.WORDS):
        read(rescan.as_stored(past)).index_for(fact).save()
        versions.reopen_proposals(fact)
    if past.topic != fact.topic and past.topic:
        # The plan found it free, so a fact that holds it is about to go back to another.
        fact.scope.facts.filter(topic=past.topic, retired_at=None).update(topic="")
    fact.take(past, _RESTORED_FIELDS)
    # From the event, since a restatement moves the expiry without making a version.
    fact.expires_at = capacity.expiry(fact, before.expires_at or past.expires_at)
    fact.retired_at, fact.retirement = None, ""
    versions.save_version(
        actor, fact, action, reason=Retirement.ROLLED_BACK, back_to=before.sequence
    )
