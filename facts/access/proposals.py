from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.db.models.expressions import Combinable
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import scopes
from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Forbidden
from accounts.models import Agent, Person, Role, Scope, ScopeKind, Tenant
from accounts.modes import allowance
from database.prepared import prepared
from facts.models import Proposal


def addressed_to(actor: Actor) -> QuerySet[Proposal]:
    """Proposals, settled or not, for the person's own memory and the scopes that they review."""
    own = actor.require_person().scopes.values("pk")
    scope_ids = scopes.shared(actor, Role.REVIEWER).values("pk").union(own, all=True)
    return actor.tenant.proposals.filter(scope__in=scope_ids).select_related("scope", "agent")


def barred_to(reviewer: Person | Combinable | None) -> Q:
    """The proposals that a reviewer may not decide: their own, where that takes a second person."""
    return Q(author=reviewer) & Scope.needing_second_person()


def decidable(actor: Actor) -> QuerySet[Proposal]:
    """What the person can decide now, oldest first."""
    waiting = addressed_to(actor).filter(Proposal.waiting())
    return waiting.exclude(barred_to(actor.person)).order_by("created_at")


def decidable_proposal(actor: Actor, proposal_id: UUID) -> Proposal:
    """A proposal that is this person's to decide, even if it has been settled meanwhile."""
    proposal = one(addressed_to(actor), pk=proposal_id)
    if actor.tenant.proposals.filter(barred_to(actor.person), pk=proposal_id).exists():
        raise Forbidden(_("Someone else must decide what came from you."))
    return proposal


def authored(actor: Actor) -> QuerySet[Proposal]:
    """What this agent proposed for this person; for a person, what came from them."""
    found = actor.tenant.proposals.filter(author=actor.person).select_related("scope", "agent")
    if actor.agent:
        found = found.filter(agent=actor.agent) if allowance(actor).recalls else found.none()
    else:
        actor.require_person()
    return found.filter(Q(scope__kind=ScopeKind.PERSONAL) | Q(scope__in=scopes.shared(actor)))


def queue_of(actor: Actor) -> list[tuple[UUID, UUID, str, str]]:
    """The id, scope, text and topic of each proposal that this writer has waiting."""
    return _queue(actor.tenant, actor.person, actor.agent, timezone.now())


@prepared
def _queue(
    tenant: Tenant, person: Person | None, agent: Agent | None, now: datetime
) -> QuerySet[Proposal, Any]:
    waiting = tenant.proposals.filter(Proposal.waiting(now), author=person, agent=agent)
    return waiting.values_list("pk", "scope", "text", "topic")
