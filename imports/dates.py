"""Dates as people and other programs write them. Nothing is guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser
from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

_EPOCH = re.compile(r"(\d{9,10})(\d{3}|\.\d+)?")
_YEAR_LAST = re.compile(r"(\d\d?)([/. -]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)\b")
_YEAR_FIRST = re.compile(r"\d{4}[/.-](\d\d?)[/.-]")
# dateutil reads “GMT+2” as two hours west, and JavaScript adds the zone's name in brackets.
_ZONE_NAME = re.compile(r"(?:GMT|UTC)(?=[+-]\d)| \([A-Za-z ]+\)$|\[[\w/]+\]$")
_UNLIKE_DAYS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
_LONGEST = 80


class DateOrder(TextChoices):
    DAY_FIRST = "day-first", _("Day first: 25/03/2031")
    MONTH_FIRST = "month-first", _("Month first: 3/25/2031")


class UnclearDate(ValueError):
    """Its day could be its month."""


def orders_shown(column: Iterable[object]) -> set[DateOrder]:
    """The orders that a column's dates prove, by a number over twelve."""
    shown = set()
    for value in column:
        if match := _YEAR_LAST.match(str(value).strip()):
            first, second = int(match[1]), int(match[3])
            if (first > 12) != (second > 12):
                shown.add(DateOrder.DAY_FIRST if first > 12 else DateOrder.MONTH_FIRST)
    return shown


def read(value: object, order: DateOrder | None = None) -> datetime:
    """A time with no offset is UTC. Raises ValueError unless it has a day, month and year."""
    text = str(value).strip()
    if epoch := _EPOCH.fullmatch(text):  # In seconds or milliseconds.
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    try:
        moment = _parse(_ZONE_NAME.sub("", text), order)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except ArithmeticError:
        raise ValueError("Out of range.") from None


def _parse(text: str, order: DateOrder | None) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > _LONGEST or text.replace(".", "", 1).isdecimal():
        raise ValueError("Not a date.")
    month, is_day_first = None, False
    if numbers := _YEAR_LAST.match(text):
        first, second = int(numbers[1]), int(numbers[3])
        if order is None and first != second and numbers[2] != ".":  # Dots mean day first.
            raise UnclearDate
        is_day_first = order != DateOrder.MONTH_FIRST
        month = second if is_day_first else first
    elif numbers := _YEAR_FIRST.match(text):
        month = int(numbers[1])
    # dateutil fills a missing part from its default, and swaps a month over twelve with the day.
    one, other = (
        parser.parse(text, default=default, dayfirst=is_day_first, tzinfos=_zone)
        for default in _UNLIKE_DAYS
    )
    if one != other or month not in (None, one.month):
        raise ValueError("Not a whole date.")
    return one


def _zone(name: str | None, offset: int | None) -> timezone:
    if name and offset is None:
        raise ValueError("An abbreviation such as CST stands for several zones.")
    return timezone(timedelta(seconds=offset or 0))
