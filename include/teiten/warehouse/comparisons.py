"""Where two days were read differently, holds what the shop really changed between them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, insert, select

from teiten.model import Comparison, Pair, ReadBy, SeenValues, from_json, to_json
from teiten.warehouse.history import columns_of
from teiten.warehouse.items import held_on
from teiten.warehouse.tables import comparisons, days, items, spans
from teiten.warehouse.writes import Values, batches

Compare = Callable[[date, date, list[Pair], Mapping[date, ReadBy]], Iterable[Comparison]]
"""Takes two days, their items and how each day was read, and corrects the pairs that were not read alike."""


def read_by_day(connection: Connection, site_id: int) -> dict[date, ReadBy]:
    """Oldest first. Empty for a day that release 0.1 loaded."""
    rows = connection.execute(select(days.c.day, days.c.read_by).filter_by(site_id=site_id).order_by(days.c.day))
    return {day: from_json(text or "{}") for day, text in rows}


def pairs_between(connection: Connection, site_id: int, first: date, last: date, *, unchanged: bool) -> list[Pair]:
    """The items whose span as of `first` is not that as of `last`; with `unchanged`, the others too."""
    query = select(spans.c.item_id, items.c.item_key, spans.c.last_day, spans.c.url, spans.c.fields)

    def held(day: date, *where: ColumnElement[bool]) -> dict[int, Row[Any]]:
        found = connection.execute(query.join_from(spans, items).where(held_on(site_id, day), *where))
        return {row.item_id: row for row in found}

    def seen(row: Row[Any] | None, day: date) -> SeenValues | None:
        return SeenValues(min(row.last_day, day), row.url, from_json(row.fields)) if row else None

    old = held(first) if unchanged else held(first, spans.c.ends_on <= last)
    new = held(last) if unchanged else held(last, spans.c.first_day > first)
    return [
        Pair(item_id, row.item_key, seen(old.get(item_id), first), seen(new.get(item_id), last))
        for item_id, row in (old | new).items()
    ]


def compare_days(connection: Connection, site_id: int, wanted: set[date], compare: Compare) -> Iterator[date]:
    """Each with the loaded day before it, oldest first. Yields a day as soon as its counts may have changed."""
    read_by = read_by_day(connection, site_id)
    before = dict(zip(list(read_by)[1:], read_by, strict=False))
    for day in sorted(wanted & read_by.keys()):
        where = {"site_id": site_id, "day": day}
        altered = connection.execute(delete(comparisons).filter_by(**where)).rowcount > 0
        if any(how != read_by[day] for other, how in read_by.items() if other < day):
            edited = read_by[before[day]] != read_by[day]
            pairs = pairs_between(connection, site_id, before[day], day, unchanged=edited)
            for batch in batches(compare(before[day], day, pairs, read_by)):
                connection.execute(insert(comparisons), [where | _row(one) for one in batch])
                altered = True
        if altered:
            yield day


def _row(one: Comparison) -> Values:
    row: Values = {"item_id": one.item_id, "dropped": one.dropped}
    for age, fields in (("old", one.old), ("new", one.new)):
        values = columns_of(fields or {}) | {"fields": to_json(fields).decode()}
        row |= {
            f"{age}_{name}": values[name] if one.old != one.new else None for name in ("price", "in_stock", "fields")
        }
    return row
