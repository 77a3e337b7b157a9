"""What each SQL statement reads, counted by the database, in a store that is full of bystanders."""

from collections import Counter
from contextlib import contextmanager
from copy import copy
from itertools import count
from uuid import UUID, uuid4

from django.apps import apps
from django.db import connection

STEPS_PER_ROW = 3  # The fewest that SQLite takes to pass over a row.
_ROWS_READ = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE oid > 16383"
_UNIQUE = {"digest", "key", "person_key", "external_id"}


@contextmanager
def multiplied(times):
    """Whatever rows the block adds are copied this many times, each copy under ids of its own."""
    tables = [model._default_manager for model in apps.get_models()]
    before = [set(table.values_list("pk", flat=True)) for table in tables]
    yield
    added = [list(table.exclude(pk__in=old)) for table, old in zip(tables, before, strict=True)]
    numbers = count(10**6)
    keys = {_key(type(row), row.pk) for rows in added for row in rows}
    copies = [
        {key: uuid4() if isinstance(key, UUID) else next(numbers) for key in keys}
        for _ in range(times)
    ]
    for table, rows in zip(tables, added, strict=True):
        table.bulk_create(_copy(row, renamed, numbers) for renamed in copies for row in rows)
    prefer_indexes()


def prefer_indexes():
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED")
            cursor.execute("ANALYZE")
            # Tables this small are cheap to read whole, which would hide whether an index serves.
            for setting in ("enable_seqscan", "enable_mergejoin", "enable_hashjoin", "jit"):
                cursor.execute(f"SET LOCAL {setting} = off")


def _key(model, value):
    return value if isinstance(value, UUID) else (model, value)


def _copy(row, renamed, numbers):
    row = copy(row)
    for field in row._meta.concrete_fields:
        value = getattr(row, field.attname)
        if field.primary_key or field.is_relation or isinstance(value, UUID):
            value = renamed.get(_key(field.related_model or field.model, value), value)
        elif field.name in _UNIQUE and value and isinstance(value, str):
            value = uuid4().hex
        elif field.name == "sequence":
            value = next(numbers)
        setattr(row, field.attname, value)
    return row


@contextmanager
def rows_read():
    """A count for each statement, under its number and SQL."""
    reads, raw, statements = Counter(), connection.connection, []

    def step():
        reads[len(statements), statements[-1]] += 1

    def watch(execute, sql, *rest):
        statements.append(sql)
        if connection.vendor == "sqlite":
            raw.set_progress_handler(step, STEPS_PER_ROW)
            return execute(sql, *rest)
        [before] = raw.execute(_ROWS_READ).fetchone()
        result = execute(sql, *rest)
        reads[len(statements), sql] = raw.execute(_ROWS_READ).fetchone()[0] - before
        return result

    try:
        with connection.execute_wrapper(watch):
            yield reads
    finally:
        if connection.vendor == "sqlite":
            raw.set_progress_handler(None, 0)
