"""What must outlive a restore from backup, kept outside the database: a file for each tenant.

The chain remembers how much of the file the database has applied. Both are touched only under
the chain's lock, so a longer file means a commit under way, a crash just before one, or a restore.
"""

import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings

logger = logging.getLogger(__name__)

Entry = dict[str, Any]
Replayer = Callable[[UUID, Entry], None]

_replayers: dict[str, Replayer] = {}


def replays(*actions: str) -> Callable[[Replayer], Replayer]:
    """Register the function that applies entries of these kinds again."""

    def register(replayer: Replayer) -> Replayer:
        _replayers.update(dict.fromkeys(actions, replayer))
        return replayer

    return register


def path(tenant_id: UUID) -> Path:
    return Path(_file(tenant_id))


def size(tenant_id: UUID) -> int:
    try:
        return os.stat(_file(tenant_id)).st_size  # noqa: PTH116 - every request asks.
    except FileNotFoundError:
        return 0


def append(tenant_id: UUID, position: int, entries: Sequence[Entry]) -> int:
    """Write entries to disk, and return the journal's new size. It grows even with none."""
    file = path(tenant_id)
    file.parent.mkdir(mode=0o700, exist_ok=True)
    with file.open("ab") as journal:
        # If the file was lost, new entries must still lie beyond every backup's position.
        journal.write(b"\n" * (position - journal.tell()))
        # The newline comes first, so that a line torn by a full disk cannot spoil the next.
        journal.write(b"\n" + "\n".join(map(json.dumps, entries)).encode())
        journal.flush()
        os.fsync(journal.fileno())
        return journal.tell()


def replay(tenant_id: UUID, position: int) -> int:
    """Apply the entries after a position, and return how many there were."""
    entries = list(_read(tenant_id, position))
    for entry in entries:
        _replayers[entry["action"]](tenant_id, entry)
    return len(entries)


def _file(tenant_id: UUID) -> str:
    return f"{settings.JOURNAL_DIR}/{tenant_id}.jsonl"


def _read(tenant_id: UUID, position: int) -> Iterator[Entry]:
    with path(tenant_id).open("rb") as journal:
        journal.seek(position)
        for line in filter(bytes.strip, journal):
            try:
                yield json.loads(line)
            except ValueError:
                logger.warning("Skipped a torn journal line of tenant %s", tenant_id)
