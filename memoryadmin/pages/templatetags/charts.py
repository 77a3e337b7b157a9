"""Charts, drawn on the server as SVG."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import template

register = template.Library()


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    width: str


@dataclass(frozen=True)
class Segment:
    """One series' part of one day's column, in percentages of the plot."""

    label: str
    count: int
    y: str
    height: str


@dataclass(frozen=True)
class Column:
    day: date
    x: str
    segments: list[Segment]


@register.inclusion_tag("components/bar_chart.html")
def bar_chart(title: str, rows: Iterable[tuple[str, int]], colour: int = 1) -> dict[str, Any]:
    """A horizontal bar for each (label, count), scaled to the largest."""
    rows = list(rows)
    largest = max((count for _label, count in rows), default=0)
    bars = [Bar(label, count, _percent(count, largest)) for label, count in rows if largest]
    return {"title": title, "bars": bars, "colour": colour}


@register.inclusion_tag("components/daily_chart.html")
def daily_chart(
    title: str, days: Sequence[date], series: Mapping[str, Sequence[int]]
) -> dict[str, Any]:
    """A stacked column for each day. `series` maps up to six labels to a count for each day."""
    daily = list(zip(*series.values(), strict=True))
    busiest = max(map(sum, daily), default=0)
    if not busiest:
        return {"title": title}
    top = _axis_top(busiest)
    columns = []
    for position, (day, counts) in enumerate(zip(days, daily, strict=True)):
        segments, stacked = [], 0
        for label, count in zip(series, counts, strict=True):
            stacked += count
            y, height = _percent(top - stacked, top), _percent(count, top)
            segments.append(Segment(label, count, y, height))
        columns.append(Column(day, _percent(position + 0.15, len(days)), segments))
    return {
        "title": title,
        "columns": columns,
        "column_width": _percent(0.7, len(days)),
        "scale": [top, top // 2, 0],
        "ends": [days[0], days[-1]],
        "totals": [(label, sum(counts)) for label, counts in series.items()],
    }


def _axis_top(largest: int) -> int:
    """The first number from `largest` up whose half is round: 2, 4, ... 20, 40, ... 200."""
    half = math.ceil(largest / 2)
    unit = 10 ** (len(str(half)) - 1)
    return 2 * unit * math.ceil(half / unit)


def _percent(part: float, whole: float) -> str:
    # Formatted here because a template would localise the decimal point, which SVG cannot read.
    return f"{part / whole:.2%}"
