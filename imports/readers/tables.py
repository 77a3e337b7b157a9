"""Rows under a header: CSV and its relatives, and a Markdown table."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from django.utils.translation import gettext as _

from imports.columns import Names, plain
from imports.records import BadFile, Record
from oversight.access import bundle

HEADER_SEARCH = 20  # Spreadsheets often have a title above the header.
OPENING = 100_000

Row = tuple[int, list[str] | None]  # Its number, and its cells unless they are known to be wrong.

# How a cell that would run as a formula is disarmed, in our download and by spreadsheets.
_DISARMED = re.compile(r"'[@+\-=|%]")
_RULE_LINE = re.compile(r"[\s:=+|-]*")
_MARKDOWN_LINE = re.compile(r"\s*(#{1,6} |[-*+•] |\d+[.)] |\[|\*\*|```)")
# Prose has a space after a comma or semicolon, except in a number.
_SEPARATED = re.compile(r"[,;](?!\s|$|\d{3}\b)|\S\t|\|")


@dataclass(frozen=True)
class Header:
    place: int
    separator: str
    cells: list[str]

    @property
    def is_download(self) -> bool:
        return {"record", "details"} <= set(map(plain, self.cells))


def find_header(text: str, names: Names, *, is_rules: bool) -> Header | None:
    """The row and separator that name the most columns. None if the text is not a table."""
    opening, found = text[:OPENING], []
    for separator in ",;\t|":
        rows = csv.reader(
            io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True
        )
        found.append((header_among(rows, names), separator))
    (named, place, cells), separator = max(found, key=lambda each: _rank(each[0]))
    lines = [line for line in opening.splitlines() if line.strip()]
    marked = sum(bool(_MARKDOWN_LINE.match(line)) for line in lines)
    if named > 1 and separator != "|":
        return Header(place, separator, cells)
    if is_rules and marked:
        return None
    # One name may be a heading, and a table between bars may be a small part of a document.
    if named and len(cells) > 1 and sum(separator in line for line in lines) > 2 * marked:
        return Header(place, separator, cells)
    if named and len(cells) == 1 and cells[0].strip().isidentifier() and not marked:
        return Header(place, separator, cells)
    if _looks_like_a_table(
        [line for line in lines if not _MARKDOWN_LINE.match(line)], marked, names
    ):
        raise no_header()
    return None


def header_among(rows: Iterable[list[str]], names: Names) -> tuple[int, int, list[str]]:
    """How many of our columns the likeliest header names, its place, and its cells."""
    opening = enumerate(islice(rows, HEADER_SEARCH))
    found = [(_named(cells, names), place, cells) for place, cells in opening]
    return max(found, key=_rank, default=(0, 0, []))


def no_header() -> BadFile:
    return BadFile(
        _(
            "No header row was found. The facts must be in a column named “text”, "
            "or you must say which column they are in."
        )
    )


def read(text: str, header: Header, names: Names) -> Iterator[Record]:
    return under_header(islice(_rows(text, header, names), header.place, None), names)


def under_header(rows: Iterable[Row], names: Names) -> Iterator[Record]:
    """The first row is a header, and so is a later one where two files were joined."""
    header: list[str] = []
    for number, cells in rows:
        if cells is None:
            yield Record(number, None)
        elif not header or _is_another_header(cells, header, names):
            header = [cell.strip() for cell in cells]
            _require_distinct(header, names)
        elif not _RULE_LINE.fullmatch("".join(cells)):
            yield Record(number, _by_name(header, cells))


def _rank(found: tuple[int, int, list[str]]) -> tuple[int, bool, int, int]:
    """A title, “Memory”, names one column as well, but stands alone."""
    named, place, cells = found
    return named, sum(bool(cell.strip()) for cell in cells) > 1, -place, len(cells)


def _named(cells: list[str], names: Names) -> int:
    fields = {names.field(cell) for cell in cells if len(cell) < 100} - {None}
    return len(fields) if "text" in fields else 0


def _looks_like_a_table(lines: list[str], marked: int, names: Names) -> bool:
    if sum(bool(_SEPARATED.search(line)) for line in lines) > len(lines) / 2 + marked:
        return True
    first = re.split("[,;]", lines[0]) if lines else []
    are_names = all(0 < len(cell.split()) <= 2 and "." not in cell for cell in first)
    is_even = len({len(re.split("[,;]", line)) for line in lines}) == 1 < len(lines)
    return len(first) > 1 and are_names and (is_even or any(map(names.field, first)))


def _rows(text: str, header: Header, names: Names) -> Iterator[Row]:
    separator, line, number = header.separator, "", 0

    def lines() -> Iterator[str]:
        nonlocal line
        for line in io.StringIO(text, newline=""):  # noqa: UP028
            yield line

    is_markdown = separator == "|" and not header.cells[0].strip()
    rows = csv.reader(
        lines(),
        delimiter=separator,
        # A space at the start of a cell is padding, except in a download as we wrote it: a turn's.
        skipinitialspace=separator.join(bundle.CSV_COLUMNS) not in text[:1000],
        quoting=csv.QUOTE_NONE if is_markdown else csv.QUOTE_MINIMAL,
        strict=True,
    )
    at, is_padded = list(map(names.field, header.cells)).index("text"), True
    try:
        for number, cells in enumerate(rows, 1):
            if number == header.place + 1:
                is_padded = f"{separator} " in line
            is_cut = not is_padded and _runs_on(cells[at : at + 2], separator, line)
            yield number, None if is_cut else cells
    except csv.Error:
        message = _("Row %(row)d has a stray or unclosed quotation mark, or a huge cell.")
        raise BadFile(message, row=number + 1) from None


def _runs_on(pair: list[str], separator: str, line: str) -> bool:
    """Whether a fact's own comma has put the rest of its sentence in the next cell."""
    if len(pair) < 2 or not pair[1].strip() or pair[0].endswith((".", "!", "?", " ")):
        return False
    return f"{pair[0]}{separator} {pair[1]}" in line


def _is_another_header(cells: list[str], header: list[str], names: Names) -> bool:
    named = _named(cells, names)
    return named > 1 or (named == 1 and list(map(plain, cells)) == list(map(plain, header)))


def _require_distinct(header: list[str], names: Names) -> None:
    known = [plain(cell) for cell in header if names.field(cell)]
    for cell in header:
        if known.count(plain(cell)) > 1:
            raise BadFile(_("Two columns are both “%(name)s”. Remove one."), name=cell)


def _by_name(header: list[str], cells: list[str]) -> dict[str, str] | None:
    """None if a separator too many or too few has shifted the cells."""
    width = max(place for place, name in enumerate(header, 1) if name)
    if not width <= len(cells) <= len(header) or "".join(cells[width:]).strip():
        return None
    return {name: _rearmed(cell) for name, cell in zip(header, cells, strict=False) if name}


def _rearmed(cell: str) -> str:
    return cell[1:].replace("\\|", "|") if _DISARMED.match(cell) else cell
