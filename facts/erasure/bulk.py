"""The bulk of a person, their memory or a scope: the stores that a large erasure takes in steps."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import Scope
from audit.vocabulary import Action
from facts.models import Fact, Unfinished


def rows(unfinished: Unfinished, action: Action, target: UUID) -> dict[str, QuerySet[Any]]:
    tenant, facts = unfinished.tenant, facts_of(action, target, unfinished.agent_id)
    if action == Action.SCOPE_ERASED:
        turns = tenant.turns.filter(pk__in=unfinished.turn_ids)
        return {"facts": facts, "turns": turns}
    theirs = Q(person=target) & (Q(agent=unfinished.agent_id) if unfinished.agent_id else Q())
    stores: dict[str, QuerySet[Any]] = {
        "facts": facts,
        "turns": tenant.turns.filter(conversation__in=tenant.conversations.filter(theirs)),
        "steps": tenant.steps.filter(theirs),
        "recalls": tenant.recalls.filter(theirs),
    }
    if action == Action.PERSON_ERASED:
        stores["fingerprints"] = tenant.fingerprints.filter(theirs)
    return stores


def facts_of(action: Action, target: UUID, agent: UUID | None) -> QuerySet[Fact]:
    if action == Action.SCOPE_ERASED:
        return Fact.including_erased.filter(scope=target)
    scopes = Scope.across_tenants.filter(Q(agent=agent) if agent else Q(), person=target)
    return Fact.including_erased.filter(scope__in=scopes)
