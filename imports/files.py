"""Telling a file's format from its content, and finding its rows."""

import io
import json
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _

from audit.signing import Keyring
from imports import columns, splitting
from imports.columns import Names
from imports.dates import DateOrder
from imports.readers import downloads, objects, prose, tables, workbooks
from imports.records import MAX_BYTES, MAX_MEGABYTES, BadFile, Contents, Record, within_limit
from oversight.models.imports import ImportFormat
from sentences.normalise import without_terminal_codes

MAX_UNPACKED = 5 * MAX_BYTES

_MEMORIES = re.compile(r"(.*/)?memories(/[^/.][^/]*)?\.json")  # In OpenMemory's or Claude's zip.
_PARAGRAPHS = (ImportFormat.MEM0, ImportFormat.OPENMEMORY)  # One memory may say several things.
_FENCED = re.compile(r"\s*```(?:jsonl?|ndjson|[ct]sv)[ \t]*([\r\n].*)```\s*", re.DOTALL)
_NOT_TEXT = re.compile(r"\x00|\A\s*(%PDF-|\{\\rtf|<\?xml|<!doctype|<html)", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    """What its reader knows about a file, and the file does not say."""

    columns: Mapping[str, str] = field(default_factory=dict)  # The file's name, by our field.
    date_order: DateOrder | None = None
    user: str = ""
    is_rules: bool = False  # Whether text with no columns is a project's rules, or memories.
    keys: Keyring = field(default_factory=lambda: Keyring([]))  # Whose seals are trusted.


def read_file(data: bytes, hints: Hints) -> Contents:
    if len(data) > MAX_BYTES:
        raise _too_big()
    names = Names(hints.columns)
    kind, rows = _rows(data, names, hints)
    if not rows:
        raise BadFile(_("The file has no rows to import."))
    if kind == ImportFormat.DOWNLOAD:
        return Contents(kind, rows)
    contents = columns.translate(kind, rows, names, hints.date_order)
    if kind in _PARAGRAPHS:
        parts = (part for row in contents.records for part in splitting.parts_of(row))
        return replace(contents, records=within_limit(parts))
    return contents


def _rows(data: bytes, names: Names, hints: Hints) -> tuple[ImportFormat, list[Record]]:
    if data.startswith(b"PK\x03\x04"):
        if (unpacked := _unpacked(data)) is None:
            return ImportFormat.XLSX, workbooks.read(data, names)
        data = unpacked
    text = _decoded(data)
    if objects.OPENS.match(text):
        return objects.read(text, hints.keys, hints.user)
    if (header := tables.find_header(text, names, is_rules=hints.is_rules)) is None:
        if hints.is_rules:
            return ImportFormat.RULES, within_limit(prose.read_rules(text))
        return ImportFormat.LIST, within_limit(prose.read_list(text))
    rows = tables.read(text, header, names)
    if header.is_download:
        return ImportFormat.DOWNLOAD, within_limit(downloads.records_in_table(rows, hints.keys))
    return ImportFormat.CSV, within_limit(rows)


def _decoded(data: bytes) -> str:
    message = _("The file is not UTF-8 text. In a spreadsheet, save as .xlsx or CSV UTF-8.")
    try:
        text = data.decode(json.detect_encoding(data))  # By its byte order mark, if it has one.
    except UnicodeDecodeError:
        raise BadFile(message) from None
    text = without_terminal_codes(text)  # They would hide a bullet, a heading or a header.
    if _NOT_TEXT.search(text[:1000]):
        raise BadFile(message)
    fenced = _FENCED.fullmatch(text)  # As it is copied from a chat. Its lines keep their numbers.
    return fenced[1] if fenced else text


def _unpacked(data: bytes) -> bytes | None:
    """The memories in a zip file, or None if it is a workbook."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" in archive.namelist():
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise _too_big()
                return None
            members = [each for each in archive.infolist() if _MEMORIES.fullmatch(each.filename)]
            if not members:
                raise BadFile(
                    _("The file is neither an .xlsx workbook nor a zip of memories.json.")
                )
            if sum(member.file_size for member in members) > MAX_BYTES:
                raise _too_big()
            return b"\n".join(archive.open(each).read(each.file_size) for each in members)
    except (BadZipFile, EOFError, OSError, RuntimeError, zlib.error):
        raise BadFile(_("The file is damaged, or has a password.")) from None


def _too_big() -> BadFile:
    return BadFile(_("The file is over %(most)d MB. Split it."), most=MAX_MEGABYTES)
