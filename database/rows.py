"""Saving the rows that every request writes, by SQL that is built once. No signal is sent."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

Fields = tuple["Field[Any, Any]", ...]


def insert(row: Model) -> None:
    connection: Any = connections[DEFAULT_DB_ALIAS]
    sql, fields = _insert(type(row))
    values = _values(row, fields, connection)
    with connection.preparing_cursor() as cursor:
        if not row._meta.auto_field:
            cursor.execute(sql, values)
        elif connection.features.can_return_columns_from_insert:
            [row.pk] = cursor.execute(f'{sql} RETURNING "{row._meta.pk.column}"', values).fetchone()
        else:  # SQLite before 3.35.
            row.pk = cursor.execute(sql, values).lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def insert_unflushed(row: Model) -> None:
    """Add a row that has its key. Outside a transaction, this does not wait for the disk.

    The row outlives a crash of this process, and is on disk by the next ordinary commit.
    """
    connection: Any = connections[DEFAULT_DB_ALIAS]
    if connection.in_atomic_block:
        insert(row)
    else:
        sql, fields = _insert(type(row))
        connection.write_unflushed(sql, _values(row, fields, connection))


def update(row: Model) -> None:
    connection: Any = connections[DEFAULT_DB_ALIAS]
    sql, fields = _update(type(row))
    with connection.preparing_cursor() as cursor:
        cursor.execute(sql, _values(row, fields, connection))


@cache
def _insert(model: type[Model]) -> tuple[str, Fields]:
    meta = model._meta
    fields = tuple(field for field in meta.concrete_fields if field is not meta.auto_field)
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ({marks})', fields


@cache
def _update(model: type[Model]) -> tuple[str, Fields]:
    meta = model._meta
    fields = tuple(field for field in meta.concrete_fields if field is not meta.pk)
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    sql = f'UPDATE "{meta.db_table}" SET {changes} WHERE "{meta.pk.column}" = %s'
    return sql, (*fields, meta.pk)


def _values(row: Model, fields: Iterable["Field[Any, Any]"], connection: Any) -> list[Any]:
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
