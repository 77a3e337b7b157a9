"""Querysets that are turned into SQL once, and then run with other values.

Building a queryset with a few subqueries costs several times more than running it, and more than
encoding a sentence. The few that every agent turn needs go through here, so that the rules of
access stay in the ORM, written once.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import count
from typing import Any, Generic, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Model, QuerySet, UUIDField
from django.db.models.query import get_related_populators
from django.db.models.signals import post_migrate
from django.dispatch import receiver

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_FIELDS: dict[type, Any] = {UUID: UUIDField(), datetime: DateTimeField()}


class prepared(Generic[Arguments, Row]):
    """Decorates a function that builds a queryset from its positional arguments alone.

    They may be None, strings, UUIDs, datetimes, model instances (of which only the key may be
    used) or tuples of these. The function is called with stand-ins, once for each shape of them.
    """

    def __init__(self, build: Callable[Arguments, QuerySet[Any, Row]]) -> None:
        self.build = build

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> list[Row]:
        rows = self.raw(*args, **kwargs)
        return [rows.finish(row) for row in rows]

    def raw(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "RawRows":
        """The driver's own rows, for a caller that needs few of them in full."""
        return statement_for(self.build, _shape(args)).run(args)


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
        with connection.preparing_cursor() as cursor:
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
    stand_ins = _stand_in(shape, numbers)
    compiler = build(*stand_ins).query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    positions = {value: at for at, value in enumerate(_values(stand_ins, compiler.connection))}
    quote = compiler.connection.schema_editor().quote_value
    filling = ("%s" if p in positions else quote(p).replace("%", "%%") for p in parameters)
    sql = sql.replace("%%", "%%%%") % tuple(filling)
    return compiler, sql, [positions[p] for p in parameters if p in positions]


def _shape(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_shape, value))
    if value is None or isinstance(value, Model):
        return value and type(value)
    return next(kind for kind in (str, UUID, datetime) if isinstance(value, kind))


def _stand_in(shape: Any, numbers: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return tuple(_stand_in(item, numbers) for item in shape)
    if shape is None:
        return None
    if shape is datetime:
        return datetime(2000, 1, 1, tzinfo=UTC) + timedelta(seconds=next(numbers))
    key = UUID(int=next(numbers))
    if shape is UUID or shape is str:
        return key if shape is UUID else f"stand-in {key}"
    return shape.from_db(DEFAULT_DB_ALIAS, [shape._meta.pk.attname], [key])


def _values(arguments: Sequence[Any], connection: Any) -> Iterator[Any]:
    """The arguments, flattened, as the database driver takes them."""
    for value in arguments:
        if isinstance(value, tuple):
            yield from _values(value, connection)
        elif value is not None:
            value = value.pk if isinstance(value, Model) else value
            field = _FIELDS.get(datetime if isinstance(value, datetime) else type(value))
            yield field.get_db_prep_value(value, connection) if field else value
