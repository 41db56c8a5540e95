"""Lines over days, as SVG that takes its colours from the page's theme."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import cycle, groupby
from math import ceil, floor, log10
from typing import Any

from markupsafe import Markup

from teiten.web.context import templates

WIDTH, HEIGHT, RIGHT, TOP, BOTTOM = 480, 170, 466, 10, 146
DAY_TICKS, VALUE_TICKS, LETTER_WIDTH, MOST_DOTS = 5, 4, 7.5, 45
COLOURS = ("var(--link)", "#e07b00", "#1a9e77", "#c94fa0", "#8a6fdf", "#a6761d", "#17a8c4", "#d64545", "#7a9a1f")
Points = Sequence[tuple[date, float | None]]
"""In order of day. None breaks the line."""


@dataclass(frozen=True)
class _Scale:
    first: date
    last: date
    low: float
    high: float
    left: float

    @property
    def day_width(self) -> float:
        return (RIGHT - self.left) / ((self.last - self.first).days + 1)

    def x(self, day: date, within: float = 0.5) -> float:
        return round(self.left + ((day - self.first).days + within) * self.day_width, 1)

    def y(self, value: float) -> float:
        return round(BOTTOM - (value - self.low) / (self.high - self.low) * (BOTTOM - TOP), 1)


def line_chart(
    points: Points,
    *,
    label: str,
    band: Sequence[tuple[date, float, float]] = (),
    marks: Collection[date] = (),
    shaded: Sequence[tuple[date, date]] = (),
    stepped: bool = False,
    percent: bool = False,
) -> Markup:
    """`shaded` holds first and last days, both included."""
    drawn = _drawn({"": points}, [edge for _, *edges in band for edge in edges], stepped, percent)
    if scale := drawn["scale"]:
        first, last = scale.first, scale.last
        drawn["expected"], drawn["marks"] = {day: (low, high) for day, low, high in band if first <= day <= last}, marks
        drawn["shaded"] = [
            (max(start, first), min(end, last)) for start, end in shaded if start <= last and end >= first
        ]
    return Markup(templates.get_template("chart.svg").render(drawn, label=label))


def lines_chart(
    lines: Mapping[str, Points], *, label: str, level: float | None = None, stepped: bool = False, percent: bool = False
) -> Markup:
    """With a legend. `level` is a value that the axis has to show."""
    filled = {name: points for name, points in lines.items() if any(value is not None for _, value in points)}
    drawn = _drawn(filled, [] if level is None else [level], stepped, percent)
    return Markup(templates.get_template("lines.html").render(drawn, label=label))


def _drawn(lines: Mapping[str, Points], more_values: list[float], stepped: bool, percent: bool) -> dict[str, Any]:
    values = [float(value) for points in lines.values() for _, value in points if value is not None]
    if not values:
        return {"scale": None, "colours": {}}
    ticks = _value_ticks(values + more_values, percent)
    labels, by_day = [_written(tick, percent) for tick in ticks], {name: dict(points) for name, points in lines.items()}
    days = sorted({day for points in lines.values() for day, _ in points})
    scale, length = (
        _Scale(days[0], days[-1], ticks[0], ticks[-1], 14 + LETTER_WIDTH * max(3, *map(len, labels))),
        (days[-1] - days[0]).days,
    )
    colours = dict(zip(lines, cycle(COLOURS)))
    stretches = (
        (colours[name], [(scale.x(day), scale.y(float(value))) for day, value in stretch if value is not None])
        for name, points in reversed(list(lines.items()))
        for _, stretch in groupby(points, lambda point: point[1] is None)
    )

    def told(day: date) -> str:
        known = ((name, points.get(day)) for name, points in by_day.items())
        return ", ".join(
            f"{name} {'none' if value is None else _written(value, percent)}".strip() for name, value in known
        )

    lone = by_day.get("", {})
    return {
        "scale": scale,
        "colours": colours,
        "frame": {"width": WIDTH, "height": HEIGHT, "right": RIGHT, "top": TOP, "bottom": BOTTOM},
        "value_ticks": zip(ticks, labels, strict=True),
        "day_ticks": [days[-1] - timedelta(back) for back in range(0, length + 1, length // DAY_TICKS + 1)],
        "stretches": [one for one in stretches if one[1]],
        "points": [(day, None if (value := lone.get(day)) is None else float(value), told(day)) for day in days],
        "dotted": len(values) <= MOST_DOTS,
        "stepped": stepped,
        "written": lambda value: _written(value, percent),
    } | {"expected": {}, "marks": (), "shaded": ()}


def _value_ticks(values: Sequence[float], percent: bool) -> list[float]:
    low, high = 0 if percent else min(values), max(values)
    if low == high:
        room = abs(high) / 10 or (0.1 if percent else 1)
        low, high = low - room if low else 0, high + room
    rough = (high - low) / VALUE_TICKS
    unit = 10.0 ** floor(log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    whole = not percent and all(float(value).is_integer() for value in values)
    step = max(step, 1 if whole else 0.001 if percent else 0.01)
    return [number * step for number in range(floor(low / step), ceil(high / step) + 1)]


def _written(value: float, percent: bool) -> str:
    if percent:
        return f"{round(value * 100, 1):g}%"
    return f"{value:,.2f}".removesuffix(".00")
