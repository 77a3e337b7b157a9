"""Who can review a shared scope, and who receives its facts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from accounts.access import directory, scopes
from accounts.actor import Actor
from accounts.models import Grant, Person, Role, Scope, ScopeKind
from facts.access.proposals import barred_to
from facts.models import Proposal


@dataclass(frozen=True)
class Audience:
    people: int
    agents: list[str]


def unreviewable_scopes(actor: Actor) -> list[Scope]:
    """The shared scopes that need another reviewer, for an admin.

    Either a scope has no active reviewer, or what waits in it came from its only one, who may not
    decide it. Each has `has_reviewer`, and `stranded`: how many proposals nobody can decide.
    """
    actor.require_admin()
    able = _active_people(actor).exclude(directory.NEVER_JOINED)
    reviewing = _grants(Role.REVIEWER).filter(user__in=able.values("pk"))
    decidable = _by_reviewer(waiting(actor)).filter(reviewer__in=able.values("pk"))
    stranded = waiting(actor).filter(scope=OuterRef("pk")).exclude(pk__in=decidable.values("pk"))
    counted = stranded.values("scope").annotate(count=Count("pk")).values("count")
    found = scopes.administered(actor).annotate(
        has_reviewer=Exists(reviewing.filter(content_object=OuterRef("pk"))),
        stranded=Coalesce(Subquery(counted), 0),
    )
    return list(found.filter(Q(has_reviewer=False) | Q(stranded__gt=0)))


def staff(actor: Actor) -> QuerySet[Person]:
    """The admins and reviewers who have a login, or an address from single sign-on."""
    actor.require_admin()
    reviews = Q(pk__in=_grants(Role.REVIEWER).values("user"))
    reachable = Q(login__is_active=True) | (Q(login=None) & ~Q(email=""))
    return (
        _active_people(actor).filter(reachable, reviews | Q(is_admin=True)).select_related("login")
    )


def waiting(actor: Actor) -> QuerySet[Proposal]:
    """Every proposal that waits in the tenant. An admin may be shown none of their words."""
    actor.require_admin()
    return actor.tenant.proposals.filter(Proposal.waiting()).select_related("scope", "agent")


def with_deciders(actor: Actor, proposals: Sequence[Proposal]) -> Sequence[Proposal]:
    """Give each proposal `deciders`: the tenant's ids for the active people who can decide it."""
    actor.require_admin()
    listed = actor.tenant.proposals.filter(pk__in=[proposal.pk for proposal in proposals])
    owned = listed.annotate(reviewer=F("scope__person"))
    user = _active_people(actor).filter(pk=OuterRef("reviewer")).values("external_id")
    deciders = defaultdict(set)
    for pairs in (owned, _by_reviewer(listed)):
        for proposal_id, name in pairs.values_list("pk", Subquery(user)):
            deciders[proposal_id].add(name)
    for proposal in proposals:
        proposal.deciders = sorted(deciders[proposal.pk] - {None})  # type: ignore[attr-defined]
    return proposals


def audiences(actor: Actor, scope_ids: Collection[UUID]) -> dict[UUID, Audience]:
    """Who may recall from each of these scopes, among those that the person reviews."""
    reviewed = scopes.shared(actor, Role.REVIEWER).filter(pk__in=scope_ids)
    reading = _grants(Role.READER).filter(content_object__in=reviewed)
    people = _active_people(actor)
    members = reading.filter(user__in=people.values("pk")).values_list("content_object")
    counts = dict(members.annotate(Count("pk")))
    everyone = people.count()
    agents = dict(actor.tenant.agents.values_list("pk", "name"))
    granted = list(
        reading.filter(user__in=actor.tenant.agents.values("pk")).values_list(
            "content_object", "user"
        )
    )
    return {
        scope.pk: Audience(
            everyone if scope.kind == ScopeKind.TENANT else counts.get(scope.pk, 0),
            sorted(agents[agent] for scope_id, agent in granted if scope_id == scope.pk),
        )
        for scope in reviewed
    }


def _by_reviewer(proposals: QuerySet[Proposal]) -> QuerySet[Any]:
    """Each proposal once for every `reviewer` of its scope who may decide it, active or not."""
    reviewed = proposals.filter(scope__grants__permission__codename=Role.REVIEWER.permission)
    return reviewed.annotate(reviewer=F("scope__grants__user")).exclude(barred_to(F("reviewer")))


def _grants(role: Role) -> QuerySet[Grant]:
    return Grant.objects.filter(permission__codename=role.permission)


def _active_people(actor: Actor) -> QuerySet[Person]:
    return actor.tenant.people.filter(is_active=True)
