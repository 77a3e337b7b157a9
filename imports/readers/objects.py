"""JSON: plain rows, and what mem0, OpenMemory, Graphiti, Claude and MCP's memory server give."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from audit.signing import Keyring
from imports.fields import Fields
from imports.outcomes import RowOutcome
from imports.readers import downloads, prose
from imports.records import BadFile, Record, within_limit
from oversight.access import bundle
from oversight.models.imports import ImportFormat, RowResult

_SPACE = re.compile(r"(?:[ \t\r\n\ufeff]|(?://|#).*)*+")  # With comments between values.
OPENS = re.compile(_SPACE.pattern + r'(\{|\[\s*[\[{"]|\[\s*\]\s*\Z)')

_LISTS = ("results", "memories", "items", "facts", "edges", "data")
_CLAUDES = {"conversations_memory", "project_memories", "memory_files"}
# A key that only this product's rows have.
_TELLING = {
    "memory": ImportFormat.MEM0,
    "valid_at": ImportFormat.GRAPHITI,
    "app_id": ImportFormat.OPENMEMORY,
    "app": ImportFormat.OPENMEMORY,
}
_SELF = {"default_user", "default user", "user", "the user", "me"}
_SUPERSEDED = RowOutcome.because(RowResult.SKIPPED, "changed_later", "event")

Found = Iterator[tuple[ImportFormat, Record]]


def read(text: str, keys: Keyring, user: str) -> tuple[ImportFormat, list[Record]]:
    """`user` is the id given for rows that name none, which a graph may call its person by."""
    kinds, rows = set(), []
    for kind, row in within_limit(
        found for document in _documents(text) for found in _rows_in(document, keys, user)
    ):
        kinds.add(kind)
        rows.append(row)
    if ImportFormat.DOWNLOAD in kinds and len(kinds) > 1:
        raise BadFile(_("The file holds a download and other rows too. Import them separately."))
    kind = min(kinds - {ImportFormat.JSON}, default=ImportFormat.JSON)
    return kind, [replace(row, number=n) for n, row in enumerate(_last_events(rows), 1)]


def _documents(text: str) -> Iterator[Any]:
    """One JSON value, or many in a row: JSON Lines, or pages saved one after another."""
    decoder, position = json.JSONDecoder(), 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", text.count("\n", 0, position) + 1)
            raise BadFile(_("Line %(line)d is not valid JSON."), line=line) from None
        yield document


def _rows_in(document: Any, keys: Keyring, user: str) -> Found:
    for item in document if isinstance(document, list) else [document]:
        match item:
            case {"format": bundle.FORMAT}:
                yield from ((ImportFormat.DOWNLOAD, row) for row in downloads.records(item, keys))
            case {"type": "entity", "observations": _} | {"type": "relation", "relationType": _}:
                yield from _graph([item], user)
            case {"entities": list(entities), "relations": list(relations)}:
                yield from _graph([*entities, *relations], user)
            case {"user": {"user_id": owner}, "memories": list(rows)}:
                # OpenMemory's export. Its rows have the person's key in its database, not their id.
                yield from (_row(row, {"user_id": owner}) for row in rows)
            case dict() if _CLAUDES.intersection(item):
                yield from ((ImportFormat.CLAUDE, row) for row in _claudes(item))
            case {"text": str()} | {"memory": str()} | {"fact": str()} | {"content": str()}:
                yield _row(item)
            case dict() if lists := [name for name in _LISTS if isinstance(item.get(name), list)]:
                yield from _wrapped(item, lists)
            case list(rows):
                yield from map(_row, rows)
            case _:
                yield _row(item)


def _wrapped(page: Fields, lists: list[str]) -> Found:
    """What stands beside a list, such as whose it is, holds for each of its rows."""
    paging = {"count", "total", "page", "pages", "size", "next", "previous", "message", "version"}
    shared = {k: v for k, v in page.items() if type(v) in (str, int) and k not in paging}
    for row in (row for name in lists for row in page[name]):
        row = {"text": row} if isinstance(row, str) else row
        yield _row(shared | row if isinstance(row, dict) else row)


def _row(row: Any, known: Fields | None = None) -> tuple[ImportFormat, Record]:
    if isinstance(row, str):
        row = {"text": row}
    if not isinstance(row, dict):
        return ImportFormat.JSON, Record(0, None)
    kind = next((kind for key, kind in _TELLING.items() if key in row), ImportFormat.JSON)
    if kind == ImportFormat.GRAPHITI:
        row.pop("name", None)  # The relation's, such as WORKS_AT.
    nested = {
        name: row[holder][name]
        for holder, names in (
            ("source", ["quote"]),
            ("metadata", ["user_id", "role", "attributed_to"]),
        )
        for name in names
        if isinstance(row.get(holder), dict) and name in row[holder]
    }
    stated = {name: value for name, value in row.items() if value or name not in nested}
    return kind, Record(0, nested | stated | (known or {}))


def _last_events(rows: list[Record]) -> Iterator[Record]:
    """mem0 answers each write with events. Only a memory's last one says what became of it."""
    ids = [
        str(row.fields["id"]) if row.fields and {"id", "event"} <= row.fields.keys() else None
        for row in rows
    ]
    last = {memory: place for place, memory in enumerate(ids)}
    for place, (memory, row) in enumerate(zip(ids, rows, strict=True)):
        yield replace(row, obstacle=_SUPERSEDED) if memory and last[memory] != place else row


def _graph(items: list[Any], user: str) -> Found:
    """An observation has no subject of its own, so it gets its entity's name."""

    def called(name: str) -> str:
        if name.lower() in _SELF or name == user:
            return ""
        return name.replace("_", " ") if name.istitle() else name

    for item in items:
        texts: list[Any] = [None]
        match item:
            case {"name": str(name), "observations": list(said)} if name.strip():
                texts = [prose.under(called(name), s) if isinstance(s, str) else None for s in said]
            case {"from": str(subject), "to": str(other), "relationType": str(relation)}:
                verb = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", relation).lower()
                start = f"{called(subject)} {verb}" if called(subject) else verb.capitalize()
                texts = [f"{start} {called(other) or 'the user'}."]
        for text in texts:
            yield ImportFormat.MCP, Record(0, None if text is None else {"text": text})


def _claudes(export: Fields) -> Iterator[Record]:
    """Each part of Claude's memory is a page of Markdown."""
    projects, files = export.get("project_memories"), export.get("memory_files")
    pages = [
        export.get("conversations_memory"),
        *(projects.values() if isinstance(projects, dict) else [projects]),
        *(files if isinstance(files, list) else [files]),
    ]
    for page in filter(None, pages):
        text = page.get("content") if isinstance(page, dict) else page
        yield from prose.read_list(text) if isinstance(text, str) else [Record(0, None)]
