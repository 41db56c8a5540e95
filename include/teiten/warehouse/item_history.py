"""One item's values from the day that it was first seen."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, or_, select

from teiten.model import Fields, from_json
from teiten.text import storable
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import items, spans


@dataclass(frozen=True, slots=True)
class SpanValues:
    """An item's values over a stretch of days."""

    first_day: date
    last_day: date
    removed_on: date | None
    removal_reason: str | None
    url: str
    fields: Fields


@dataclass(frozen=True)
class ItemHistory:
    """All of one item's spans."""

    key: str
    key_hash: str
    spans: list[SpanValues]  # oldest first, and never empty


def history_by_hash(warehouse: Warehouse, site_id: int, key_hash: str) -> ItemHistory | None:
    return next(iter(_histories(warehouse, site_id, items.c.key_hash == storable(key_hash))), None)


def histories_at(warehouse: Warehouse, site_id: int, url: str) -> list[ItemHistory]:
    """Of every item that was ever read from the address: a page may have variants or rows."""
    there = spans.alias("there")
    read_there = select(there.c.item_id).where(
        there.c.site_id == site_id, or_(there.c.url == storable(url), there.c.own_url == storable(url))
    )
    return _histories(warehouse, site_id, items.c.id.in_(read_there))


def _histories(warehouse: Warehouse, site_id: int, chosen: ColumnElement[bool]) -> list[ItemHistory]:
    days = (spans.c.first_day, spans.c.last_day, spans.c.removed_on, spans.c.removal_reason)
    query = select(items.c.item_key, items.c.key_hash, *days, spans.c.url, spans.c.fields).join_from(items, spans)
    query = query.where(items.c.site_id == site_id, chosen).order_by(spans.c.first_day)
    found: dict[str, ItemHistory] = {}
    with warehouse.reading() as connection:
        for key, key_hash, first_day, last_day, removed_on, reason, url, fields in connection.execute(query):
            history = found.setdefault(key, ItemHistory(key, key_hash, []))
            history.spans.append(SpanValues(first_day, last_day, removed_on, reason, url, from_json(fields)))
    return [found[key] for key in sorted(found)]
