"""An Excel workbook, read as the table that its one sheet of facts shows."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from imports.columns import Names
from imports.readers import tables
from imports.records import BadFile, Record, within_limit

MOST_COLUMNS = 200
LAST_ROW = 2**20  # Excel's.


def read(data: bytes, names: Names) -> list[Record]:
    import openpyxl  # It takes a third of a second, and few processes ever need it.

    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and features that it drops.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            with closing(book):
                return _read_book(book, names)
    except BadFile:
        raise
    except Exception:  # noqa: BLE001  A damaged workbook makes openpyxl raise almost anything.
        raise BadFile(_("The workbook is damaged. Save it again, or as CSV UTF-8.")) from None


def _read_book(book: Any, names: Names) -> list[Record]:
    found = []
    for position, sheet in enumerate(book.worksheets, 1):
        sheet.reset_dimensions()  # Some programs write them wrongly, which would hide rows.
        named, place, header = tables.header_among(_cells(sheet), names)
        if named and sheet.sheet_state == "visible":
            found.append((position, sheet, place, len(header)))
    if not found:
        raise tables.no_header()
    if len(found) > 1:
        message = _("Sheets %(one)d and %(other)d both hold facts. Import one at a time.")
        raise BadFile(message, one=found[0][0], other=found[1][0])
    [(_position, sheet, place, width)] = found
    # A workbook leaves out the empty cells at the end of a row.
    rows = (
        (number, cells + [""] * (width - len(cells)))
        for number, cells in islice(enumerate(_cells(sheet), 1), place, None)
        if cells
    )
    return within_limit(tables.under_header(rows, names))


def _cells(sheet: Any) -> Iterator[list[str]]:
    for row in islice(sheet.iter_rows(), LAST_ROW):
        cells = [_as_shown(cell) for cell in row[:MOST_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _as_shown(cell: Any) -> str:
    value = cell.value
    if type(value) not in (int, float):
        return "" if value is None else str(value)
    if abs(value) >= 10**15:  # Excel keeps fifteen digits, so a longer id has lost its end.
        return f"{value:E}"
    digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
    return str(int(value)).zfill(digits) if value == int(value) else str(value)
