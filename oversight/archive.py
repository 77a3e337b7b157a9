"""An export as a file: a ZIP of events and their signed manifest. Free of Django."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from defusedcsv import csv

from audit.proof import Report, check_events, read_statements
from audit.signing import Keyring, Signer, Statement, Unproven

MANIFEST = "manifest.json"
MANIFEST_BYTES = 100_000
KIND = "export"

Row = Mapping[str, Any]

# What a reader wants first, then the rest of what each event's hash covers.
COLUMNS = (
    *("sequence", "at", "action", "via", "person_name", "agent_name", "subject_name"),
    *("scope_name", "text", "previous_text", "source_name", "expires_at", "reason", "note"),
    *("target", "version", "details", "person", "agent", "credential", "subject", "scope"),
    *("source", "tenant", "format", "commitment", "previous", "hash"),
)
# Looked up when the export is made, and erasable: the manifest covers them, and the chain does not.
DESCRIPTIONS = frozenset(
    {"person_name", "agent_name", "subject_name", "scope_name", "source_name"}
    | {"text", "previous_text", "note"}
)
_NUMBERS = frozenset({"sequence", "format", "version"})
_NEVER_NULL = frozenset({"reason", "commitment"})


def write_rows(file: IO[bytes], rows: Iterable[Row], format: str) -> int:
    """Write rows as "csv" or "jsonl", and return how many there were."""
    # The byte order mark is how a spreadsheet knows UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig" if format == "csv" else "utf-8", newline="")
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    count = 0
    try:
        if format == "csv":
            table.writerow(COLUMNS)
        for row in rows:
            if format == "csv":
                table.writerow(json.dumps(row[c]) if c == "details" else row[c] for c in COLUMNS)
            else:
                text.write(json.dumps({c: row[c] for c in COLUMNS}, ensure_ascii=False) + "\n")
            count += 1
    finally:
        text.detach()
    return count


def write(file: IO[bytes], rows: Iterable[Row], format: str, about: Row, signer: Signer) -> None:
    name = f"events.{format}"
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        with archive.open(name, "w", force_zip64=True) as member:
            count = write_rows(member, rows, format)
        contents = {"file": name, "events": count, "sha256": _digest(archive, name)}
        manifest = signer.sign({"kind": KIND, **about, **contents})
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))


def verify(file: Path, keys: Keyring, checkpoint_files: Sequence[Path] = ()) -> Report:
    report = Report(file.name)
    try:
        with ZipFile(file) as archive:
            manifest = _manifest(archive, keys)
            _verify_contents(archive, manifest, report, _statements(checkpoint_files, keys, report))
    except Unproven as error:
        report.fail(f"The manifest proves nothing: {error}.")
    except (BadZipFile, zlib.error, EOFError):
        report.fail("This is not an export, or the file is damaged.")
    return report


def _manifest(archive: ZipFile, keys: Keyring) -> Statement:
    try:
        with archive.open(MANIFEST) as member:
            manifest = keys.check(json.loads(member.read(MANIFEST_BYTES)))
    except (KeyError, ValueError):
        raise Unproven("it is missing or unreadable") from None
    if manifest.get("kind") != KIND:
        raise Unproven("it is not the manifest of an export")
    return manifest


def _statements(files: Sequence[Path], keys: Keyring, report: Report) -> list[Statement]:
    return [statement for file in files for statement in read_statements(file, keys, report)]


def _verify_contents(
    archive: ZipFile, manifest: Statement, report: Report, statements: list[Statement]
) -> None:
    name, length = manifest["file"], manifest["length"]
    if sorted(archive.namelist()) != sorted([name, MANIFEST]):
        report.fail(f"The export should hold {name} and {MANIFEST}, and nothing else.")
        return
    if _digest(archive, name) != manifest["sha256"]:
        report.fail(f"{name} was changed after it was signed.")
    # A checkpoint signed after the export was asked for says nothing of the chain back then.
    relevant = [
        statement
        for statement in statements
        if statement["tenant"] == manifest["tenant"] and statement["at"] <= manifest["at"]
    ]
    try:
        check_events(
            _events(archive, name),
            report,
            length=length,
            head=manifest["head"],
            statements=relevant,
            is_whole=not manifest["filters"],
        )
    except (ValueError, KeyError, TypeError, csv.Error):
        report.fail(f"{name} holds a line that is not an event.")
    if manifest["filters"]:
        report.notes.append(
            "This export is filtered. That no matching event was left out rests on its signature."
        )


def _events(archive: ZipFile, name: str) -> Iterator[dict[str, Any]]:
    with io.TextIOWrapper(archive.open(name), "utf-8-sig", newline="") as lines:
        is_table = name.endswith(".csv")
        for row in csv.DictReader(lines) if is_table else map(json.loads, lines):
            event = {column: row[column] for column in COLUMNS if column not in DESCRIPTIONS}
            yield {column: _typed(column, event[column]) for column in event} if is_table else event


def _typed(column: str, cell: str) -> Any:
    if not cell and column not in _NEVER_NULL:
        return None
    return json.loads(cell) if column in _NUMBERS or column == "details" else cell


def _digest(archive: ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
