"""How a tenant's memory is being used, in counts. Nothing here reads anyone's words."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any
from uuid import UUID

from django.db.models import Count, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import TruncDate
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
    start = timezone.make_aware(datetime.combine(days[0], time.min))
    whose = Q(agent=agent.pk) if agent else Q()
    events = tenant.chain.events.filter(whose, at__gte=start)
    recalls = by_age(Recall, tenant).filter(whose, created_at__gte=start)
    refusals = events.filter(_OUTCOMES["refused"]).values_list("reason").annotate(count=Count("pk"))
    return Activity(
        days,
        tenant.facts.filter(whose, Fact.live()).count(),
        _daily(events, "at", days, _OUTCOMES),
        _daily(recalls, "created_at", days, _RECALLS),
        list(refusals.order_by("-count", "reason")),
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


def _daily(
    rows: QuerySet[Any], column: str, days: list[date], series: Mapping[str, Q]
) -> dict[str, list[int]]:
    counts = {f"{name}_count": Count("pk", filter=which) for name, which in series.items()}
    by_day = {row["day"]: row for row in rows.values(day=TruncDate(column)).annotate(**counts)}
    return {name: [by_day.get(day, {}).get(f"{name}_count", 0) for day in days] for name in series}


def _queue(waiting: QuerySet[Proposal]) -> Queue:
    now = timezone.now()
    younger = {
        f"under_{age}": Count("pk", filter=Q(created_at__gt=now - timedelta(days=age)))
        for age in QUEUE_AGES
    }
    found = waiting.aggregate(**younger, total=Count("pk"), oldest=Min("created_at"))
    running = [0, *(found[name] for name in younger), found["total"]]
    return Queue([more - fewer for fewer, more in pairwise(running)], found["oldest"])
