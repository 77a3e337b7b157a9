"""Reading only the columns that the gate compares a draft with. Views never see these rows."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Agent, Person, Scope, Tenant
from database.prepared import prepared
from facts.models import Fact, FactType, Retirement


class ComparisonRow(NamedTuple):
    id: UUID
    scope_id: UUID
    text: str
    type: str
    topic: str
    standing_order: bool
    retirement: str
    model: str
    stored: bytes

    @property
    def is_procedure(self) -> bool:
        return self.type == FactType.PROCEDURE


_COLUMNS = (*ComparisonRow._fields[:-2], "index__model", "index__sentence")


def in_scope(scope: Scope) -> list[ComparisonRow]:
    """A scope's live facts; for a personal one, also those opened to all agents."""
    return list(map(ComparisonRow._make, _in_scope(scope.pk, scope.person_id, timezone.now())))


def personal(person: Person, agent: Agent) -> list[ComparisonRow]:
    """The person's live facts that this agent can read."""
    readable = Q(scope__agent=agent) | Q(all_agents=True)
    found = Fact.across_tenants.filter(readable, Fact.live(), scope__in=person.scopes.all())
    return list(map(ComparisonRow._make, found.values_list(*_COLUMNS)))


def in_use_or_stopped(tenant: Tenant, ids: Iterable[UUID]) -> list[ComparisonRow]:
    found = tenant.facts.filter(pk__in=list(ids), retirement__in=("", Retirement.BY_PERSON))
    return list(map(ComparisonRow._make, found.values_list(*_COLUMNS)))


def in_full(tenant: Tenant, seen: Sequence[ComparisonRow]) -> list[Fact]:
    """The facts behind these rows, in the same order."""
    if not seen:
        return []
    found = tenant.facts.select_related("index", "scope").in_bulk([fact.id for fact in seen])
    return [found[fact.id] for fact in seen if fact.id in found]


@prepared
def _in_scope(scope: UUID, person: UUID | None, now: datetime) -> QuerySet[Fact, Any]:
    here = Q(scope=scope)
    if person:
        here = Q(scope__in=Scope.across_tenants.filter(person=person)) & (here | Q(all_agents=True))
    return Fact.across_tenants.filter(here, Fact.live(now)).values_list(*_COLUMNS)
