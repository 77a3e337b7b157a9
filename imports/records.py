"""What reading a file gives, and the limits on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from imports.fields import Fields
from imports.outcomes import RowOutcome
from oversight.models.imports import ImportFormat, RowKind

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_ROWS = 20_000

T = TypeVar("T")


class BadFile(Invalid):
    """Its message names a place in the file, and never quotes a row."""

    def __init__(self, message: str, **values: Any) -> None:
        super().__init__("file", message % values)


@dataclass(frozen=True, slots=True)
class Record:
    number: int  # A spreadsheet's row, a text's line, or the position among a JSON file's rows.
    fields: Fields | None  # None if it has not the shape of a row.
    kind: RowKind = RowKind.FACT
    obstacle: RowOutcome | None = None  # Why it goes no further, if the file itself shows that.
    columns: Mapping[str, str] = field(default_factory=dict)  # The file's name for each field.
    heading: str = ""  # What its text begins with, from the headings that it stood under.


@dataclass(frozen=True)
class Contents:
    format: ImportFormat
    records: list[Record]
    columns: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    # Ignored columns that could say whose a row is, with a few of their values.
    possible_owners: Mapping[str, set[str]] = field(default_factory=dict)


def within_limit(rows: Iterable[T]) -> list[T]:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise BadFile(_("The file has more than %(most)d rows. Split it."), most=MAX_ROWS)
    return found
