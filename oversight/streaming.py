"""Writing a large download piece by piece, in memory that does not grow with its rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from audit.models import as_json

WINDOW = 2000  # Ids that are sorted at once, so that the database sorts seldom.
BATCH = 100  # Rows that are held at once.
CHUNK = 64 * 1024

Row = dict[str, Any]


@dataclass(frozen=True)
class Rows:
    """A list of JSON objects that is read from the database as it is iterated.

    Unlike `QuerySet.iterator`, it keeps no cursor open while a slow reader takes its time.
    """

    found: QuerySet[Any]
    describe: Callable[[list[Any]], Iterable[Row]] = list  # Given one batch at a time.
    order: Sequence[str] = ("created_at",)

    def __iter__(self) -> Iterator[Row]:
        order, after = (*self.order, "pk"), Q()
        ordered = self.found.order_by(*order)
        by_id = _by_id(ordered)
        while keys := list(ordered.filter(after).values_list(*order)[:WINDOW]):
            ids = (key[-1] for key in keys)
            while batch := list(islice(ids, BATCH)):
                yield from map(as_json, self.describe(list(by_id.filter(pk__in=batch))))
            if len(keys) < WINDOW:
                return
            after = _after(order, keys[-1])

    def count(self) -> int:
        return self.found.count()


def json_chunks(value: Any) -> Iterator[bytes]:
    """Indented JSON, in which any value of an object may be `Rows`."""
    return chunks(_json(value, "\n"))


def chunks(pieces: Iterable[str]) -> Iterator[bytes]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece.encode()
        if len(chunk) >= CHUNK:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def _json(value: Any, newline: str) -> Iterator[str]:
    members: Iterable[tuple[str, Any]]
    if isinstance(value, Rows):
        brackets, members = "[]", (("", row) for row in value)
    elif isinstance(value, dict) and any(isinstance(each, Rows) for each in value.values()):
        brackets, members = "{}", ((f"{json.dumps(name)}: ", each) for name, each in value.items())
    else:
        yield json.dumps(value, indent=2, ensure_ascii=False).replace("\n", newline)
        return
    yield brackets[0]
    comma = ""
    for label, member in members:
        yield f"{comma}{newline}  {label}"
        yield from _json(member, f"{newline}  ")
        comma = ","
    yield (newline if comma else "") + brackets[1]


def _by_id(found: QuerySet[Any]) -> QuerySet[Any]:
    """The same rows, with their filters moved into a subquery so that only the id's index serves.

    SQLite takes an index on a person to be narrower than a hundred ids, and would read all of
    their rows for every batch.
    """
    unfiltered = found.all()
    unfiltered.query.clear_where()
    return unfiltered.filter(Exists(found.filter(pk=OuterRef("pk"))))


def _after(order: Sequence[str], key: Sequence[Any]) -> Q:
    later = Q(**{f"{order[0]}__gt": key[0]})
    return later | (Q(**{order[0]: key[0]}) & _after(order[1:], key[1:])) if order[1:] else later
