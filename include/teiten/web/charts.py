"""A line over days, as SVG that takes its colours from the page's theme."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from math import ceil, floor, log10

from markupsafe import Markup

from teiten.web.context import templates

WIDTH, HEIGHT, RIGHT, TOP, BOTTOM = 480, 170, 466, 10, 146
DAY_TICKS, VALUE_TICKS, LETTER_WIDTH, MOST_DOTS = 5, 4, 7.5, 45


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
    points: Sequence[tuple[date, float | None]],
    *,
    label: str,
    band: Sequence[tuple[date, float, float]] = (),
    marks: Collection[date] = (),
    shaded: Sequence[tuple[date, date]] = (),
    stepped: bool = False,
    percent: bool = False,
) -> Markup:
    """Points are in order of day, and None breaks the line. `shaded` holds first and last days, both included."""
    template = templates.get_template("chart.svg")
    values = [float(value) for _, value in points if value is not None]
    if not values:
        return Markup(template.render(label=label, scale=None))
    ticks = _value_ticks(values + [edge for _, *edges in band for edge in edges], percent)
    labels = [_written(tick, percent) for tick in ticks]
    first, last = points[0][0], points[-1][0]
    scale = _Scale(first, last, ticks[0], ticks[-1], 14 + LETTER_WIDTH * max(3, *map(len, labels)))
    stretches = [
        [(scale.x(day), scale.y(float(value))) for day, value in stretch if value is not None]
        for _, stretch in groupby(points, lambda point: point[1] is None)
    ]
    expected = {day: (low, high) for day, low, high in band if first <= day <= last}
    length = (last - first).days
    drawn = template.render(
        label=label,
        scale=scale,
        frame={"width": WIDTH, "height": HEIGHT, "right": RIGHT, "top": TOP, "bottom": BOTTOM},
        value_ticks=zip(ticks, labels, strict=True),
        day_ticks=[last - timedelta(back) for back in range(0, length + 1, length // DAY_TICKS + 1)],
        stretches=[stretch for stretch in stretches if stretch],
        points=[(day, None if value is None else float(value)) for day, value in points],
        dotted=len(values) <= MOST_DOTS,
        expected=expected,
        marks=marks,
        shaded=[(max(start, first), min(end, last)) for start, end in shaded if start <= last and end >= first],
        stepped=stepped,
        written=lambda value: _written(value, percent),
    )
    return Markup(drawn)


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
