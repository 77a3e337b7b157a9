"""What an agent could know about a person during a day, and what it was given.

The answer is replayed from the chain, so it goes by the grants and pauses of that day.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Agent, Person, Scope, ScopeKind
from accounts.modes import Mode
from audit.models import Event
from audit.vocabulary import Action
from facts.models import Fact, Recall
from oversight.access import history


class Span(NamedTuple):
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Wording:
    """One version of a fact. `version` and `scope` are None once erased."""

    fact: UUID
    number: int
    version: Any
    scope: Scope | None


@dataclass(frozen=True)
class Known:
    wording: Wording
    spans: list[Span]


@dataclass(frozen=True)
class Knowledge:
    facts: list[Known]
    limits: list[tuple[str, Span]]  # While one of these held, the agent could recall nothing.


@dataclass(frozen=True)
class Given:
    recall: Recall
    facts: list[Wording]


def could_know(actor: Actor, person: Person, agent: Agent, day: Span) -> Knowledge:
    events = history.events(actor, history.Filters(end=day.end)).order_by("sequence")
    limits = list(_limits(events, person, agent, day))
    existing = _overlap([day], [Span(agent.created_at, day.end)])
    recalling = _without(existing, [span for _, span in limits])
    own = dict(person.scopes.values_list("pk", "agent"))
    access = dict.fromkeys(own, recalling) | {
        scope: _overlap(spans, recalling)
        for scope, spans in _shared_access(events, person, agent, day).items()
    }

    def is_open(event: Event) -> bool:
        is_for_agent = own.get(event.scope, agent.pk) == agent.pk  # type: ignore[arg-type]
        is_kept = event.action != Action.FACT_ERASED and not event.details["retired"]
        return is_kept and (is_for_agent or event.details["all_agents"])

    spans: dict[tuple[Any, ...], list[Span]] = defaultdict(list)
    attesting = events.filter(~Q(commitment="") | Q(action=Action.FACT_ERASED), scope__in=access)
    for changes in _grouped(attesting, "target").values():
        for event, span in _while(changes, is_open, day):
            assert event.scope is not None
            spans[event.target, event.version, event.scope] += _overlap([span], access[event.scope])
    keys = [key for key in spans if spans[key]]
    wordings = _wordings(actor, keys)
    return Knowledge([Known(wordings[key], _joined(spans[key])) for key in keys], limits)


def recalls(actor: Actor, person: Person, agent: Agent, day: Span) -> QuerySet[Recall]:
    actor.require_compliance()
    during = Q(created_at__gte=day.start, created_at__lt=day.end)
    return actor.tenant.recalls.filter(during, person=person, agent=agent).order_by("created_at")


def given(actor: Actor, made: Iterable[Recall]) -> list[Given]:
    actor.require_compliance()
    keys = {
        recall: [(UUID(i["fact"]), i["version"], UUID(i["scope"])) for i in recall.items]
        for recall in made
    }
    wordings = _wordings(actor, [key for items in keys.values() for key in items])
    return [Given(recall, [wordings[key] for key in items]) for recall, items in keys.items()]


def _limits(
    events: QuerySet[Event], person: Person, agent: Agent, day: Span
) -> Iterator[tuple[str, Span]]:
    def stops_recall(event: Event) -> bool:
        covers = event.details["for_agent"] in (None, str(agent.pk))
        is_private = event.details["mode"] == Mode.PRIVATE
        return event.action == Action.PAUSE_STARTED and is_private and covers

    switches = events.filter(target=agent.pk, details__has_key="memory")
    for _, span in _while(switches, lambda event: not event.details["memory"], day):
        yield "memory_off", span
    for limit, member, begin, end in (
        ("stopped", agent, Action.AGENT_STOPPED, Action.AGENT_RESTARTED),
        ("deactivated", person, Action.PERSON_DEACTIVATED, Action.PERSON_REACTIVATED),
    ):
        changes = events.filter(target=member.pk, action__in=[begin, end])
        for event, span in _while(changes, lambda event: True, day):
            if event.action == begin:
                yield limit, span
    pauses = events.filter(subject=person.pk, action__in=[Action.PAUSE_STARTED, Action.PAUSE_ENDED])
    for of_one_pause in _grouped(pauses, "target").values():
        for _, span in _while(of_one_pause, stops_recall, day):
            yield "paused", span


def _shared_access(
    events: QuerySet[Event], person: Person, agent: Agent, day: Span
) -> dict[UUID, list[Span]]:
    """When each shared scope was open to both. Everyone may read a tenant scope."""
    grants = events.filter(action=Action.GRANT_CHANGED)
    of_agent, of_person = (_grouped(grants.filter(target=m.pk), "scope") for m in (agent, person))
    created = events.filter(action=Action.SCOPE_CREATED, details__kind=ScopeKind.TENANT)
    open_to_all = set(created.values_list("scope", flat=True))

    def granted(changes: Sequence[Event]) -> list[Span]:
        return [span for _, span in _while(changes, lambda event: event.details["role"], day)]

    since_joining = [Span(person.created_at, day.end)]
    return {
        scope: _overlap(
            granted(changes), since_joining if scope in open_to_all else granted(of_person[scope])
        )
        for scope, changes in of_agent.items()
    }


def _wordings(actor: Actor, keys: Sequence[tuple[Any, ...]]) -> dict[tuple[Any, ...], Wording]:
    past = Fact.history.filter(tenant=actor.tenant, id__in={key[0] for key in keys})
    versions = {(version.id, version.version): version for version in past}
    scopes = actor.tenant.scopes.filter(pk__in={key[2] for key in keys}).select_related("agent")
    by_id = {scope.pk: scope for scope in scopes}
    return {key: Wording(key[0], key[1], versions.get(key[:2]), by_id.get(key[2])) for key in keys}


def _grouped(events: Iterable[Event], column: str) -> dict[UUID, list[Event]]:
    groups = defaultdict(list)
    for event in events:
        groups[getattr(event, column)].append(event)
    return groups


def _while(
    changes: Iterable[Event], holds: Callable[[Event], object], day: Span
) -> Iterator[tuple[Event, Span]]:
    """Each event that `holds`, with the part of the day before it expired or was overtaken."""
    ordered = list(changes)
    for event, following in zip_longest(ordered, ordered[1:]):
        end = min(day.end, event.expires_at or day.end, following.at if following else day.end)
        span = Span(max(event.at, day.start), end)
        if span.start < span.end and holds(event):
            yield event, span


def _overlap(these: Sequence[Span], those: Sequence[Span]) -> list[Span]:
    shared = (Span(max(a.start, b.start), min(a.end, b.end)) for a in these for b in those)
    return [span for span in shared if span.start < span.end]


def _without(spans: list[Span], gaps: Iterable[Span]) -> list[Span]:
    for gap in gaps:
        before = (Span(span.start, min(span.end, gap.start)) for span in spans)
        after = (Span(max(span.start, gap.end), span.end) for span in spans)
        spans = sorted(span for span in (*before, *after) if span.start < span.end)
    return spans


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined
