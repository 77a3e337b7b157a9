"""Writing the exports that have been asked for. Each is one job."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import IO, Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.utils import timezone

from accounts.actor import Actor
from audit import chain, checkpoints
from audit.models import as_json
from audit.vocabulary import Action, Via
from jobs.running import in_chunks, job, renew_lease
from oversight import archive
from oversight.access import history
from oversight.access.history import Filters
from oversight.actions import reading
from oversight.actions.export_removal import drop
from oversight.models import Export, ExportStatus, Mention

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
LEASE = timedelta(minutes=5)  # A writer silent for this long has died.
TOLD_AT_ONCE = 25  # Each person takes an event and a note, under the lock.


class _Withdrawn(Exception):
    """While it was being written, the export was removed or taken over, or its reason erased."""


def unfinished() -> QuerySet[Export]:
    return Export.across_tenants.filter(status__in=Export.UNFINISHED)


@job(threads=2, per_tenant=1, lease=LEASE)
def write_export(tenant_id: UUID, export_id: str) -> None:
    for export in unfinished().filter(pk=export_id).select_related("tenant", "requester"):
        if export.attempt >= MOST_ATTEMPTS:
            drop(_as_claimed(export), ExportStatus.FAILED)
        elif claim(export):
            write(export)


def claim(export: Export) -> bool:
    """From now on, an earlier attempt that is still running can change nothing."""
    won = _as_claimed(export).update(status=ExportStatus.WRITING, attempt=F("attempt") + 1)
    export.attempt += 1
    return bool(won)


def write(export: Export) -> None:
    """Write a claimed export, a batch at a time."""
    actor = Actor(export.tenant, Via(export.via), export.requester)
    if not (actor.is_compliance or actor.via == Via.OPERATOR):
        drop(_as_claimed(export), ExportStatus.FAILED)  # Its requester has lost the role.
        return
    about = {
        "id": export.pk,
        "tenant": export.tenant_id,
        "at": export.created_at,
        "length": export.chain_length,
        "head": export.chain_head,
        "filters": export.filters,
        "with_text": export.with_text,
    }
    try:
        with _new_file(actor, export) as file:
            rows = _rows(actor, export)
            archive.write(file, rows, export.format, as_json(about), checkpoints.signer())
            size = file.tell()
        expiry = timezone.now() + Export.LIFE
        with chain.writing(actor):
            _progress(export, status=ExportStatus.READY, size=size, expires_at=expiry)
    except _Withdrawn:
        drop(_as_claimed(export), ExportStatus.ERASED)  # Still ours only if its reason was erased.
    except OSError as error:
        logger.error("Export %s could not be written: %s", export.pk, error)
        drop(_as_claimed(export), ExportStatus.FAILED)


def stated_reason(export: Export) -> str | None:
    asked = export.tenant.notes.filter(event__action=Action.EXPORT_REQUESTED)
    return asked.filter(event__target=export.pk).values_list("text", flat=True).first()


def _new_file(actor: Actor, export: Export) -> IO[bytes]:
    with chain.writing(actor):
        _progress(export)
        export.path.parent.mkdir(mode=0o700, exist_ok=True)
        export.path.unlink(missing_ok=True)  # A writer that was taken over may still have it open.
        return export.path.open("x+b")


def _rows(actor: Actor, export: Export) -> Iterator[archive.Row]:
    found = history.events(actor, Filters.from_json(export.filters))
    found = found.filter(sequence__lte=export.chain_length)
    _progress(export, done=0, total=found.count())
    for batch in history.in_batches(found):
        # Events hold ids alone. Those are put on record before any is looked up, so an erasure
        # either comes first and leaves nothing to find, or comes after and removes this export.
        ids = {each for e in batch for each in (e.person, e.subject, e.scope) if each}
        mentions = [Mention(export=export, named=each) for each in ids]
        with chain.writing(actor):
            _progress(export, done=F("done") + len(batch))
            Mention.objects.bulk_create(mentions, ignore_conflicts=True)
        entries = history.describe(actor, batch)
        if export.with_text:
            _tell_people(actor, export, history.whose_text(entries))
        yield from (entry.row(with_text=export.with_text) for entry in entries)


def _tell_people(actor: Actor, export: Export, whose: set[UUID | None]) -> None:
    people = {person for person in whose if person}
    told = export.mentions.filter(named__in=people, was_read=True).values_list("named", flat=True)
    for some in in_chunks(sorted(people - set(told)), TOLD_AT_ONCE):
        _tell(actor, export, some)


def _tell(actor: Actor, export: Export, people: list[UUID]) -> None:
    with chain.writing(actor):
        _progress(export)
        if (reason := stated_reason(export)) is None:
            raise _Withdrawn
        reading.record_reading(actor, people, reason, of="export", target=export.pk)
        Mention.objects.bulk_create(
            (Mention(export=export, named=person, was_read=True) for person in people),
            update_conflicts=True,
            unique_fields=["export", "named"],
            update_fields=["was_read"],
        )


def _progress(export: Export, **changes: Any) -> None:
    if not _as_claimed(export).update(attempt=export.attempt, **changes):
        raise _Withdrawn
    renew_lease()


def _as_claimed(export: Export) -> QuerySet[Export]:
    return unfinished().filter(pk=export.pk, attempt=export.attempt)
