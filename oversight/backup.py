"""A backup is one ZIP: the database, and what the data folder holds that cannot be made again."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as DamagedData

from django.conf import settings
from django.db import connection
from django.utils import timezone

from accounts.errors import Problem
from audit import checkpoints, journal, recovery
from audit.models import Chain
from oversight import snapshots

FORMAT = 2  # In 1, PostgreSQL's snapshot was pg_dump's.
ABOUT, DATABASE, SECRET = "backup.json", "database", "secret"


class UnusableBackup(Problem):
    pass


@dataclass(frozen=True)
class Unpacked:
    folder: Path
    made_at: datetime


def back_up(file: Path) -> None:
    """Write a backup. The file appears only when it is whole."""
    for chain_id in Chain.objects.values_list("pk", flat=True):
        checkpoints.sign(chain_id)
    about = {
        "format": FORMAT,
        "release": _release(),
        "engine": connection.vendor,
        "at": timezone.now().isoformat(),
    }
    with TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        database, draft = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        snapshots.take(database)
        draft.touch(mode=0o600)
        with draft.open("wb") as written:
            with ZipFile(written, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(ABOUT, json.dumps(about))
                archive.write(database, DATABASE)
                archive.write(settings.HOME / SECRET, SECRET)
                # After the database, so that the journal is never the one that is behind.
                for name, folder in _folders().items():
                    for kept in sorted(folder.glob("*")):
                        archive.write(kept, f"{name}/{kept.name}")
            written.flush()
            os.fsync(written.fileno())
        draft.rename(file)


@contextmanager
def unpacked(file: Path) -> Iterator[Unpacked]:
    """A backup that has been read to its end and suits this server. Nothing is changed yet."""
    with TemporaryDirectory(dir=settings.HOME, prefix="restore-") as scratch:
        try:
            with ZipFile(file) as archive:
                about = json.loads(archive.read(ABOUT))
                archive.getinfo(DATABASE), archive.getinfo(SECRET)
                format, engine = about["format"], about["engine"]
                made_at = datetime.fromisoformat(about["at"])
                is_newer = about.get("release", []) > _release()
                archive.extractall(scratch)
        except (BadZipFile, DamagedData, EOFError, KeyError, TypeError, ValueError):
            raise UnusableBackup(f"{file} is not a backup, or it is damaged.") from None
        if is_newer or format not in range(1, FORMAT + 1):
            raise UnusableBackup(f"{file} was made by a newer memoryadmin. Upgrade first.")
        if engine != connection.vendor:
            raise UnusableBackup(
                f"{file} is from {engine}, and this server uses {connection.vendor}."
            )
        yield Unpacked(Path(scratch), made_at)


def require_same_deployment(backup: Unpacked) -> None:
    """A backup has a checkpoint for each of its tenants, and a chain outlives its tenant."""
    theirs = {file.stem for file in (backup.folder / "checkpoints").glob("*.jsonl")}
    ours = set(map(str, Chain.objects.values_list("pk", flat=True)))
    if theirs and ours and theirs.isdisjoint(ours):
        raise UnusableBackup(
            "Nothing was restored. The backup is of another deployment: none of its tenants is in "
            "this database. Check the file and DATABASE_URL. To copy a deployment, restore into "
            "an empty database with a new data folder."
        )


def require_whole_journal(backup: Unpacked) -> None:
    """Only the database that is about to be replaced can tell that entries are missing."""
    for chain_id, position in recovery.incomplete_journals().items():
        kept = backup.folder / "journal" / journal.path(chain_id).name
        if not kept.exists() or kept.stat().st_size < position:
            raise Problem(
                f"Nothing was restored. The journal in {settings.HOME} is behind the database, so "
                "what was erased or revoked would come back. Restore with the data folder that "
                "has the newest journal. If that is lost for good, run "
                "`memoryadmin acceptjournalloss` first."
            )


def put_back(backup: Unpacked) -> None:
    """Replace the database. The data folder only gains: nothing newer in it is lost."""
    _merge_secrets(backup.folder / SECRET)
    for name, folder in _folders().items():
        folder.mkdir(mode=0o700, exist_ok=True)
        for old in (backup.folder / name).glob("*"):
            if not (folder / old.name).exists():
                _replace(folder / old.name, old.read_bytes())
            elif old.suffix == ".jsonl":
                merge_lines(old, folder / old.name)
    snapshots.put_back(backup.folder / DATABASE)


def _release() -> list[int]:
    """A later release's database may have tables that this one's erasures would miss."""
    return [int(number) for number in re.findall(r"\d+", version("memoryadmin"))[:3]]


def _folders() -> dict[str, Path]:
    return {
        "journal": Path(settings.JOURNAL_DIR),
        "checkpoints": checkpoints.folder(),
        "signing": checkpoints.key_folder(),
    }


def _merge_secrets(old: Path) -> None:
    """The secret in use stays first. The backup's still decrypts what it encrypted."""
    file = settings.HOME / SECRET
    current = file.read_text().split() if file.exists() else []
    if missing := [secret for secret in old.read_text().split() if secret not in current]:
        _replace(file, "".join(f"{secret}\n" for secret in (*current, *missing)).encode())


def merge_lines(old: Path, current: Path) -> None:
    """The backup's lines first, since its database counts its place in them; then all others."""
    then, now = old.read_bytes(), current.read_bytes()
    if now.startswith(then):
        return
    known, later = Counter(then.splitlines()), []
    for line in filter(None, now.splitlines()):
        known[line] -= 1
        if known[line] < 0:
            later.append(line)
    if then.endswith(b"\n"):  # A checkpoint ends its line, and a journal entry begins it.
        _replace(current, then + b"".join(line + b"\n" for line in later))
    else:
        _replace(current, b"\n".join([then, *later]))


def _replace(file: Path, content: bytes) -> None:
    draft = settings.HOME / f"{file.name}.new"
    draft.touch(mode=0o600)
    with draft.open("wb") as written:
        written.write(content)
        written.flush()
        os.fsync(written.fileno())
    draft.replace(file)
