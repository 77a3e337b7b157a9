"""Signed statements of how long a chain was and how it ended: a file for each tenant.

They are kept outside the database, so that they show if its events are rewritten.
"""

import json
import os
from datetime import datetime, timedelta
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from audit.hashing import GENESIS
from audit.models import Chain, Event, as_json
from audit.proof import CHECKPOINT, RESTORE, Report, read_statements
from audit.signing import Keyring, Signer, Statement

INTERVAL = timedelta(hours=1)
_LONGER_THAN_A_LINE = 4096


def key_folder() -> Path:
    return settings.HOME / "signing"


def signer() -> Signer:
    return Signer(key_folder())


def keyring() -> Keyring:
    return Keyring(key_folder().glob("*.pub"))


def folder() -> Path:
    return settings.HOME / "checkpoints"


def path(tenant_id: UUID) -> Path:
    return folder() / f"{tenant_id}.jsonl"


def known_chains() -> set[UUID]:
    """The ids of the chains in the database, and of any that is now only in a checkpoint file."""
    signed = {UUID(file.stem) for file in folder().glob("*.jsonl")}
    return signed | set(Chain.objects.values_list("pk", flat=True))


def kept(tenant_id: UUID, keys: Keyring, report: Report) -> list[Statement]:
    file = path(tenant_id)
    return list(read_statements(file, keys, report)) if file.exists() else []


def latest(tenant_id: UUID) -> Statement | None:
    try:
        with path(tenant_id).open("rb") as lines:
            lines.seek(max(0, lines.seek(0, os.SEEK_END) - _LONGER_THAN_A_LINE))
            return json.loads(lines.readlines()[-1])
    except (FileNotFoundError, IndexError, ValueError):  # A torn line is for `verify` to report.
        return None


def sign(tenant_id: UUID) -> Statement:
    """A checkpoint of the chain as it is now. One that has not grown keeps its last."""
    chain, last = Chain.objects.get(pk=tenant_id), latest(tenant_id)
    if last and (last["kind"], last["head"]) == (CHECKPOINT, chain.head):
        return last
    return _append(CHECKPOINT, tenant_id, chain.length, chain.head)


def sign_due() -> None:
    for tenant_id in Chain.objects.values_list("pk", flat=True):
        last = latest(tenant_id)
        if last is None or abs(timezone.now() - datetime.fromisoformat(last["at"])) >= INTERVAL:
            sign(tenant_id)


def record_restore(tenant_id: UUID) -> Statement:
    """Sign that the database was restored, naming the last checkpoint that its chain still fits."""
    events = Event.objects.filter(chain=tenant_id)
    statements = kept(tenant_id, keyring(), Report(""))
    for statement in sorted(statements, key=lambda signed: -signed["length"]):
        if events.filter(sequence=statement["length"], hash=statement["head"]).exists():
            return _append(RESTORE, tenant_id, statement["length"], statement["head"])
    return _append(RESTORE, tenant_id, 0, GENESIS)


def _append(kind: str, tenant_id: UUID, length: int, head: str) -> Statement:
    fields = {"kind": kind, "tenant": tenant_id, "length": length, "head": head}
    statement = signer().sign(as_json(fields | {"at": timezone.now()}))
    folder().mkdir(mode=0o700, exist_ok=True)
    with path(tenant_id).open("a") as file:
        file.write(json.dumps(statement) + "\n")
        file.flush()
        os.fsync(file.fileno())
    return statement
