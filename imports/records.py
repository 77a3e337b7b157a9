from dataclasses import dataclass

from imports.fields import Fields
from oversight.models.imports import RowKind


@dataclass(frozen=True)
class Record:
    number: int  # A spreadsheet's row number, or the position among a JSON file's rows.
    fields: Fields | None  # None if it has not the shape of a row.
    kind: RowKind = RowKind.FACT
