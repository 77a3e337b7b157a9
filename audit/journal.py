"""What must outlive a restore from backup, kept outside the database: a file for each tenant.

The chain remembers how much of the file the database has applied. Both are touched only under
the chain's lock, so a longer file means a commit under way, a crash just before one, or a restore.
A shorter file has lost entries, or is a copy that another host has moved past.
"""

import errno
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


class JournalIncomplete(OSError):
    """The file is shorter than the database has counted. Adding to it would hide the gap."""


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


def is_incomplete(tenant_id: UUID, position: int) -> bool:
    try:
        # Opened, because a network file system may answer `stat` from a cache.
        with path(tenant_id).open("rb") as journal:
            return journal.seek(0, os.SEEK_END) < position
    except FileNotFoundError:
        return position > 0


def append(tenant_id: UUID, position: int, entries: Sequence[Entry]) -> int:
    """Write entries to disk, and return the journal's new size. It grows even with none."""
    if is_incomplete(tenant_id, position):
        raise JournalIncomplete(errno.ESTALE, "The journal is behind the database")
    # The newline comes first, so that a line torn by a full disk cannot spoil the next.
    return _write(tenant_id, b"\n" + "\n".join(map(json.dumps, entries)).encode())


def pad(tenant_id: UUID, position: int) -> None:
    """Fill a gap with empty lines, so that new entries lie beyond every backup's position."""
    _write(tenant_id, b"\n" * (position - size(tenant_id)))


def replay(tenant_id: UUID, position: int) -> int:
    """Apply the entries after a position, and return how many there were."""
    entries = list(_read(tenant_id, position))
    for entry in entries:
        _replayers[entry["action"]](tenant_id, entry)
    return len(entries)


def _file(tenant_id: UUID) -> str:
    return f"{settings.JOURNAL_DIR}/{tenant_id}.jsonl"


def _write(tenant_id: UUID, data: bytes) -> int:
    file = path(tenant_id)
    file.parent.mkdir(mode=0o700, exist_ok=True)
    with file.open("ab") as journal:
        journal.write(data)
        journal.flush()
        os.fsync(journal.fileno())
        return journal.tell()


def _read(tenant_id: UUID, position: int) -> Iterator[Entry]:
    with path(tenant_id).open("rb") as journal:
        journal.seek(position)
        for line in filter(bytes.strip, journal):
            try:
                yield json.loads(line)
            except ValueError:
                logger.warning("Skipped a torn journal line of tenant %s", tenant_id)
