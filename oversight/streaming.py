"""Writing a large download piece by piece, in memory that does not grow with its rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from audit.models import as_json
from database.batches import batches

CHUNK = 64 * 1024

Row = dict[str, Any]


@dataclass(frozen=True)
class Rows:
    """A list of JSON objects that is read from the database as it is iterated."""

    found: QuerySet[Any]
    describe: Callable[[list[Any]], Iterable[Row]] = list  # Given one batch at a time.
    order: Sequence[str] = ("created_at",)

    def __iter__(self) -> Iterator[Row]:
        for batch in batches(self.found, *self.order):
            yield from map(as_json, self.describe(batch))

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
