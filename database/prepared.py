"""Querysets that are turned into SQL once, and then run with other values.

Building a queryset with a few subqueries costs several times more than running it, and more than
encoding a sentence. The few that every agent turn needs go through here, so that the rules of
access stay in the ORM, written once.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import count
from typing import Any, Generic, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Model, QuerySet, UUIDField
from django.db.models.query import get_related_populators
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from database import stand_ins

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_FIELDS: dict[type, Any] = {UUID: UUIDField(), datetime: DateTimeField()}


class prepared(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its positional arguments alone.

    They may be None, strings, UUIDs, datetimes, model instances or tuples of these. The function
    is called with stand-ins, once for each shape of the arguments. It may test whether one is
    None or empty, and otherwise only pass it to the ORM: anything else raises TypeError.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self.build = build

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        rows = self.raw(*args, **kwargs)
        return [rows.finish(row) for row in rows]

    def raw(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "RawRows":
        """The driver's own rows, for a caller that needs few of them in full."""
        if kwargs:
            raise TypeError(f"{self.build.__name__} takes its arguments by position.")
        return statement_for(self.build, stand_ins.shape_of(args)).run(args)


class RawRows(list[tuple[Any, ...]]):
    finish: Callable[[Sequence[Any]], Any]


class Statement:
    def __init__(self, build: Callable[..., QuerySet[Any, Any]], shape: tuple[Any, ...]) -> None:
        self.compiler, self.sql, self.positions = _compile(build, shape, count(1))
        # Anything else that varies, such as a call to the clock, would be frozen here for good.
        if self.sql != _compile(build, shape, count(10_000))[1]:
            raise TypeError(f"{build.__name__} uses a value that is not one of its arguments.")
        columns = [column for column, *_ in self.compiler.select]
        self.converters = self.compiler.get_converters(columns)
        self.is_of_models = not self.compiler.query.values_select
        if self.is_of_models:
            model = self.compiler.klass_info
            self.own_columns = model["select_fields"]
            self.own_names = [columns[at].target.attname for at in self.own_columns]
            self.related = get_related_populators(  # type: ignore[call-arg]
                model, self.compiler.select, DEFAULT_DB_ALIAS
            )

    def run(self, arguments: Sequence[Any]) -> RawRows:
        connection: Any = connections[DEFAULT_DB_ALIAS]
        values = list(_values(arguments, connection))
        is_postgresql = connection.vendor == "postgresql"
        with connection.binary_cursor() if is_postgresql else connection.cursor() as cursor:
            cursor.execute(self.sql, [values[at] for at in self.positions])
            rows = RawRows(cursor.fetchall())
        rows.finish = self.finish
        return rows

    def finish(self, raw: Sequence[Any]) -> Any:
        [row] = self.compiler.apply_converters([raw], self.converters)
        if not self.is_of_models:
            return tuple(row)
        own = [row[at] for at in self.own_columns]
        instance = self.compiler.query.model.from_db(DEFAULT_DB_ALIAS, self.own_names, own)
        for related in self.related:
            related.populate(row, instance)
        for name, at in self.compiler.annotation_col_map.items():
            setattr(instance, name, row[at])
        return instance


statement_for = lru_cache(maxsize=512)(Statement)


@receiver(post_migrate)
def forget_statements(**signal: object) -> None:
    """A statement can hold a content type's id, which a migration or a flush may change."""
    statement_for.cache_clear()


def _compile(
    build: Callable[..., QuerySet[Any, Any]], shape: tuple[Any, ...], numbers: Iterator[int]
) -> tuple[Any, str, list[int]]:
    """The SQL, and the argument that each parameter takes.

    The query's own constants are written into it, so that one plan serves every call.
    """
    arguments = stand_ins.make(shape, numbers)
    compiler = build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    positions = {value: at for at, value in enumerate(_values(arguments, compiler.connection))}
    quote = compiler.connection.schema_editor().quote_value
    filling = ("%s" if p in positions else quote(p).replace("%", "%%") for p in parameters)
    sql = sql.replace("%%", "%%%%") % tuple(filling)
    return compiler, sql, [positions[p] for p in parameters if p in positions]


def _values(arguments: Sequence[Any], connection: Any) -> Iterator[Any]:
    """The arguments, flattened, as the database driver takes them."""
    for value in arguments:
        if isinstance(value, tuple):
            yield from _values(value, connection)
        elif value:
            value = value.pk if isinstance(value, Model) else value
            field = next((f for kind, f in _FIELDS.items() if isinstance(value, kind)), None)
            yield field.get_db_prep_value(value, connection) if field else value
