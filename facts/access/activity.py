"""How a tenant's memory is being used, in counts. Nothing here reads anyone's words."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any
from uuid import UUID

from django.db.models import Case, Count, Min, OuterRef, Q, QuerySet, Subquery, Value, When
from django.utils import timezone

from accounts.access import directory, members
from accounts.actor import Actor
from accounts.models import Agent, CredentialKind, by_age
from audit.vocabulary import Action
from facts.models import Fact, Proposal, Recall

QUEUE_AGES = (1, 3, 7)  # In days: the upper bounds of all but the oldest band.

_OUTCOMES = {
    "stored": Q(action=Action.FACT_STORED),
    # A change with a reason is to how a fact is kept: a pin, a new expiry or a rollback.
    "updated": Q(action=Action.FACT_UPDATED, reason=""),
    "held": Q(action=Action.PROPOSAL_HELD),
    "refused": Q(action=Action.FACT_REFUSED),
}
_FOUND, _REPORTED = Q(why_empty=""), Q(used__isnull=False)
_RECALLS = {
    "used": _FOUND & _REPORTED & ~Q(used=[]),
    "unreported": _FOUND & ~_REPORTED,
    "unused": _FOUND & Q(used=[]),
    "empty": ~_FOUND,
}


@dataclass(frozen=True)
class Queue:
    by_age: list[int]
    oldest: datetime | None

    @property
    def total(self) -> int:
        return sum(self.by_age)


@dataclass(frozen=True)
class Activity:
    days: list[date]
    facts_in_use: int
    outcomes: dict[str, list[int]]  # A count for each day, as are the recalls.
    recalls: dict[str, list[int]]
    refusals: list[tuple[str, int]]
    queue: Queue


@dataclass(frozen=True)
class FirstSteps:
    agent: Agent | None  # One whose memory is on.
    has_key: bool
    has_token: bool
    has_fact: bool
    has_recall: bool


def activity(actor: Actor, day_count: int, agent: Agent | None = None) -> Activity:
    """The last days, up to today in the current time zone, for one agent or for all."""
    actor.require_admin()
    tenant, today = actor.tenant, timezone.localdate()
    days = [today - timedelta(days=back) for back in reversed(range(day_count))]
    midnights = [timezone.make_aware(datetime.combine(day, time.min)) for day in days]
    whose = Q(agent=agent.pk) if agent else Q()
    events = tenant.chain.events.filter(whose)
    outcomes = _counts(events, "at", midnights, _OUTCOMES, "reason")
    recalls = _counts(by_age(Recall, tenant).filter(whose), "created_at", midnights, _RECALLS)
    refusals: Counter[str] = Counter()
    for _day, name, reason, count in outcomes:
        refusals[reason] += count * (name == "refused")
    return Activity(
        days,
        tenant.facts.filter(whose, Fact.live()).count(),
        _daily(outcomes, _OUTCOMES, day_count),
        _daily(recalls, _RECALLS, day_count),
        sorted((+refusals).items(), key=lambda refusal: (-refusal[1], refusal[0])),
        _queue(tenant.proposals.filter(whose, Proposal.waiting())),
    )


def first_steps(actor: Actor) -> FirstSteps:
    tenant = actor.tenant
    issued = tenant.chain.events.filter(action=Action.CREDENTIAL_ISSUED)
    return FirstSteps(
        members.agents(actor).filter(memory=True, stopped_at=None).first(),
        has_key=directory.keys(actor).filter(kind=CredentialKind.APP, revoked_at=None).exists(),
        has_token=issued.filter(details__kind=CredentialKind.USER).exists(),
        has_fact=tenant.facts.exists(),
        has_recall=has_recalled(actor),
    )


def has_recalled(actor: Actor) -> bool:
    actor.require_admin()
    return by_age(Recall, actor.tenant).filter(_FOUND).exists()


def agents_with_counts(actor: Actor) -> QuerySet[Agent]:
    """Each with `fact_count`, the facts in use that it wrote, and `key_count`."""
    facts = actor.tenant.facts.filter(Fact.live())
    keys = directory.keys(actor).filter(revoked_at=None)
    return members.agents(actor).annotate(fact_count=_per_agent(facts), key_count=_per_agent(keys))


def facts_per_scope(actor: Actor) -> dict[UUID, int]:
    actor.require_admin()
    shared = actor.tenant.facts.filter(Fact.live(), scope__person=None)
    return dict(shared.values_list("scope").annotate(Count("pk")))


def _per_agent(rows: QuerySet[Any]) -> Subquery:
    own = rows.filter(agent=OuterRef("pk")).order_by().values("agent")
    return Subquery(own.annotate(count=Count("pk")).values("count"))


def _counts(
    rows: QuerySet[Any], column: str, midnights: list[datetime], series: Mapping[str, Q], *by: str
) -> list[Any]:
    """In one pass: a day's position, a series' name, any other columns, and a count."""
    since = [Q(**{f"{column}__gte": midnight}) for midnight in midnights]
    # Not TruncDate, for which SQLite would call Python on every row.
    day = Case(*(When(since[at], then=at) for at in reversed(range(len(since)))))
    name = Case(*(When(which, then=Value(name)) for name, which in series.items()))
    counted = rows.filter(since[0], reduce(or_, series.values())).annotate(day=day, series=name)
    return list(counted.values_list("day", "series", *by).annotate(count=Count("*")))


def _daily(counts: list[Any], series: Mapping[str, Q], day_count: int) -> dict[str, list[int]]:
    days = {name: [0] * day_count for name in series}
    for day, name, *_, count in counts:
        days[name][day] += count
    return days


def _queue(waiting: QuerySet[Proposal]) -> Queue:
    now = timezone.now()
    younger = {
        f"under_{age}": Count("pk", filter=Q(created_at__gt=now - timedelta(days=age)))
        for age in QUEUE_AGES
    }
    found = waiting.aggregate(**younger, total=Count("pk"), oldest=Min("created_at"))
    running = [0, *(found[name] for name in younger), found["total"]]
    return Queue([more - fewer for fewer, more in pairwise(running)], found["oldest"])
