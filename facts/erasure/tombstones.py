"""Recognising erased words when they come back from the source that first gave them.

A person who says them again, in a later turn, is heard afresh.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Scope, Tenant
from database.prepared import prepared
from facts.models import Content, Evidence, Tombstone
from sentences.normalise import fold

LIFE = timedelta(days=30)


def marks(content: Content) -> bool:
    scope = content.scope
    sources = [_source(content), *filter(None, [content.conversation_key])]
    return bool(_found(scope.tenant, tuple(_digest(scope, content.text, s) for s in sources)))


@prepared
def _found(tenant: Tenant, digests: tuple[str, ...]) -> QuerySet[Tombstone]:
    return tenant.tombstones.filter(digest__in=digests)[:1]


def for_erased(scope: Scope, content: Any, given_to: Iterable[UUID] = ()) -> Iterator[Tombstone]:
    """Tombstones for a version or proposal, and for the conversations that were given it."""
    # An import's file can be run again at any time; a conversation ends.
    expires_at = None if content.evidence == Evidence.IMPORTED else timezone.now() + LIFE
    for source in (_source(content), *given_to):
        digest = _digest(scope, content.text, source)
        yield Tombstone(tenant=scope.tenant, digest=digest, expires_at=expires_at)


def _source(content: Any) -> object:
    if content.evidence == Evidence.IMPORTED:
        return "import"
    return [content.conversation, content.turn, content.run, content.tool, content.field]


def _digest(scope: Scope, text: str, source: object) -> str:
    owner = scope.person.key if scope.person else scope.pk
    return scope.tenant.keyed_hash("erased", owner, fold(text), source)
