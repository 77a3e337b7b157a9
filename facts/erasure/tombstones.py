"""Recognising a write that is replayed after its fact was erased: the same words and source.

A rewording, or another source, is for `removals` to recognise.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import Scope, Tenant
from database.prepared import prepared
from facts.models import Content, Evidence, Fact, Proposal, Tombstone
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


def for_imports_into(scopes: QuerySet[Scope]) -> list[Tombstone]:
    by_id = scopes.in_bulk()
    imported = Q(evidence=Evidence.IMPORTED)
    kept = Fact.across_tenants.filter(scope__in=by_id).values("pk")
    versions = Fact.history.filter(imported, id__in=kept)
    waiting = Proposal.across_tenants.filter(imported, Proposal.waiting(), scope__in=by_id)
    return [t for w in (*versions, *waiting) for t in for_erased(by_id[w.scope_id], w)]


def for_runs(tenant: Tenant, run_ids: Iterable[UUID]) -> list[Tombstone]:
    """These runs have lost a step, so no import may fill them again."""
    expires_at = timezone.now() + timedelta(days=tenant.policy.trace_days)
    return [
        Tombstone(tenant=tenant, digest=_run_digest(tenant, run_id), expires_at=expires_at)
        for run_id in set(run_ids)
    ]


def marks_run(tenant: Tenant, run_id: UUID) -> bool:
    return tenant.tombstones.filter(digest=_run_digest(tenant, run_id)).exists()


def _run_digest(tenant: Tenant, run_id: UUID) -> str:
    return tenant.keyed_hash("erased run", run_id)


def _source(content: Any) -> object:
    if content.evidence == Evidence.IMPORTED:
        return "import"
    return [content.conversation, content.turn, content.run, content.tool, content.field]


def _digest(scope: Scope, text: str, source: object) -> str:
    owner = scope.person.key if scope.person else scope.pk
    return scope.tenant.keyed_hash("erased", owner, fold(text), source)
