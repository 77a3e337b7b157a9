"""Finding the rows in a file. An error names a place in the file, and never quotes it."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from audit.signing import Keyring
from imports import downloads
from imports.fields import Fields
from imports.kinds.plain_facts import FactForm
from imports.records import Record
from oversight.access import bundle
from oversight.models.imports import ImportFormat

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_ROWS = 20_000
HEADER_SEARCH = 20  # Spreadsheets often have a title above the header.

# Other products' names for our fields. Where a row has several, the earliest here wins.
_SYNONYMS = {
    "text": ("memory", "fact"),
    "user": ("user_id", "person"),
    "agent": ("agent_id",),
    "scope": ("shared_with",),
    "said_at": ("updated_at", "created_at", "date"),
    "expires_at": ("expiration_date", "expires"),
}
_JSON_SPACE = re.compile(r"[ \t\r\n]*")
# How a cell that would run as a formula is disarmed, in our download and by spreadsheets.
_DISARMED = re.compile(r"'[@+\-=|%]")


@dataclass(frozen=True)
class Contents:
    format: ImportFormat
    records: list[Record]

    @property
    def columns(self) -> list[str]:
        found = {name for record in self.records for name in record.fields or ()}
        return [name for name in FactForm.base_fields if name in found]


def read_file(data: bytes, keys: Keyring) -> Contents:
    """`keys` are those whose seals on a download are trusted."""
    if len(data) > MAX_BYTES:
        raise _bad(_("The file is over %(most)d MB. Split it.") % {"most": MAX_MEGABYTES})
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _bad(_("The file is not UTF-8 text. In a spreadsheet, save as CSV UTF-8.")) from None
    read = _read_json if re.match(r"\s*(\{|\[\s*[\[{\]])", text) else _read_csv
    contents = read(text, keys)
    if not contents.records:
        raise _bad(_("The file has no rows to import."))
    return contents


def _read_json(text: str, keys: Keyring) -> Contents:
    documents = list(_documents(text))
    first = documents[0]
    rows = _within_limit(row for document in documents for row in _rows_in(document, keys))
    if isinstance(first, dict) and first.get("format") == bundle.FORMAT:
        kind = ImportFormat.DOWNLOAD
    elif any(isinstance(row, dict) and "memory" in row for row in rows):
        kind = ImportFormat.MEM0
    else:
        kind = ImportFormat.JSON
    records = (row if isinstance(row, Record) else Record(0, _ours(row)) for row in rows)
    return Contents(kind, [replace(each, number=n) for n, each in enumerate(records, 1)])


def _documents(text: str) -> Iterator[Any]:
    """One JSON value, or many in a row: JSON Lines, or pages saved one after another."""
    decoder, position = json.JSONDecoder(), 0
    while (position := _JSON_SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            line = getattr(error, "lineno", text.count("\n", 0, position) + 1)
            raise _bad(_("Line %(line)d is not valid JSON.") % {"line": line}) from None
        yield document


def _rows_in(document: Any, keys: Keyring) -> Iterator[Any]:
    for item in document if isinstance(document, list) else [document]:
        match item:
            case {"format": bundle.FORMAT}:
                yield from downloads.records(item, keys)
            case {"results": list(rows)} | {"memories": list(rows)} | list(rows):
                yield from rows
            case _:
                yield item


def _read_csv(text: str, keys: Keyring) -> Contents:
    header_row, separator = _find_header(text)
    _number, header = next(islice(_table(text, separator), header_row, None), (0, []))
    _require_distinct(header)
    # A space at the start of a cell is padding, except in a download as we wrote it: a turn's.
    is_padded = separator.join(bundle.CSV_COLUMNS) not in text[:1000]
    table = islice(_table(text, separator, is_padded=is_padded), header_row + 1, None)
    rows = ((n, _cells_by_name(header, cells)) for n, cells in table if "".join(cells).strip())
    if {"record", "details"} <= set(map(_plain, header)):
        records = downloads.records_in_table(rows, keys)
        return Contents(ImportFormat.DOWNLOAD, _within_limit(records))
    return Contents(ImportFormat.CSV, [Record(n, _ours(r)) for n, r in _within_limit(rows)])


def _find_header(text: str) -> tuple[int, str]:
    """The row and separator that name the most columns. A title, “Memory”, may name just one."""
    known = {name for field in FactForm.base_fields for name in _names_for(field)}
    found = {}
    for separator in ",;\t|":
        opening = io.StringIO(text[:100_000], newline="")
        rows = csv.reader(opening, delimiter=separator, skipinitialspace=True)
        for place, cells in enumerate(islice(rows, HEADER_SEARCH)):
            names = known.intersection(map(_plain, cells))
            if names.intersection(_names_for("text")):
                found[place, separator] = (len(names), -place, len(cells))
    if not found:
        raise _bad(_("No header row was found. The facts must be in a column named “text”."))
    return max(found, key=found.__getitem__)


def _table(text: str, separator: str, *, is_padded: bool = True) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    number = 0
    try:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=is_padded, strict=True)
        for number, cells in enumerate(rows, 1):
            yield number, cells
    except csv.Error:
        message = _("Row %(row)d has a quotation mark that is out of place or never closed.")
        raise _bad(message % {"row": number + 1}) from None


def _require_distinct(header: list[str]) -> None:
    names = list(map(_plain, header))
    for field in FactForm.base_fields:
        if any(names.count(name) > 1 for name in _names_for(field)):
            raise _bad(_("Two columns are both “%(name)s”. Remove one.") % {"name": field})


def _cells_by_name(header: list[str], cells: list[str]) -> Fields | None:
    if "".join(cells[len(header) :]).strip():  # A separator inside a cell has shifted the rest.
        return None
    return {_plain(name): _rearmed(cell) for name, cell in zip(header, cells, strict=False)}


def _rearmed(cell: str) -> str:
    return cell[1:].replace("\\|", "|") if _DISARMED.match(cell) else cell


def _ours(row: Any) -> Fields | None:
    """The row's values that mean something to us, under our names."""
    if not isinstance(row, dict):
        return None
    source = row.get("source")
    quote = {"quote": source.get("quote")} if isinstance(source, dict) else {}
    given = {_plain(name): v for name, v in (quote | row).items() if not _is_blank(v)}
    return {
        field: given[name]
        for field in FactForm.base_fields
        for name in reversed(_names_for(field))
        if name in given
    }


def _is_blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


@cache
def _names_for(field: str) -> list[str]:
    return [_plain(name) for name in (field, *_SYNONYMS.get(field, ()))]


def _plain(name: str) -> str:
    """“User ID”, user_id and userId are one name."""
    return re.sub(r"[\W_]", "", name).lower()


def _within_limit(rows: Iterable[Any]) -> list[Any]:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise _bad(_("The file has more than %(most)d rows. Split it.") % {"most": MAX_ROWS})
    return found


def _bad(message: str) -> Invalid:
    return Invalid("file", message)
