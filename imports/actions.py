"""An import's life: uploaded, checked, started by an admin, then written a slice at a time."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Left
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import encryption
from accounts.access import members, scopes
from accounts.actor import Actor
from accounts.errors import Conflict
from accounts.models import PERSONAL, Agent
from accounts.modes import allowance
from audit import chain, checkpoints, recovery
from audit.signing import Keyring
from audit.vocabulary import Action
from database.prepared import prepared
from facts import unlocked
from facts.models import FactType
from facts.reader import reader
from facts.reasons import Reason
from imports import access, saved_readings, writing
from imports.dates import DateOrder
from imports.fields import FLAGS, Fields
from imports.files import Hints, read_file
from imports.kinds import Entry, entry_of
from imports.outcomes import NOT_IN_USE, RowOutcome
from imports.records import Contents, Record
from jobs.running import in_chunks, job
from jobs.sending import wake
from oversight.models.imports import Import, ImportFormat, ImportRow, ImportStatus, RowResult

SLICE = 100
CHECKED_AT_ONCE = 25  # Rows whose preview is saved in one hold of the lock.
STRANDS = 8  # An import's rows are dealt into this many jobs, which can run side by side.
# Only its person can say these of a fact, so a file needs a seal to say them.
_PERSONS_OWN = ("vouched", "approved", "all_agents")


def upload(
    actor: Actor,
    data: bytes,
    *,
    user: str = "",
    agent: str = "",
    scope: str = "",
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
    trusted: Sequence[Path] = (),
) -> Import:
    """Set a file's rows aside to be checked. The names given stand in where a row has none.

    Seals by this server are trusted, and those by the public keys in the `trusted` files.
    """
    actor.require_admin()
    keys = Keyring([*checkpoints.key_folder().glob("*.pub"), *trusted])
    is_shared = scope not in ("", PERSONAL)
    contents = read_file(data, Hints(columns or {}, date_order, user, is_shared, keys))
    others = [name for name, values in contents.possible_owners.items() if values != {user}]
    batch = Import(
        tenant=actor.tenant,
        format=contents.format,
        columns=contents.columns,
        ignored_columns=contents.ignored_columns,
        possible_owners=others if user and not is_shared else [],
        status=ImportStatus.UPLOADING,
        due_at=timezone.now() + Import.PREVIEW_LIFE,  # If the upload breaks off, it is discarded.
    )
    batch.save()
    defaults = {"user": user, "agent": agent, "scope": scope}
    rows = _rows(actor, batch, contents, defaults, hashlib.sha256(data).hexdigest())
    while some := list(islice(rows, SLICE)):
        with chain.writing(actor):
            if not batch.tenant.imports.filter(pk=batch.pk, status=batch.status).exists():
                break  # It was cancelled.
            ImportRow.across_tenants.bulk_create(some)
    _move_on(batch, ImportStatus.CHECKING, timezone.now())
    wake("imports.tasks.advance_imports")
    batch.refresh_from_db()
    return batch


def start(actor: Actor, import_id: UUID, *, is_one_person: bool = False) -> Import:
    """`is_one_person` answers the preview's question about columns that may name other people."""
    with chain.writing(actor):
        batch = members.one(access.imports(actor), pk=import_id)
        if batch.status != ImportStatus.READY:
            raise Conflict(_("This import is not waiting to be started."))
        if batch.possible_owners and not is_one_person:
            raise Conflict(access.owner_question(batch))
        batch.leave_preview(ImportStatus.RUNNING, timezone.now())
        counts = access.summary(actor, batch).counts
        chain.record(actor, Action.IMPORT_STARTED, target=batch.pk, counts=counts)
        wake("imports.tasks.advance_imports")
        return batch


def cancel(actor: Actor, import_id: UUID) -> None:
    """Drop the rows that still wait. What has been written stays."""
    with chain.writing(actor):
        batch = members.one(access.imports(actor), pk=import_id)
        if batch.status != ImportStatus.DONE:
            settle(batch.rows.all(), RowOutcome.because(RowResult.SKIPPED, "cancelled"))
            batch.leave_preview(ImportStatus.CANCELLED, None)


@job(threads=1, per_tenant=STRANDS, lease=timedelta(seconds=20))
def advance_strand(tenant_id: UUID, import_id: str, strand: str) -> bool:
    batch = Import.across_tenants.filter(pk=import_id).select_related("tenant__chain").first()
    return batch is not None and advance(batch, int(strand))


def advance(batch: Import, strand: int | None = None) -> bool:
    """Do the next slice of what is due, of one strand or of all, and say whether more is.

    Two callers may take the same rows at once. Each row is still written once, and in its order.
    """
    recovery.catch_up(batch.tenant.chain)
    if (fresh := due().select_related("tenant").filter(pk=batch.pk).first()) is None:
        return False
    actor = Actor.system(fresh.tenant)
    match fresh.status:
        case ImportStatus.CHECKING | ImportStatus.RUNNING if reader().models is None:
            return False  # It stays due.
        case ImportStatus.CHECKING:
            with unlocked.remembering():  # Many people's rows have the same words.
                return _check_slice(actor, fresh, strand)
        case ImportStatus.RUNNING:
            with unlocked.remembering():
                return _write_slice(actor, fresh, strand)
    cancel(actor, fresh.pk)  # Nobody acted on its preview.
    return False


def due() -> QuerySet[Import]:
    imports = Import.across_tenants.filter(tenant__erased_at=None)
    return imports.filter(due_at__lte=timezone.now()).order_by("due_at")


def settle(rows: QuerySet[ImportRow], outcome: RowOutcome) -> int:
    """Give waiting rows their outcome, and empty them."""
    return rows.filter(result=RowResult.WAITING).update(**outcome.columns, **ImportRow.EMPTIED)


def _rows(
    actor: Actor, batch: Import, contents: Contents, defaults: Fields, file_digest: str
) -> Iterator[ImportRow]:
    agents = {each.name: each for each in members.agents(actor)}
    scope_ids = {PERSONAL: None, **dict(scopes.administered(actor).values_list("name", "pk"))}
    for number, same_row in groupby(contents.records, key=lambda record: record.number):
        parts = list(same_row)
        for part, record in enumerate(parts, 1 if len(parts) > 1 else 0):
            if record.fields is not None:
                ours = {"file_digest": file_digest, saved_readings.FIELD: None}  # Never the file's.
                fields = defaults | _proven(record.fields) | ours
                if contents.format == ImportFormat.RULES and not fields.get("steps"):
                    fields["type"] = FactType.PROJECT
                record = replace(record, fields=fields)
            place = {"number": number, "part": part, "kind": record.kind}
            columns = _set_aside(actor, record, agents, scope_ids)
            yield ImportRow(tenant=actor.tenant, batch=batch, **place, **columns)


def _proven(fields: Fields) -> Fields:
    """An unsealed row, and each of its versions, without what only its person can say."""
    if fields.get("is_sealed"):
        return fields
    proven = {name: value for name, value in fields.items() if name not in _PERSONS_OWN}
    if isinstance(versions := fields.get("versions"), list):
        unsaid = dict.fromkeys(_PERSONS_OWN)
        proven["versions"] = [v | unsaid if isinstance(v, dict) else v for v in versions]
    said = (FLAGS.get(str(fields.get(name)).strip().lower()) for name in _PERSONS_OWN)
    return proven | {"needs_seal": any(said)}


def _set_aside(
    actor: Actor, record: Record, agents: Mapping[str, Agent], scope_ids: Mapping[str, UUID | None]
) -> Mapping[str, object]:
    if record.fields is None:
        return RowOutcome.because(RowResult.INVALID, "not_a_row").columns | ImportRow.EMPTIED
    entry = entry_of(record.kind, record.fields)
    if obstacle := record.obstacle or _obstacle(actor, record, entry, agents, scope_ids):
        return obstacle.columns | ImportRow.EMPTIED
    return {
        "encrypted_content": encryption.encrypt(json.dumps(record.fields)),
        "person_key": actor.tenant.person_key(entry.user) if entry.user else "",
        "scope_id": scope_ids[entry.scope],
    }


def _obstacle(
    actor: Actor,
    record: Record,
    entry: Entry,
    agents: Mapping[str, Agent],
    scope_ids: Mapping[str, UUID | None],
) -> RowOutcome | None:
    if entry.faults:
        faults = (Reason("bad_value", record.columns.get(name, name)) for name in entry.faults)
        return RowOutcome(RowResult.INVALID, tuple(faults))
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


def _check_slice(actor: Actor, batch: Import, strand: int | None) -> bool:
    unchecked = ours = _waiting(batch, is_checked=False)
    if strand is not None:  # A preview judges each row alone, so any split will do.
        ours = unchecked.alias(strand=F("number") % STRANDS).filter(strand=strand)
    entries = {row.pk: entry_of(row.kind, row.content) for row in ours[:SLICE]}
    forecasts = {pk: writing.read(actor, e) or e.forecast(actor) for pk, e in entries.items()}
    found = {
        pk: {"encrypted_content": encryption.encrypt(json.dumps(e.fields | e.findings_to_save()))}
        for pk, e in entries.items()
        if forecasts[pk].result == RowResult.WAITING
    }
    for some in in_chunks(forecasts.items(), CHECKED_AT_ONCE):
        with chain.writing(actor):
            for pk, outcome in some:
                content = found.get(pk, ImportRow.EMPTIED) | {"is_checked": True}
                unchecked.filter(pk=pk).update(**content, **outcome.columns)
    if ours.exists():
        return True
    if not unchecked.exists():
        _move_on(batch, ImportStatus.READY, timezone.now() + Import.PREVIEW_LIFE)
    return False


def _write_slice(actor: Actor, batch: Import, strand: int | None) -> bool:
    waiting, importer = _waiting(batch, is_checked=True), writing.importer(batch)
    ours = waiting if strand is None else _independent(waiting, strand)
    for row in ours[:SLICE]:
        entry = entry_of(row.kind, row.content)
        stopped = writing.read(actor, entry)  # Slow, so unlocked.
        if not stopped:
            entry.ask_ahead(actor)
        unlocked.retrying(partial(_write_row, actor, importer, row, entry, stopped))
    if ours.exists():
        return True
    if not waiting.exists():
        _move_on(batch, ImportStatus.DONE, None)
    return False


def _independent(waiting: QuerySet[ImportRow], strand: int) -> QuerySet[ImportRow]:
    """Rows whose outcomes depend on no other strand's: all of some people's.

    A shared fact is compared with anyone's, so while one waits the first strand has every row.
    """
    if waiting.filter(Q(scope_id__isnull=False) | Q(person_key="")).exists():
        return waiting.none() if strand else waiting
    digits = list("0123456789abcdef"[strand::STRANDS])
    return waiting.alias(digit=Left("person_key", 1)).filter(digit__in=digits)


def _write_row(
    actor: Actor, importer: Actor, row: ImportRow, entry: Entry, stopped: RowOutcome | None
) -> None:
    with chain.writing(actor):
        # It may have been erased, cancelled or written by another worker meanwhile.
        if not _if_waiting(row.pk):
            return
        outcome = stopped or writing.write(actor, row.batch, entry)
        if not stopped:
            writing.tell_person(importer, row.batch, entry)
        if outcome.result == RowResult.STORED and entry.fields.get("needs_seal"):
            outcome = replace(outcome, reasons=(*outcome.reasons, Reason("needs_seal")))
        settle(actor.tenant.import_rows.filter(pk=row.pk), outcome)


@prepared
def _if_waiting(row: UUID) -> QuerySet[ImportRow, Any]:
    return ImportRow.across_tenants.filter(pk=row, result=RowResult.WAITING).values_list("pk")


def _waiting(batch: Import, *, is_checked: bool) -> QuerySet[ImportRow]:
    rows = batch.rows.filter(result=RowResult.WAITING, is_checked__in=[is_checked])
    return rows.order_by("kind", "number", "part")


def _move_on(batch: Import, status: ImportStatus, due_at: datetime | None) -> None:
    unmoved = Import.across_tenants.filter(pk=batch.pk, status=batch.status)
    unmoved.update(status=status, due_at=due_at)
