"""Asking for exports, writing them, handing them over and removing them."""

import io
import logging
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import IO, Any
from uuid import UUID

from django.conf import settings
from django.db.models import F, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Conflict
from audit import chain, checkpoints
from audit.models import Event, as_json
from audit.vocabulary import Action, Via
from facts import signals
from facts.models import Erasure
from oversight import archive
from oversight.access import history
from oversight.access.exports import exports
from oversight.access.history import Entry, Filters
from oversight.actions import reading
from oversight.models import Export, ExportFormat, ExportStatus, Mention

logger = logging.getLogger(__name__)

QUICK_LIMIT = 10_000
MOST_UNFINISHED = 5
MOST_ATTEMPTS = 3
LEASE = timedelta(minutes=5)  # A writer silent for this long has died.
# The erasures that take a name away. An export without text holds nothing else that can be erased.
_OF_NAMES = (Action.PERSON_ERASED, Action.SCOPE_ERASED)


class _Withdrawn(Exception):
    """While it was being written, the export was removed or taken over, or its reason erased."""


def quick_csv(actor: Actor, filters: Filters, reason: str | None = None) -> bytes:
    """A small search as one table, of which the server keeps no copy. A reason adds the text."""
    found = history.events(actor, filters)
    if found[QUICK_LIMIT:].exists():
        message = _("That is more than %(most)s events. Narrow the search, or make an export.")
        raise Conflict(message % {"most": f"{QUICK_LIMIT:,}"})
    entries = [e for batch in history.in_batches(found) for e in history.describe(actor, batch)]
    with_text = reason is not None
    with chain.writing(actor):
        if reason is not None:
            reading.record_reading(actor, _whose_text(entries), reason, of="export")
        event = chain.record(
            actor,
            Action.EXPORT_DOWNLOADED,
            subject=filters.person,
            events=len(entries),
            with_text=with_text,
        )
        reading.explain(actor, event, reason or "")
    table = io.BytesIO()
    archive.write_rows(table, (entry.row(with_text=with_text) for entry in entries), "csv")
    return table.getvalue()


def request_export(
    actor: Actor, filters: Filters, format: ExportFormat, reason: str | None = None
) -> Export:
    """A worker takes it up. A reason adds the text."""
    actor.require_compliance()
    if reason is not None:
        reading.require_reason(reason)
    with chain.writing(actor):
        if actor.tenant.exports.filter(status__in=Export.UNFINISHED).count() >= MOST_UNFINISHED:
            raise Conflict(_("Several exports are being made. Wait for one, or cancel it."))
        export = Export(
            tenant=actor.tenant,
            requester=actor.person,
            via=actor.via,
            format=format,
            filters=filters.to_json(),
            with_text=reason is not None,
        )
        event = _record(actor, Action.EXPORT_REQUESTED, export, format=format)
        reading.explain(actor, event, reason or "")
        export.chain_length, export.chain_head = event.sequence, event.hash
        export.created_at = event.at
        export.save()
        return export


def export_now(
    actor: Actor, filters: Filters, format: ExportFormat, reason: str | None = None
) -> Export:
    """Ask for an export and write it in this process."""
    with chain.writing(actor):
        export = request_export(actor, filters, format, reason)
        claim(export)
    write(export)
    export.refresh_from_db()
    return export


def write_due() -> int:
    due = Export.across_tenants.filter(status__in=Export.UNFINISHED, due_at__lte=timezone.now())
    written = 0
    for export in due.select_related("tenant", "requester").order_by("created_at"):
        if export.attempt >= MOST_ATTEMPTS:
            _drop(_as_claimed(export), ExportStatus.FAILED)
        elif claim(export):
            write(export)
            written += 1
    return written


def claim(export: Export) -> bool:
    """Of several workers that try, one succeeds."""
    won = _as_claimed(export).update(
        status=ExportStatus.WRITING, attempt=F("attempt") + 1, due_at=timezone.now() + LEASE
    )
    export.attempt += 1
    return bool(won)


def write(export: Export) -> None:
    """Write a claimed export, a batch at a time."""
    actor = Actor(export.tenant, Via(export.via), export.requester)
    if not (actor.is_compliance or actor.via == Via.OPERATOR):
        _drop(_as_claimed(export), ExportStatus.FAILED)  # Its requester has lost the role.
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
        _drop(_as_claimed(export), ExportStatus.ERASED)  # Still ours only if its reason was erased.
    except OSError as error:
        logger.error("Export %s could not be written: %s", export.pk, error)
        _drop(_as_claimed(export), ExportStatus.FAILED)


def download(actor: Actor, export_id: UUID) -> tuple[Export, IO[bytes]]:
    with chain.writing(actor):
        export = one(exports(actor), pk=export_id)
        if not (export.is_ready and export.path.exists()):
            raise Conflict(_("This export is not there to download. Make a new one."))
        _record(actor, Action.EXPORT_DOWNLOADED, export)
        return export, export.path.open("rb")


def remove(actor: Actor, export_id: UUID) -> None:
    with chain.writing(actor):
        export = one(exports(actor), pk=export_id)
        if _drop(actor.tenant.exports.filter(pk=export_id), ExportStatus.REMOVED):
            _record(actor, Action.EXPORT_REMOVED, export)


def tidy() -> None:
    """Remove expired files, and those that the database has forgotten, as after a restore."""
    # Listed before the rows are read, so that an export begun meanwhile is not taken for a stray.
    files = set(settings.EXPORT_DIR.glob("*.zip"))
    ready = Export.across_tenants.filter(status=ExportStatus.READY)
    _drop(ready.filter(expires_at__lte=timezone.now()), ExportStatus.EXPIRED)
    lost = [export.pk for export in ready if not export.path.exists()]
    _drop(ready.filter(pk__in=lost), ExportStatus.REMOVED)
    for stray in files - {e.path for e in Export.across_tenants.filter(status__in=Export.KEPT)}:
        stray.unlink(missing_ok=True)


@receiver(signals.erasing)
def _join_erasure(erasure: Erasure, preview: bool, **signal: object) -> dict[str, int]:
    assert erasure.tenant is not None
    if not erasure._state.adding:
        # A hold was released. Exports went at the erasure; reasons for reading its copy go now.
        erasure.tenant.notes.filter(event__target=erasure.pk).delete()
        return {}
    touched = erasure.tenant.exports.filter(status__in=Export.KEPT)
    if erasure.action != Action.TENANT_ERASED:
        named = Mention.objects.filter(named__in=erasure.reach["people"] + erasure.reach["scopes"])
        touched = touched.filter(pk__in=named.values("export"))
        if erasure.action not in _OF_NAMES:
            touched = touched.filter(with_text=True)
    return {"exports": touched.count() if preview else _drop(touched, ExportStatus.ERASED)}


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
        with chain.writing(actor):
            _progress(export, done=F("done") + len(batch))
            ids = {each for e in batch for each in (e.person, e.subject, e.scope) if each}
            mentions = (Mention(export=export, named=each) for each in ids)
            Mention.objects.bulk_create(mentions, ignore_conflicts=True)
        entries = history.describe(actor, batch)
        if export.with_text:
            _tell_people(actor, export, _whose_text(entries))
        yield from (entry.row(with_text=export.with_text) for entry in entries)


def _tell_people(actor: Actor, export: Export, whose: set[UUID | None]) -> None:
    people = {person for person in whose if person}
    told = export.mentions.filter(named__in=people, was_read=True).values_list("named", flat=True)
    if not (people := people - set(told)):
        return
    with chain.writing(actor):
        _progress(export)
        asked = actor.tenant.notes.filter(event__action=Action.EXPORT_REQUESTED)
        if (note := asked.filter(event__target=export.pk).first()) is None:
            raise _Withdrawn
        reading.record_reading(actor, people, note.text, of="export", target=export.pk)
        Mention.objects.bulk_create(
            (Mention(export=export, named=person, was_read=True) for person in people),
            update_conflicts=True,
            unique_fields=["export", "named"],
            update_fields=["was_read"],
        )


def _whose_text(entries: Sequence[Entry]) -> set[UUID | None]:
    return {person for entry in entries for person in entry.whose_text}


def _progress(export: Export, **changes: Any) -> None:
    if not _as_claimed(export).update(due_at=timezone.now() + LEASE, **changes):
        raise _Withdrawn


def _as_claimed(export: Export) -> QuerySet[Export]:
    unfinished = Export.across_tenants.filter(status__in=Export.UNFINISHED)
    return unfinished.filter(pk=export.pk, attempt=export.attempt)


def _drop(which: QuerySet[Export], status: ExportStatus) -> int:
    """The files go at once, not at the commit: an export is easier to remake than to take back."""
    dropped = list(which.filter(status__in=Export.KEPT))
    for export in dropped:
        export.path.unlink(missing_ok=True)
        export.mentions.all().delete()
        Export.across_tenants.filter(pk=export.pk).update(status=status)
    return len(dropped)


def _record(actor: Actor, action: Action, export: Export, **details: Any) -> Event:
    person = Filters.from_json(export.filters).person
    return chain.record(
        actor, action, target=export.pk, subject=person, with_text=export.with_text, **details
    )
