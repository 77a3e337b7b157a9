"""Knowing again what a person removed, from keyed hashes of its words and nothing else."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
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
from sentences import names, telling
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
    owner = _owner(removal)
    removal.words = sorted(_hashed(scope.tenant, owner, gist(wording(content))))
    removal.names = [
        sorted(_hashed(scope.tenant, owner, words)) for words in _giveaways(scope, content, kind)
    ]
    return removal


def of_stopped(fact: Fact) -> Removal:
    """For when a stopped fact's text is erased by age. Until then the gate reads the text."""
    assert fact.retired_at is not None
    removal = of(fact.scope, fact, RemovalKind.STOPPED)
    removal.created_at = fact.retired_at
    return removal


def resembling(
    actor: Actor, content: Content, *, since: datetime | None = None
) -> Iterator[tuple[Removal, Likeness]]:
    """The removals that bind this writer in this scope, and are like what it is writing."""
    tenant, words = actor.tenant, gist(wording(content))
    hashed = cache(lambda owner, some: _hashed(tenant, owner, some))
    person_key = actor.person.key if actor.person else "nobody"
    for removal in _binding(tenant, person_key, actor.author_ids.agent, content.scope.pk):
        if since and removal.created_at < since:
            continue
        if removal.kind == RemovalKind.CLEARED and actor.via == Via.IMPORT:
            continue  # One who erased everything may move back in.
        if like := likeness(hashed(_owner(removal), words), set(removal.words)):
            yield removal, like
            continue
        is_widened = removal.kind == RemovalKind.ERASED and removal.names
        near = reader().near_words(content.text) if is_widened else frozenset()
        if any(map(hashed(_owner(removal), words | near).issuperset, removal.names)):
            yield removal, Likeness.SIMILAR


def wording(content: Any) -> str:
    return " ".join([content.text, *content.steps])


def _giveaways(scope: Scope, content: Any, kind: RemovalKind) -> Iterator[Iterable[str]]:
    """Sets of words. A text that has all of one set may be the fact again, however it is put."""
    if (models := reader().models) is None:
        return
    if scope.person:
        yield from map(gist, names.unique_names(models, content.text))
    is_widened = kind == RemovalKind.ERASED and not content.steps
    if is_widened and (words := telling.telling_words(models, content.text)):
        # A team's facts are about the same few things, so there one word tells too little.
        yield words[: 1 if scope.person else 2]


@prepared
def _binding(tenant: Tenant, person_key: str, agent: UUID | None, scope: UUID) -> QuerySet[Removal]:
    personal = Q(person_key=person_key) & (Q(agent_id=None) | Q(agent_id=agent))
    return tenant.removals.filter(personal | Q(scope_id=scope))


def _owner(removal: Removal) -> str:
    return removal.person_key or str(removal.scope_id)


def _hashed(tenant: Tenant, owner: str, words: Iterable[str]) -> set[str]:
    return {tenant.keyed_hash("removed", owner, word)[:HASH_LENGTH] for word in words}
