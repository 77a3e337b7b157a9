"""Asking for exports, and handing them over."""

import io
from typing import IO, Any
from uuid import UUID

from django.utils.translation import gettext as _

from accounts.access.members import one
from accounts.actions.notes import require_reason
from accounts.actor import Actor
from accounts.errors import Conflict
from audit import chain
from audit.models import Event
from audit.vocabulary import Action
from jobs.sending import wake
from oversight import archive
from oversight.access import history
from oversight.access.exports import exports
from oversight.access.history import Filters
from oversight.actions import export_removal, export_writing, reading
from oversight.models import Export, ExportFormat, ExportStatus

QUICK_LIMIT = 10_000
MOST_UNFINISHED = 5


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
            reading.record_reading(actor, history.whose_text(entries), reason, of="export")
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
    actor: Actor,
    filters: Filters,
    format: ExportFormat,
    reason: str | None = None,
    *,
    with_text: bool = True,
) -> Export:
    """A worker takes it up. It has text only if there is a reason."""
    actor.require_compliance()
    if reason is not None:
        require_reason(reason)
    with chain.writing(actor):
        if actor.tenant.exports.filter(status__in=Export.UNFINISHED).count() >= MOST_UNFINISHED:
            raise Conflict(_("Several exports are being made. Wait for one, or cancel it."))
        export = Export(
            tenant=actor.tenant,
            requester=actor.person,
            via=actor.via,
            format=format,
            filters=filters.to_json(),
            with_text=with_text and reason is not None,
        )
        event = _record(actor, Action.EXPORT_REQUESTED, export, format=format)
        reading.explain(actor, event, reason or "")
        export.chain_length, export.chain_head = event.sequence, event.hash
        export.created_at = event.at
        export.save()
        wake("oversight.tasks.proof.write_exports")
        return export


def export_now(
    actor: Actor, filters: Filters, format: ExportFormat, reason: str | None = None
) -> Export:
    """Ask for an export and write it in this process."""
    with chain.writing(actor):
        export = request_export(actor, filters, format, reason)
        job = export_writing.write_export.reserve(export.tenant_id, export.pk)
    export_writing.write_export.run(job)
    export.refresh_from_db()
    return export


def download(actor: Actor, export_id: UUID) -> tuple[Export, IO[bytes]]:
    with chain.writing(actor):
        export = one(exports(actor), pk=export_id)
        if export.is_unfinished:
            raise Conflict(_("This export is still being made."))
        if not (export.is_ready and export.path.exists()):
            raise Conflict(_("This export is not there to download. Make a new one."))
        _record(actor, Action.EXPORT_DOWNLOADED, export)
        if export.with_text and export.requester != actor.person:
            # Its people were told only of whoever asked for it.
            told = export.mentions.filter(was_read=True).values_list("named", flat=True)
            reason = export_writing.stated_reason(export) or _("A colleague's export")
            reading.record_reading(actor, told, reason, of="export", target=export.pk)
        return export, export.path.open("rb")


def remove(actor: Actor, export_id: UUID) -> None:
    with chain.writing(actor):
        export = one(exports(actor), pk=export_id)
        if export_removal.drop(actor.tenant.exports.filter(pk=export_id), ExportStatus.REMOVED):
            _record(actor, Action.EXPORT_REMOVED, export)


def _record(actor: Actor, action: Action, export: Export, **details: Any) -> Event:
    person = Filters.from_json(export.filters).person
    return chain.record(
        actor, action, target=export.pk, subject=person, with_text=export.with_text, **details
    )
