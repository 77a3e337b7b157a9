from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Forbidden
from accounts.models import Role, Scope, ScopeKind
from accounts.modes import allowance
from facts.models import Dispute, Fact, FactIndex

RECHECK_WINDOW = timedelta(days=14)


def facts(actor: Actor) -> QuerySet[Fact]:
    """The facts and procedures that the actor may see, each with `disputed`.

    An agent sees the live ones, while it may recall. A person also sees what has been retired
    from their own memory, and from the scopes that they review.
    """
    if actor.agent and not allowance(actor).recalls:
        return _annotated(actor.tenant.facts.none())
    visible = in_scopes(actor, scopes.shared(actor))
    if actor.agent:
        return visible.filter(Fact.live())
    reviewed = Q(scope__in=scopes.shared(actor, Role.REVIEWER))
    return visible.filter(Fact.live() | Q(scope__person=actor.require_person()) | reviewed)


def fact(actor: Actor, fact_id: UUID) -> Fact:
    return one(facts(actor), pk=fact_id)


def managed_fact(actor: Actor, fact_id: UUID) -> Fact:
    """A fact in the person's own memory, or in a scope that they manage."""
    actor.require_person()
    found = fact(actor, fact_id)
    if not scopes.has_role(actor, found.scope, Role.MANAGER):
        raise Forbidden(_("Only those who manage this memory can change it."))
    return found


def personal_facts(actor: Actor) -> QuerySet[Fact]:
    return facts(actor).filter(scope__kind=ScopeKind.PERSONAL)


def recallable(actor: Actor, projects: Iterable[str], now: datetime) -> QuerySet[Fact]:
    """What a recall chooses from: a project's facts only when the project is named."""
    named = ~Q(kind=ScopeKind.PROJECT) | Q(name__in=list(projects))
    return in_scopes(actor, scopes.shared(actor).filter(named)).filter(Fact.live(now))


def in_scopes(actor: Actor, shared: QuerySet[Scope]) -> QuerySet[Fact]:
    """The facts of the actor's personal memory and of these shared scopes, live or not."""
    scope_ids = shared.values("pk")
    if actor.person:
        # A union, where an OR would make PostgreSQL scan every person's scope.
        scope_ids = scope_ids.union(actor.person.scopes.values("pk"), all=True)
    found = actor.tenant.facts.filter(scope__in=scope_ids)
    if actor.agent:
        found = found.filter(
            Q(scope__agent=None) | Q(scope__agent=actor.agent) | Q(all_agents=True)
        ).exclude(pk__in=FactIndex.objects.filter(is_withheld=True).values("fact"))
    return _annotated(found)


def versions(actor: Actor, fact_id: UUID) -> QuerySet[Any]:
    """A fact's versions, newest first. Check `may_see_source` before showing a version's source."""
    return fact(actor, fact_id).history.order_by("-version")


def may_see_source(actor: Actor, content: Any) -> bool:
    """A conversation's name and words are for the person and agent who had it."""
    ids = actor.author_ids
    return content.author_id == ids.person and ids.agent in (None, content.agent_id)


def to_recheck(actor: Actor) -> QuerySet[Fact]:
    """“Still true?”: the person's facts, and those they manage, that someone should look at."""
    actor.require_person()
    managed = in_scopes(actor, scopes.shared(actor, Role.MANAGER)).filter(Fact.live())
    # A fact that was only ever meant to last for days is not asked about as soon as it is written.
    now = timezone.now()
    expiring = Q(expires_at__lt=now + RECHECK_WINDOW, confirmed_at__lt=now - RECHECK_WINDOW)
    asked = managed.filter(expiring | Q(disputed=True) | Q(index__author_left=True))
    return asked.prefetch_related("disputes__raised_by")


def _annotated(found: QuerySet[Fact]) -> QuerySet[Fact]:
    disputed = Exists(Dispute.objects.filter(fact=OuterRef("pk")))
    return found.select_related("scope").annotate(disputed=disputed)  # type: ignore[no-redef]
