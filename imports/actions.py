"""An import's life: uploaded, checked, started by an admin, then written a slice at a time."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import encryption
from accounts.access import members, scopes
from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import PERSONAL, Agent
from accounts.modes import allowance
from audit import chain, checkpoints
from audit.signing import Keyring
from audit.vocabulary import Action
from facts import unlocked
from facts.reader import reader
from facts.reasons import Reason
from imports import access, writing
from imports.fields import Fields
from imports.files import read_file
from imports.kinds import Entry, entry_of
from imports.outcomes import NOT_IN_USE, RowOutcome
from oversight.models.imports import Import, ImportRow, ImportStatus, RowKind, RowResult

SLICE = 100


def upload(
    actor: Actor,
    data: bytes,
    *,
    user: str = "",
    agent: str = "",
    scope: str = "",
    trusted: Sequence[Path] = (),
) -> Import:
    """Set a file's rows aside to be checked. The names given stand in where a row has none.

    Seals by this server are trusted, and those by the public keys in the `trusted` files.
    """
    actor.require_admin()
    contents = read_file(data, Keyring([*checkpoints.key_folder().glob("*.pub"), *trusted]))
    agents = {each.name: each for each in members.agents(actor)}
    scope_ids = {PERSONAL: None, **dict(scopes.administered(actor).values_list("name", "pk"))}
    defaults = {"user": user, "agent": agent, "scope": scope}
    batch = Import(
        tenant=actor.tenant, format=contents.format, columns=contents.columns, due_at=timezone.now()
    )
    file = {"file_digest": hashlib.sha256(data).hexdigest()}
    rows = []
    for record in contents.records:
        fields = None if record.fields is None else defaults | record.fields | file
        columns = _set_aside(actor, record.kind, fields, agents, scope_ids)
        rows.append(
            ImportRow(
                tenant=actor.tenant, batch=batch, number=record.number, kind=record.kind, **columns
            )
        )
    with chain.writing(actor):
        batch.save()
        ImportRow.across_tenants.bulk_create(rows, batch_size=500)
    return batch


def start(actor: Actor, import_id: UUID) -> Import:
    with chain.writing(actor):
        batch = members.one(access.imports(actor), pk=import_id)
        if batch.status != ImportStatus.READY:
            raise Conflict(_("This import is not waiting to be started."))
        batch.status, batch.due_at = ImportStatus.RUNNING, timezone.now()
        batch.save()
        counts = access.summary(actor, batch).counts
        chain.record(actor, Action.IMPORT_STARTED, target=batch.pk, counts=counts)
        return batch


def cancel(actor: Actor, import_id: UUID) -> None:
    """Drop the rows that still wait. What has been written stays."""
    with chain.writing(actor):
        batch = members.one(access.imports(actor), pk=import_id)
        if batch.status != ImportStatus.DONE:
            settle(batch.rows.all(), RowOutcome.because(RowResult.SKIPPED, "cancelled"))
            batch.status, batch.due_at = ImportStatus.CANCELLED, None
            batch.save()


def advance(batch: Import) -> bool:
    """Do the next slice of what is due, and say whether more is. Workers may do so side by side."""
    chain.catch_up(batch.tenant.chain)
    fresh = Import.across_tenants.select_related("tenant").filter(pk=batch.pk).first()
    if fresh is None or fresh.due_at is None or fresh.due_at > timezone.now():
        return False
    actor = Actor.system(fresh.tenant)
    match fresh.status:
        case ImportStatus.CHECKING | ImportStatus.RUNNING if reader().models is None:
            return False  # It stays due.
        case ImportStatus.CHECKING:
            return _check_slice(actor, fresh)
        case ImportStatus.RUNNING:
            return _write_slice(actor, fresh)
    cancel(actor, fresh.pk)  # Nobody acted on its preview.
    return False


def due() -> Iterable[Import]:
    return Import.across_tenants.filter(due_at__lte=timezone.now()).order_by("due_at")


def settle(rows: QuerySet[ImportRow], outcome: RowOutcome) -> int:
    """Give waiting rows their outcome, and empty them."""
    return rows.filter(result=RowResult.WAITING).update(**outcome.columns, **ImportRow.EMPTIED)


def _set_aside(
    actor: Actor,
    kind: RowKind,
    fields: Fields | None,
    agents: Mapping[str, Agent],
    scope_ids: Mapping[str, UUID | None],
) -> Mapping[str, object]:
    if fields is None:
        return RowOutcome.because(RowResult.INVALID, "not_a_row").columns | ImportRow.EMPTIED
    entry = entry_of(kind, fields)
    if obstacle := _obstacle(actor, entry, agents, scope_ids):
        return obstacle.columns | ImportRow.EMPTIED
    return {
        "sealed": encryption.encrypt(json.dumps(fields)),
        "person_key": actor.tenant.person_key(entry.user) if entry.user else "",
        "scope_id": scope_ids[entry.scope],
    }


def _obstacle(
    actor: Actor, entry: Entry, agents: Mapping[str, Agent], scope_ids: Mapping[str, UUID | None]
) -> RowOutcome | None:
    if entry.faults:
        return RowOutcome(RowResult.INVALID, tuple(Reason("bad_value", f) for f in entry.faults))
    if entry.is_over:
        return NOT_IN_USE
    if entry.agent and entry.agent not in agents:
        return RowOutcome.because(RowResult.INVALID, "no_such_agent", "agent")
    if entry.scope not in scope_ids:
        return RowOutcome.because(RowResult.INVALID, "no_such_scope", "scope")
    if not entry.is_learning:
        return None
    allowed = allowance(Actor(actor.tenant, actor.via, agent=agents[entry.agent]))
    return None if allowed.learns else RowOutcome.because(RowResult.REFUSED, allowed.limit, "agent")


def _check_slice(actor: Actor, batch: Import) -> bool:
    unchecked = batch.rows.filter(is_checked=False)
    entries = {
        row.pk: entry_of(row.kind, row.content) for row in unchecked.order_by("number")[:SLICE]
    }
    forecasts = {pk: writing.read(actor, e) or e.forecast(actor) for pk, e in entries.items()}
    with chain.writing(actor):
        for row_id, outcome in forecasts.items():
            if outcome.result == RowResult.WAITING:
                unchecked.filter(pk=row_id).update(is_checked=True, **outcome.columns)
            else:
                settle(unchecked.filter(pk=row_id), outcome)
        if unchecked.exists():
            return True
        _move_on(batch, ImportStatus.READY, timezone.now() + Import.PREVIEW_LIFE)
        return False


def _write_slice(actor: Actor, batch: Import) -> bool:
    waiting = batch.rows.filter(result=RowResult.WAITING)
    for row in waiting.order_by("kind", "number")[:SLICE]:
        entry = entry_of(row.kind, row.content)
        stopped = writing.read(actor, entry)  # Slow, so unlocked.
        unlocked.retrying(
            partial(_write_row, actor, batch, waiting.filter(pk=row.pk), entry, stopped)
        )
    if waiting.exists():
        return True
    _move_on(batch, ImportStatus.DONE, None)
    return False


def _write_row(
    actor: Actor, batch: Import, row: QuerySet[ImportRow], entry: Entry, stopped: RowOutcome | None
) -> None:
    with chain.writing(actor):
        # It may have been erased, cancelled or written by another worker meanwhile.
        if row.exists():
            settle(row, stopped or writing.write(actor, batch, entry))


def _move_on(batch: Import, status: ImportStatus, due_at: datetime | None) -> None:
    unmoved = Import.across_tenants.filter(pk=batch.pk, status=batch.status)
    unmoved.update(status=status, due_at=due_at)
