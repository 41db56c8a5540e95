"""Reads items back: as of a day, and what changed on one."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Executable, exists, func, null, select

from teiten.config.site import Site
from teiten.keys import product_key
from teiten.large import LargeDict
from teiten.model import RULE_EDITED, Fields, KnownPages, digest, from_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.days import latest_day, sizes_before, usual_size
from teiten.warehouse.tables import comparisons, items, page_log, spans
from teiten.warehouse.writes import BATCH, batches


@dataclass(frozen=True, slots=True)
class HeldItem:
    """An item as of a day."""

    key: str
    url: str
    first_seen: date
    last_seen: date
    fields: Fields
    product: str  # the key of the product, if it is a variant of one


@dataclass(frozen=True, slots=True)
class Change:
    """One row of `teiten changes`."""

    key: str
    url: str
    kind: Literal["added", "changed", "removed", "returned"]
    field: str | None = None
    old: Any = None
    new: Any = None
    reason: str | None = None  # of a removal
    own_url: str | None = None  # of a row that has one


def held_on(site_id: int, day: date) -> ColumnElement[bool]:
    return (spans.c.site_id == site_id) & (spans.c.ends_on > day) & (spans.c.first_day <= day)


def is_compared(site_id: int) -> ColumnElement[bool]:
    """Of a span whose beginning is no change in itself, since the day before was read another way."""
    same = (comparisons.c.item_id == spans.c.item_id) & (comparisons.c.day == spans.c.first_day)
    return exists().where(comparisons.c.site_id == site_id, same)


def seen_on(warehouse: Warehouse, site_id: int, day: date) -> Iterator[tuple[str, str, str]]:
    """The key, the address and the fields as JSON."""
    query = select(items.c.item_key, spans.c.url, spans.c.fields).join_from(spans, items)
    with warehouse.reading() as connection:
        yield from streamed(connection, query.where(held_on(site_id, day), spans.c.last_day >= day))


def items_on(warehouse: Warehouse, site_id: int, day: date) -> Iterator[HeldItem]:
    with warehouse.reading() as connection:
        if not (loaded := latest_day(connection, site_id, day)):
            return
        query = select(
            items.c.item_key, spans.c.url, items.c.first_seen, spans.c.last_day, spans.c.fields, items.c.product_key
        )
        query = query.join_from(spans, items).where(held_on(site_id, loaded.day)).order_by(items.c.item_key)
        for key, url, first_seen, last_day, fields, product in streamed(connection, query):
            yield HeldItem(key, url, first_seen, min(last_day, loaded.day), from_json(fields), product or key)


def fields_by_key(
    warehouse: Warehouse, site_id: int, day: date, keys: Iterable[str], *, seen: bool
) -> dict[str, Fields]:
    """Of those of the keys that the site held on the day, or with `seen` of only those that the day saw."""
    query = select(items.c.item_key, spans.c.fields).join_from(items, spans).where(items.c.site_id == site_id)
    query = query.where(spans.c.first_day <= day, spans.c.last_day >= day if seen else spans.c.ends_on > day)
    found: dict[str, Fields] = {}
    with warehouse.reading() as connection:
        for batch in batches(map(digest, keys)):
            found |= {
                key: from_json(text) for key, text in connection.execute(query.where(items.c.key_hash.in_(batch)))
            }
    return found


def changes_on(warehouse: Warehouse, site_id: int, day: date) -> Iterator[Change]:
    old = spans.alias("earlier")
    base = select(items.c.item_key, spans.c.url, spans.c.own_url).join_from(spans, items).order_by(items.c.item_key)
    begun = (
        base.add_columns(spans.c.fields, old.c.fields, old.c.removed_on)
        .outerjoin(old, (old.c.item_id == spans.c.item_id) & (old.c.next_day == day))
        .where(held_on(site_id, day), spans.c.first_day == day, ~is_compared(site_id))
    )
    alike = (
        base.add_columns(comparisons.c.new_fields, comparisons.c.old_fields, null())
        .join(comparisons, (comparisons.c.site_id == site_id) & (comparisons.c.item_id == spans.c.item_id))
        .where(held_on(site_id, day), comparisons.c.day == day, comparisons.c.new_fields.is_not(None))
    )
    ended = base.add_columns(spans.c.removal_reason).where(
        spans.c.site_id == site_id,
        spans.c.ends_on == day,
        spans.c.removed_on == day,
        func.coalesce(spans.c.removal_reason, "") != RULE_EDITED,
    )
    with warehouse.reading() as connection:
        for key, url, own_url, fields, old_fields, removed_on in chain(
            streamed(connection, begun), streamed(connection, alike)
        ):
            if old_fields is None or removed_on:
                yield Change(key, url, "returned" if removed_on else "added", own_url=own_url)
                continue
            before, after = from_json(old_fields), from_json(fields)
            # Release 0.1 made no comparisons for a field that was added to the site file, or taken from it.
            for name in (name for name in after if name in before and before[name] != after[name]):
                yield Change(key, url, "changed", name, before[name], after[name], own_url=own_url)
        for key, url, own_url, reason in streamed(connection, ended):
            yield Change(key, url, "removed", reason=reason, own_url=own_url)


def known_pages(warehouse: Warehouse, site_id: int, day: date, site: Site) -> KnownPages:
    with warehouse.reading() as connection:
        query = select(spans.c.url, spans.c.last_day, items.c.item_key).join_from(spans, items)
        last_seen, rows, with_variants = LargeDict[str, date](str, date), set[str](), set[str]()
        for url, seen, key in streamed(connection, query.where(held_on(site_id, day - timedelta(1)))):
            last_seen[url], product = seen, product_key(key, site.key_parts)
            mark = url
            if site.lists_hold_rows:
                rows.add(mark := digest(product))
            if product != product_key(key, 0):
                with_variants.add(mark)
        lately = page_log.c.day.between(day - timedelta(31), day - timedelta(1))
        logged = select(page_log.c.url, func.max(page_log.c.day)).where(page_log.c.site_id == site_id, lately)
        last_tried = ChainMap[str, date]({}, last_seen)
        for url, tried in streamed(connection, logged.group_by(page_log.c.url)):
            last_tried[url] = max(tried, last_tried.get(url, tried))
        levels = sizes_before(connection, site_id, day)
    marks = rows if site.lists_hold_rows else last_seen.keys()
    marks_per_item = len(marks) / levels[-1].held if levels and levels[-1].held else 0
    return KnownPages(last_seen, last_tried, usual_size(levels, day) * marks_per_item, marks, with_variants)


def streamed(connection: Connection, query: Executable) -> Iterator[Any]:
    with connection.execute(query.execution_options(yield_per=BATCH)) as rows:
        yield from rows
