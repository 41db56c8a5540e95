"""Writes one day's items into their spans, and keeps each item's own row equal to its latest span."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from teiten.extract.types.gtin import gtins_in
from teiten.model import Fields, Item, digest, from_json, to_json
from teiten.warehouse.tables import FIELDS_DIGEST, NEVER, VALUE_COLUMNS, brands, items, spans
from teiten.warehouse.timeline import DayNeighbours, Span, place
from teiten.warehouse.writes import Values, batches, insert_if_absent, update_by_id, upsert

_SPAN = [spans.c[name] for name in Span._fields]
_VALUES = [spans.c[name] for name in VALUE_COLUMNS]
_TEXTS = ("title", "brand", "sku", "gtin", "mpn", "variant")
_ZEROS = str.maketrans("", "", "0.")
_ITEM_KEY = ("site_id", "key_hash")


class SeenItem(NamedTuple):
    """An item as one day saw it."""

    url: str
    item: Item
    fields: str
    digest: str

    @classmethod
    def of(cls, url: str, item: Item) -> "SeenItem":
        fields = to_json(item.fields).decode()
        return cls(url, item, fields, digest(fields)[:FIELDS_DIGEST] + digest(url)[FIELDS_DIGEST:])

    def values(self) -> Values:
        return {"url": self.url, "fields": self.fields} | columns_of(self.item.fields)


def columns_of(fields: Fields) -> Values:
    """The fields that have columns of their own."""
    price, in_stock = fields.get("price"), fields.get("in_stock")
    amount, regular = (one["amount"] if isinstance(one, dict) else one for one in (price, fields.get("list_price")))
    texts = {n: str(fields[n]) if type(fields.get(n)) in (str, int) else None for n in _TEXTS}
    amount, regular = (one if _fits_money(one) else None for one in (amount, regular))
    return texts | {
        "price": amount,
        "own_url": fields.get("url"),
        "currency": price["currency"] if isinstance(price, dict) else None,
        "in_stock": in_stock if isinstance(in_stock, bool) else None,
        "list_price": regular if amount is None or (regular or 0) > amount else None,
        "gtin": next(gtins_in(texts["gtin"][:40]), None) if texts["gtin"] else None,
        "without_tax": isinstance(price, dict) and bool(price.get("without_tax")),
    }


@dataclass
class _Edits:
    extended: list[int | None] = field(default_factory=list)  # latest spans that only grow by the day: the usual case
    extended_items: list[int] = field(default_factory=list)
    added: list[Values] = field(default_factory=list)
    split: dict[int | None, Values] = field(default_factory=dict)  # second halves, by the span that has their values
    moved: list[Values] = field(default_factory=list)
    deleted: list[int] = field(default_factory=list)
    reshaped_items: list[int] = field(default_factory=list)


class DayWriter:
    """Writes one day into the spans. Give `write` every item of the day, then call `close_unseen`."""

    def __init__(self, connection: Connection, site_id: int, slot: DayNeighbours, now: datetime) -> None:
        self._connection, self._site_id, self._slot, self._now = connection, site_id, slot, now
        self._seen: set[int] = set()

    def write(self, seen_items: Iterable[SeenItem]) -> None:
        for batch in batches(seen_items):
            by_hash = {digest(seen_item.item.key): seen_item for seen_item in batch}
            known = self._find(list(by_hash))
            self._add({key_hash: one for key_hash, one in by_hash.items() if key_hash not in known})
            self._place({item_id: by_hash[key_hash] for key_hash, item_id in known.items()})
            self._seen.update(known.values())

    def close_unseen(self) -> None:
        """Take the day away from items that an earlier load saw on it, or whose span it now falls inside."""
        day = self._slot.day
        covering = select(spans.c.item_id).where(
            spans.c.site_id == self._site_id, spans.c.ends_on > day, spans.c.first_day <= day, spans.c.last_day >= day
        )
        unseen = [item_id for item_id in self._connection.scalars(covering) if item_id not in self._seen]
        for batch in batches(unseen):
            self._place(dict.fromkeys(batch))

    def _find(self, hashes: list[str]) -> dict[str, int]:
        query = select(items.c.key_hash, items.c.id).where(items.c.site_id == self._site_id)
        return dict(self._connection.execute(query.where(items.c.key_hash.in_(hashes))).all())

    def _add(self, new: dict[str, SeenItem]) -> None:
        if not new:
            return
        day, values = self._slot.day, {key_hash: seen_item.values() for key_hash, seen_item in new.items()}
        rows = [_item_row(self._site_id, new[h].item.key, (day, day, None), self._now) | values[h] for h in new]
        upsert(self._connection, items, rows, _ITEM_KEY)
        ids = self._find(list(new))
        self._seen.update(ids.values())
        self._insert([self._span_row(ids[h], Span(None, new[h].digest, day, day)) | values[h] for h in new])

    def _place(self, seen_items: dict[int, SeenItem | None]) -> None:
        if not seen_items:
            return
        slot, edits = self._slot, _Edits()
        from_the_day_on = (spans.c.item_id.in_(list(seen_items)), spans.c.next_day >= slot.day)
        nearby: dict[int, list[Span]] = defaultdict(list)
        query = select(spans.c.item_id, *_SPAN).where(*from_the_day_on, spans.c.first_day <= (slot.after or slot.day))
        for item_id, *span in self._connection.execute(query):
            nearby[item_id].append(Span(*span))
        first_days = _first_days(self._connection, [item_id for item_id in seen_items if item_id not in nearby])
        for item_id, seen_item in (seen_items | self._same_values(seen_items, nearby)).items():
            old = sorted(nearby[item_id], key=lambda span: span.first_day)
            new = place(old, slot, seen_item and seen_item.digest, old[-1].next_day if old else first_days[item_id])
            if new == old:
                continue
            if old and old[0].next_day == NEVER and new == [old[0]._replace(last_day=slot.day)] and seen_item:
                edits.extended.append(old[0].id)
                edits.extended_items.append(item_id)
            else:
                self._reshape(edits, item_id, old, new, seen_item)
        self._apply(edits)

    def _same_values(self, seen: dict[int, SeenItem | None], nearby: dict[int, list[Span]]) -> dict[int, SeenItem]:
        """20.5 after 20.50 is no change, so such an item takes the digest of the span beside it."""
        differing = {
            span.id: (item_id, one, span)
            for item_id, one in seen.items()
            if one and not any(span.digest == one.digest for span in nearby.get(item_id, ()))
            for span in nearby.get(item_id, ())
        }
        found: dict[int, SeenItem] = {}
        for batch in batches(differing):
            query = select(spans.c.id, spans.c.fields).where(spans.c.id.in_(batch)).order_by(spans.c.first_day)
            for span_id, text in self._connection.execute(query):
                item_id, one, span = differing[span_id]
                if text.translate(_ZEROS) == one.fields.translate(_ZEROS) and from_json(text) == from_json(one.fields):
                    found.setdefault(
                        item_id, one._replace(digest=span.digest[:FIELDS_DIGEST] + one.digest[FIELDS_DIGEST:])
                    )
        return found

    def _reshape(self, edits: _Edits, item_id: int, old: list[Span], new: list[Span], seen: SeenItem | None) -> None:
        unused = {span.id: span for span in old}
        for span in new:
            if span.id in unused:
                if unused.pop(span.id) != span:
                    edits.moved.append({"row_id": span.id} | _bounds(span))
            elif seen and span.id is None:
                edits.added.append(self._span_row(item_id, span) | seen.values())
            else:
                edits.split[span.id] = self._span_row(item_id, span)
        edits.deleted += filter(None, unused)
        edits.reshaped_items.append(item_id)

    def _apply(self, edits: _Edits) -> None:
        run, day = self._connection.execute, self._slot.day
        if edits.extended:
            run(update(spans).where(spans.c.id.in_(edits.extended)).values(last_day=day))
            run(update(items).where(items.c.id.in_(edits.extended_items)).values(last_seen=day, updated_at=self._now))
        if edits.split:
            copied = {
                row.pop("id"): row for row in _values(self._connection, spans.c.id.in_(list(edits.split)), spans.c.id)
            }
            edits.added += [row | copied[original] for original, row in edits.split.items()]
        if edits.deleted:
            run(delete(spans).where(spans.c.id.in_(edits.deleted)))
        update_by_id(self._connection, spans, edits.moved)
        self._insert(edits.added)
        if edits.reshaped_items:
            refresh_items(self._connection, self._site_id, edits.reshaped_items, self._now)

    def _insert(self, rows: list[Values]) -> None:
        if rows:
            self._connection.execute(insert(spans), rows)
        names = sorted({row["brand"] for row in rows if row["brand"]})
        lookups = [
            {"site_id": self._site_id, "name_hash": digest(n), "name": n, "created_at": self._now} for n in names
        ]
        insert_if_absent(self._connection, brands, lookups)

    def _span_row(self, item_id: int, span: Span) -> Values:
        return {"site_id": self._site_id, "item_id": item_id, "digest": span.digest} | _bounds(span)


def refresh_items(connection: Connection, site_id: int, item_ids: list[int], now: datetime) -> None:
    """Makes their rows equal to their latest spans, and deletes those that have none."""
    first_days = _first_days(connection, item_ids)
    latest = spans.c.item_id.in_(item_ids) & (spans.c.next_day == NEVER) & (items.c.id == spans.c.item_id)
    rows = [
        _item_row(site_id, r["item_key"], (first_days[r["item_id"]], r["last_day"], r["removed_on"]), now)
        | {name: r[name] for name in VALUE_COLUMNS}
        for r in _values(connection, latest, spans.c.item_id, items.c.item_key, spans.c.last_day, spans.c.removed_on)
    ]
    upsert(connection, items, rows, _ITEM_KEY)
    if never_seen := [item_id for item_id in item_ids if item_id not in first_days]:
        connection.execute(delete(items).where(items.c.id.in_(never_seen)))


def _first_days(connection: Connection, item_ids: list[int]) -> dict[int, date]:
    if not item_ids:
        return {}
    query = select(spans.c.item_id, func.min(spans.c.first_day)).where(spans.c.item_id.in_(item_ids))
    return dict(connection.execute(query.group_by(spans.c.item_id)).all())


def _values(connection: Connection, where: ColumnElement[bool], *more: ColumnElement[Any]) -> list[Values]:
    return [dict(row) for row in connection.execute(select(*_VALUES, *more).where(where)).mappings()]


def _item_row(site_id: int, key: str, life: tuple[date, date, date | None], now: datetime) -> Values:
    days = dict(zip(("first_seen", "last_seen", "removed_on"), life, strict=True))
    return {"site_id": site_id, "key_hash": digest(key), "item_key": key, "created_at": now, "updated_at": now} | days


def _fits_money(amount: Any) -> bool:
    return type(amount) in (int, Decimal) and abs(amount) < 10**18


def _bounds(span: Span) -> Values:
    return {
        "first_day": span.first_day,
        "last_day": span.last_day,
        "next_day": span.next_day,
        "removed_on": span.removed_on,
        "removal_reason": span.removal_reason,
        "ends_on": span.removed_on or span.next_day,
    }
