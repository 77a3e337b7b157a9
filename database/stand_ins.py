"""The values that a prepared queryset is built with, in place of its real arguments.

Whatever the builder worked out from one would be frozen into the SQL for every later call. So a
stand-in raises TypeError when it is looked into, and no two of them have any part in common.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NoReturn
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model

_STEP = timedelta(days=32, hours=1, minutes=1, seconds=1, microseconds=1)


def shape_of(value: Any) -> Any:
    """All that a builder may know of an argument: its type, and whether it is None or empty."""
    if isinstance(value, tuple):
        return tuple(map(shape_of, value))
    if value is None or value == "":
        return value
    if isinstance(value, Model):
        return type(value)
    for kind in (str, UUID, datetime):
        if isinstance(value, kind):
            return kind
    raise TypeError(f"A prepared queryset cannot take an argument of type {type(value).__name__}.")


def make(shape: Any, numbers: Iterator[int]) -> Any:
    if isinstance(shape, tuple):
        return tuple(make(item, numbers) for item in shape)
    if not shape:
        return shape
    if shape is datetime:
        return _Time(2000, 1, 1, tzinfo=UTC) + next(numbers) * _STEP
    key = UUID(int=next(numbers))
    if shape is UUID:
        return key
    if shape is str:
        return _Text(f"stand-in {key}")
    instance = shape.from_db(DEFAULT_DB_ALIAS, [shape._meta.pk.attname], [key])
    instance.refresh_from_db = _refuse  # Reading any field but the key calls this.
    return instance


def _refuse(*args: object, **kwargs: object) -> NoReturn:
    raise TypeError(
        "A prepared queryset is built once, with stand-ins, so it may only pass an argument on to "
        "the ORM. Work this out in the caller, and make it an argument."
    )


class _Time(datetime):
    __lt__ = __le__ = __gt__ = __ge__ = _refuse


class _Text(str):
    __lt__ = __le__ = __gt__ = __ge__ = __len__ = __contains__ = __getitem__ = _refuse
    __hash__ = str.__hash__

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        # The ORM compares a value with "", and with the query's other values.
        if isinstance(other, str) and other and not isinstance(other, _Text):
            _refuse()
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __getattribute__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(str, name):
            _refuse()
        return super().__getattribute__(name)
