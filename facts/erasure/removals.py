"""Knowing again what a person removed, from keyed hashes of its words and nothing else."""

from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Scope, Tenant
from audit.vocabulary import Via
from database.prepared import prepared
from facts.models import Content, Fact, Removal, RemovalKind
from facts.reader import reader
from sentences import names
from sentences.gist import Likeness, gist, likeness

# Someone who erases everything wants nothing kept for long, not even hashes.
CLEARED_LIFE = timedelta(days=30)
HASH_LENGTH = 12


def of(scope: Scope, content: Any, kind: RemovalKind) -> Removal:
    """An unsaved removal of a version or a proposal. Only an erasure binds all of their agents."""
    removal = Removal(tenant=scope.tenant, kind=kind)
    if scope.person:
        removal.person_key = scope.person.key
        removal.agent_id = None if kind == RemovalKind.ERASED else scope.agent_id
    else:
        removal.scope_id = scope.pk
    if kind == RemovalKind.CLEARED:
        removal.expires_at = timezone.now() + CLEARED_LIFE
    models = reader().models
    unique = names.unique_names(models, content.text) if models and scope.person else ()
    owner = _owner(removal)
    removal.words = sorted(_hashed(scope.tenant, owner, wording(content)))
    removal.names = [sorted(_hashed(scope.tenant, owner, name)) for name in unique]
    return removal


def of_stopped(fact: Fact) -> Removal:
    """For when a stopped fact's text is erased by age. Until then the gate reads the text."""
    assert fact.retired_at is not None
    removal = of(fact.scope, fact, RemovalKind.STOPPED)
    removal.created_at = fact.retired_at
    return removal


def resembling(actor: Actor, content: Content) -> Iterator[tuple[Removal, Likeness]]:
    """The removals that bind this writer in this scope, and are like what it is writing."""
    tenant = actor.tenant
    hashed = cache(lambda owner: _hashed(tenant, owner, wording(content)))
    person_key = actor.person.key if actor.person else "nobody"
    for removal in _binding(tenant, person_key, actor.author_ids.agent, content.scope.pk):
        if removal.kind == RemovalKind.CLEARED and actor.via == Via.IMPORT:
            continue  # One who erased everything may move back in.
        ours = hashed(_owner(removal))
        if like := likeness(ours, set(removal.words)):
            yield removal, like
        elif any(ours.issuperset(name) for name in removal.names):
            yield removal, Likeness.SIMILAR


def wording(content: Any) -> str:
    return " ".join([content.text, *content.steps])


@prepared
def _binding(tenant: Tenant, person_key: str, agent: UUID | None, scope: UUID) -> QuerySet[Removal]:
    personal = Q(person_key=person_key) & (Q(agent_id=None) | Q(agent_id=agent))
    return tenant.removals.filter(personal | Q(scope_id=scope))


def _owner(removal: Removal) -> str:
    return removal.person_key or str(removal.scope_id)


def _hashed(tenant: Tenant, owner: str, text: str) -> set[str]:
    return {tenant.keyed_hash("removed", owner, word)[:HASH_LENGTH] for word in gist(text)}
