"""Items' prices over time, and what names them, for the comparison and the reports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, or_, select

from teiten.keys import product_key
from teiten.model import digest, with_variant
from teiten.text import storable
from teiten.warehouse.items import held_on, streamed
from teiten.warehouse.tables import NEVER, items, spans
from teiten.warehouse.writes import batches

HIDDEN = "left its page"


class PricedSpan(NamedTuple):
    first_day: date
    last_day: date
    ends_on: date
    price: Decimal | None
    currency: str | None
    without_tax: bool
    in_stock: bool | None


class NamedItem(NamedTuple):
    """With its latest values."""

    id: int
    key: str
    key_hash: str
    url: str
    title: str | None
    variant: str | None
    brand: str | None
    sku: str | None
    fields: str

    @property
    def name(self) -> str | None:
        return with_variant(self.title, self.variant)


class StockSpan(NamedTuple):
    item: int
    key: str
    product_key: str | None
    brand: str | None
    first_day: date
    ends_on: date
    next_day: date
    in_stock: bool | None
    removal_reason: str | None


def as_amount(stored: Any) -> Decimal | None:
    """SQLite gives a float, and the others six decimals."""
    if stored is None:
        return None
    whole, _, cents = f"{Decimal(str(stored)):.6f}".rstrip("0").partition(".")
    return Decimal(f"{whole}.{cents:0<2}" if cents else whole)


def priced_spans(connection: Connection, item_ids: Iterable[int], up_to: date) -> dict[int, list[PricedSpan]]:
    """Oldest first."""
    query = select(spans.c.item_id, *spans.c[PricedSpan._fields]).where(spans.c.first_day <= up_to)
    found = defaultdict[int, list[PricedSpan]](list)
    for batch in batches(item_ids):
        for item, first, last, ends, price, *rest in connection.execute(
            query.where(spans.c.item_id.in_(batch)).order_by(spans.c.first_day)
        ):
            found[item].append(PricedSpan(first, last, ends, as_amount(price), *rest))
    return found


def ids_held(connection: Connection, site_id: int, day: date) -> list[int]:
    return list(connection.scalars(select(spans.c.item_id).where(held_on(site_id, day))))


def ids_removed(connection: Connection, site_id: int) -> list[int]:
    return list(
        connection.scalars(select(items.c.id).where(items.c.site_id == site_id, items.c.removed_on.is_not(None)))
    )


def items_by_id(connection: Connection, site_id: int, ids: Iterable[int]) -> dict[int, NamedItem]:
    return {one.id: one for batch in batches(ids) for one in _named(connection, site_id, items.c.id.in_(batch))}


def items_by_hash(connection: Connection, site_id: int, hashes: Iterable[str]) -> dict[str, NamedItem]:
    found = (_named(connection, site_id, items.c.key_hash.in_(batch)) for batch in batches(map(storable, hashes)))
    return {one.key_hash: one for some in found for one in some}


def items_by_key(connection: Connection, site_id: int, keys: Iterable[str]) -> dict[str, NamedItem]:
    return {one.key: one for one in items_by_hash(connection, site_id, map(digest, map(storable, keys))).values()}


def items_at(connection: Connection, site_id: int, names: Iterable[str]) -> Iterator[NamedItem]:
    """By address or by sku."""
    for batch in batches(map(storable, names)):
        named = _ADDRESS.in_(batch) | items.c.sku.in_(batch)
        yield from _named(connection, site_id, named & items.c.removed_on.is_(None))


def hidden_variants(connection: Connection, site_id: int, keys: Iterable[str]) -> set[str]:
    """Those of the keys whose items are variants, and were last removed from a page that is still there."""
    query = select(items.c.item_key, items.c.product_key).join_from(items, spans).where(items.c.site_id == site_id)
    query = query.where(spans.c.next_day == NEVER, spans.c.removal_reason == HIDDEN)
    found = (connection.execute(query.where(items.c.key_hash.in_(batch))) for batch in batches(map(digest, keys)))
    return {key for rows in found for key, product in rows if product != product_key(key, 0)}


def stock_spans(connection: Connection, site_id: int, first: date, last: date) -> Iterator[StockSpan]:
    """Those that reach into these days, and those of variants that had left their page by then."""
    own = spans.c["first_day", "ends_on", "next_day", "in_stock", "removal_reason"]
    query = select(items.c.id, items.c.item_key, items.c.product_key, items.c.brand, *own).join_from(spans, items)
    reaches = or_(spans.c.ends_on >= first, (spans.c.removal_reason == HIDDEN) & (spans.c.next_day >= first))
    for row in streamed(connection, query.where(spans.c.site_id == site_id, spans.c.first_day <= last, reaches)):
        yield StockSpan(*row)


_ADDRESS = func.coalesce(items.c.own_url, items.c.url)


def _named(connection: Connection, site_id: int, chosen: ColumnElement[bool]) -> list[NamedItem]:
    rest = items.c["title", "variant", "brand", "sku", "fields"]
    query = select(items.c.id, items.c.item_key, items.c.key_hash, _ADDRESS, *rest)
    return [NamedItem(*row) for row in connection.execute(query.where(items.c.site_id == site_id, chosen))]
