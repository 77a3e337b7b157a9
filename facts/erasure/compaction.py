"""Rewriting SQLite's files after erasures: deleted text otherwise lingers in them."""

from uuid import UUID

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from facts.models import Erasure

# Writers wait for a rewrite, so after one they get this many times as long to themselves.
REST = 9
LONGEST_REST = 60 * 60
_RESTING = "scrub-resting"


def scrub_when_rested() -> None:
    """One rewrite serves every erasure since the last, however many there are."""
    if not _waiting().exists() or cache.get(_RESTING):
        return
    started = timezone.now()
    scrub_files()
    took = (timezone.now() - started).total_seconds()
    if took >= 1:  # Or the wait for the next run is rest enough.
        cache.set(_RESTING, True, min(round(took * REST), LONGEST_REST))


def scrub_files() -> None:
    if not (before := _stages()):
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        blocked_by_reader = cursor.fetchone()[0]
    if blocked_by_reader:
        return
    with transaction.atomic():  # An erasure that took a step meanwhile needs another rewrite.
        done = [pk for pk, stage in _stages().items() if stage == before.get(pk)]
        Erasure.across_tenants.filter(pk__in=done).update(scrubbed_at=timezone.now())


def _stages() -> dict[UUID, object]:
    """How far each waiting erasure has got."""
    return {pk: rest for pk, *rest in _waiting().values_list("pk", "counts", Count("searches"))}


def _waiting() -> QuerySet[Erasure]:
    """An erasure whose rows are still going waits for a later rewrite."""
    return Erasure.across_tenants.filter(scrubbed_at=None, unfinished=None, tenant__erased_at=None)
