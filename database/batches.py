"""Reading any number of rows in memory that does not grow with them.

Use this in place of `QuerySet.iterator`. On PostgreSQL that fetches its whole result, because
server-side cursors are off for a pooler's sake. On SQLite its open cursor holds up compaction.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

WINDOW = 2000  # Ids that are sorted at once, so that the database sorts seldom.
BATCH = 100  # Rows that are held at once.


def each_row(found: QuerySet[Any, Any], *order: str) -> Iterator[Any]:
    return chain.from_iterable(batches(found, *order))


def batches(found: QuerySet[Any, Any], *order: str) -> Iterator[list[Any]]:
    """Ascending by these columns, which must not be null, and then by primary key."""
    order, after = (*order, "pk"), Q()
    ordered = found.order_by(*order)
    by_id = _by_id(ordered)
    while keys := list(ordered.filter(after).values_list(*order)[:WINDOW]):
        ids = (key[-1] for key in keys)
        while batch := list(islice(ids, BATCH)):
            yield list(by_id.filter(pk__in=batch))
        if len(keys) < WINDOW:
            return
        after = _after(order, keys[-1])


def _by_id(found: QuerySet[Any, Any]) -> QuerySet[Any, Any]:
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
