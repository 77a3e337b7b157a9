"""What a file's columns mean: other products' names for our fields, and their marks on a row."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _

from accounts.errors import Invalid
from imports import dates
from imports.dates import DateOrder, UnclearDate
from imports.fields import FLAGS, Fields, Moment
from imports.kinds.plain_facts import FactForm
from imports.outcomes import RowOutcome
from imports.records import Contents, Record
from oversight.models.imports import ImportFormat, RowResult
from sentences.secrets import contains_secret

FIELDS = tuple(FactForm.base_fields)
MOST_NAMED = 20

_DATES = [name for name, field in FactForm.base_fields.items() if isinstance(field, Moment)]
# Where a row has several, the earliest here wins.
_SYNONYMS = {
    "text": ("memory", "fact", "content"),
    "user": ("user_id", "person"),
    "agent": ("agent_id",),
    "scope": ("shared_with",),
    "said_at": ("updated_at", "valid_at", "created_at", "date", "timestamp"),
    "expires_at": ("expiration_date", "expires", "expiry", "invalid_at", "valid_until", "valid_to"),
    "retired_at": ("expired_at", "deleted_at", "archived_at"),
}

_ENDED = {"delete", "deleted", "archived", "paused", "retired", "expired", "inactive", "removed"}
_NOT_A_PERSON = {"assistant", "ai", "agent", "bot", "model", "system", "tool"}
_YES, _NO = ({word for word in FLAGS if FLAGS[word] is value} for value in (True, False))
# By column: the values that rule a row out, and the code for that.
_MARKS = {
    **dict.fromkeys(("event", "state", "status"), (_ENDED, "marked_removed")),
    **dict.fromkeys(("deleted", "isdeleted", "archived", "isarchived"), (_YES, "marked_removed")),
    **dict.fromkeys(("active", "isactive", "enabled"), (_NO, "marked_removed")),
    **dict.fromkeys(("role", "attributedto", "speaker"), (_NOT_A_PERSON, "not_the_persons")),
}
# Columns that exports often have, and that never say whose a row is.
_NEVER_OWNERS = re.compile(
    r"(memory|run|app)?id|(\w+node)?uuid|hash|score|categor(y|ies)|tags?|notes?|comments?|source"
    r"|app(name)?|event|state|status|role|attributedto|immutable|referencetime|(is)?(active|deleted)"
)
# What databases and data frames write for an empty cell.
_NULLS = {"", "NULL", "null", "None", "NaN", "NaT", "N/A", "n/a", "NA", "\\N", "-"}
# A spreadsheet's error, or a long id that it has rounded.
_DAMAGED = re.compile(r"#(N/A|[A-Z/0]+[!?])|\d[.,]\d+E\+\d+")
_SHOWABLE = re.compile(r"[\w #()/.-]{1,40}")


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    """“User ID”, user_id and userId are one name."""
    return re.sub(r"[\W_]", "", name).lower()


class Names:
    """Which of our fields each column is. `chosen` gives the column for a field, as a user says."""

    def __init__(self, chosen: Mapping[str, str] | None = None) -> None:
        self.chosen = chosen or {}
        taken = set(map(plain, self.chosen.values()))
        self.of = {
            field: [
                name for name in map(plain, (field, *_SYNONYMS.get(field, ()))) if name not in taken
            ]
            for field in FIELDS
        } | {field: [plain(column)] for field, column in self.chosen.items()}
        self._fields = {name: field for field, names in self.of.items() for name in names}

    def field(self, column: str) -> str | None:
        return self._fields.get(plain(column))


def parse_choices(pairs: list[str]) -> dict[str, str]:
    """From pairs such as `user=customer`."""
    chosen = {}
    for pair in pairs:
        field, _sign, column = map(str.strip, pair.partition("="))
        if field not in FIELDS or not plain(column):
            message = _("Give one of our columns and then the file's, such as user=customer.")
            raise Invalid("columns", message)
        chosen[field] = column
    return chosen


def translate(
    kind: ImportFormat, rows: list[Record], names: Names, order: DateOrder | None
) -> Contents:
    """Put the rows under our names, in place, and say which columns were read."""
    seen = dict.fromkeys(name for row in rows for name in row.fields or ())
    for column in names.chosen.values():
        if plain(column) not in map(plain, seen):
            raise Invalid("columns", _("The file has no column “%(name)s”.") % {"name": column})
    orders = {
        column: {order} if order else dates.orders_shown(_values(rows, column))
        for column in seen
        if names.field(column) in _DATES
    }
    filled: dict[str, None] = {}
    read: set[str] = set()
    owners: dict[str, set[str]] = defaultdict(set)
    layouts: dict[tuple[str, ...], Mapping[str, str]] = {}  # Rows share these, to save memory.
    for place, row in enumerate(rows):
        if row.fields is None:
            continue
        given = {name: value for name, value in row.fields.items() if not _is_blank(value)}
        columns = layouts.get(tuple(given)) or layouts.setdefault(
            tuple(given), _layout(given, names)
        )
        filled |= dict.fromkeys(given)
        read.update(columns.values())
        if "user" not in columns:
            for column, value in _possible_owners(given, names):
                if len(owners[column]) < 2:
                    owners[column].add(value)
        rows[place] = _translated(replace(row, columns=columns), given, names, orders)
    read |= {*orders, *(name for name in filled if plain(name) in _MARKS)}
    return Contents(
        kind,
        rows,
        columns=[name for name in filled if name in read],
        ignored_columns=[_shown(name) for name in filled if name not in read][:MOST_NAMED],
        possible_owners={_shown(name): owners[name] for name in list(owners)[:MOST_NAMED]},
    )


def _values(rows: list[Record], column: str) -> Iterator[object]:
    return (row.fields.get(column) for row in rows if row.fields)


def _layout(given: Fields, names: Names) -> dict[str, str]:
    spelt = {plain(column): column for column in given}
    return {
        field: spelt[name]
        for field in FIELDS
        for name in reversed(names.of[field])
        if name in spelt
    }


def _translated(
    row: Record, given: Fields, names: Names, orders: Mapping[str, set[DateOrder]]
) -> Record:
    fields = {field: given[column] for field, column in row.columns.items()}
    obstacles = [row.obstacle, *_marks(given, names)]
    for field, column in row.columns.items():
        if isinstance(fields[field], str) and _DAMAGED.fullmatch(fields[field].strip()):
            obstacles.append(RowOutcome.because(RowResult.INVALID, "damaged_cell", column))
    if "text" in fields and not any(map(str.isalpha, str(fields["text"]))):  # A total, perhaps.
        obstacles.append(RowOutcome.because(RowResult.INVALID, "bad_value", row.columns["text"]))
    for field in _DATES:
        moments = []
        columns = [row.columns[field]] if fields.pop(field, None) is not None else []
        if field == "expires_at":  # Of several ends, the first to come counts.
            columns = [column for column in given if names.field(column) == field]
        for column in columns:
            shown = orders[column]
            try:
                moments.append(dates.read(given[column], min(shown) if len(shown) == 1 else None))
            except UnclearDate:
                code = "mixed_dates" if shown else "unclear_date"
                obstacles.append(RowOutcome.because(RowResult.INVALID, code, column))
            except ValueError:
                obstacles.append(RowOutcome.because(RowResult.INVALID, "bad_value", column))
        if moments:
            fields[field] = min(moments).isoformat()
    return replace(row, fields=fields, obstacle=next(filter(None, obstacles), None))


def _marks(given: Fields, names: Names) -> Iterator[RowOutcome]:
    for column, value in given.items():
        if plain(column) in _MARKS and not names.field(column):
            words, code = _MARKS[plain(column)]
            if str(value).strip().lower() in words:
                yield RowOutcome.because(RowResult.SKIPPED, code, column)


def _possible_owners(given: Fields, names: Names) -> Iterator[tuple[str, str]]:
    for column, value in given.items():
        is_like_a_name = type(value) in (str, int) and len(str(value).split()) <= 5
        if is_like_a_name and not (names.field(column) or _NEVER_OWNERS.fullmatch(plain(column))):
            yield column, str(value).strip()


def _is_blank(value: Any) -> bool:
    return value in (None, [], {}) or (isinstance(value, str) and value.strip() in _NULLS)


def _shown(column: str) -> str:
    """A JSON key can be anything, so only what looks like a column's name is kept."""
    return column if _SHOWABLE.fullmatch(column) and not contains_secret(column) else "…"
