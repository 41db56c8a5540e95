"""Keeps one item one history when its key is edited, its address moves, or its key proves to be shared."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, insert, select, update

from teiten.keys import labelled_key, product_key
from teiten.model import Fields, digest, from_json, to_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.history import refresh_items
from teiten.warehouse.tables import NEVER, comparisons, days, items, moves, shared_keys, sites, spans
from teiten.warehouse.writes import batches, insert_if_absent, update_by_id

CODES = ("sku", "gtin", "mpn")


class StoredItem(NamedTuple):
    """An item as it was last seen."""

    id: int
    key: str
    url: str
    fields: Fields
    last_seen: date


def stored_items(warehouse: Warehouse, site_id: int) -> Iterator[StoredItem]:
    query = select(items.c.id, items.c.item_key, items.c.url, items.c.fields, items.c.last_seen)
    with warehouse.reading() as connection:
        for item_id, key, url, text, last_seen in connection.execute(query.where(items.c.site_id == site_id)):
            yield StoredItem(item_id, key, url, from_json(text), last_seen)


def keyed_by_now(warehouse: Warehouse, site_id: int) -> str:
    with warehouse.reading() as connection:
        return connection.scalar(select(sites.c.keyed_by).where(sites.c.id == site_id)) or ""


def known_shared(warehouse: Warehouse, site_id: int) -> set[str]:
    """The digests of the keys that different products have had."""
    with warehouse.reading() as connection:
        return set(connection.scalars(select(shared_keys.c.hash).filter_by(site_id=site_id)))


class Identities:
    """Edits which spans make an item."""

    def __init__(self, connection: Connection, site_id: int, now: datetime) -> None:
        self._connection, self._site_id, self._now = connection, site_id, now
        self.touched: set[date] = set()
        """Days whose removals and changes have to be worked out again."""
        self.renamed: set[date] = set()
        """Days whose changes may name an item by another key now."""

    def rekey(self, keyed_by: str, new_keys: Mapping[int, str]) -> None:
        """Of several items that get one key the first has it, and the others join it if they lived at other times."""
        run = self._connection.execute
        run(update(sites).where(sites.c.id == self._site_id, sites.c.keyed_by != keyed_by).values(keyed_by=keyed_by))
        if not new_keys:
            return
        query = select(items.c.id, items.c.item_key, items.c.former_keys).where(items.c.site_id == self._site_id)
        old = {row.id: row for row in run(query)}
        holders = {row.item_key: item_id for item_id, row in old.items() if item_id not in new_keys}
        joining = [(one, first) for one, key in new_keys.items() if (first := holders.setdefault(key, one)) != one]
        keys = {one: key for one, key in new_keys.items() if holders[key] == one}
        for one, _ in joining:  # it may stay apart, and its old key be another's now
            key = old[one].item_key
            keys[one] = labelled_key(key, str(one)) if key in holders else key
        update_by_id(
            self._connection, items, [{"row_id": one, "key_hash": digest(f"{one} {keyed_by}")} for one in keys]
        )
        rows = [
            {
                "row_id": one,
                "item_key": key,
                "key_hash": digest(key),
                "product_key": None,
                "former_keys": _with(old[one].former_keys, old[one].item_key),
            }
            for one, key in keys.items()
        ]
        update_by_id(self._connection, items, rows)
        for one, _ in joining:
            self._join(one, self._find(digest(new_keys[one])), NEVER)
        run(update(days).where(days.c.site_id == self._site_id).values(revision=days.c.revision + 1))

    def split(self, keys: Collection[str], label: Callable[[str, Fields], str]) -> None:
        """From now on these keys are shared. What was stored under one is dealt out by its label."""
        run = self._connection.execute
        insert_if_absent(self._connection, shared_keys, [{"site_id": self._site_id, "hash": digest(k)} for k in keys])
        for key in keys:
            if not (item_id := self._find(digest(key))):
                continue
            parts = defaultdict(list)
            for span in reversed(self._spans(item_id)):
                parts[labelled_key(key, label(span.url, from_json(span.fields)))].append(span)
            row = dict(run(select(items).filter_by(id=item_id)).mappings().one())
            for number, (new_key, its_spans) in enumerate(parts.items()):
                named = {
                    "item_key": new_key,
                    "key_hash": digest(new_key),
                    "product_key": None,
                    "former_keys": _with(row["former_keys"], key),
                }
                if number:
                    run(insert(items).values({name: value for name, value in row.items() if name != "id"} | named))
                else:
                    run(update(items).filter_by(id=item_id).values(named))
                self._chain(self._find(digest(new_key)), its_spans)
            refresh_items(self._connection, self._site_id, [self._find(digest(one)) for one in parts], self._now)

    def follow_moves(self, day: date, moved: Mapping[str, str]) -> None:
        """`moved` holds the day's new key for each old one. Those of later days count too, for any order of loading."""
        run, where = self._connection.execute, {"site_id": self._site_id, "day": day}
        run(delete(moves).filter_by(**where))
        for batch in batches(moved.items()):
            run(insert(moves), [where | {"old_hash": digest(old), "new_hash": digest(new)} for old, new in batch])
        query = select(moves).where(moves.c.site_id == self._site_id, moves.c.day >= day)
        for move in run(query.order_by(moves.c.day, moves.c.old_hash)).all():
            old, new = self._find(move.old_hash), self._find(move.new_hash)
            if old and new and self._same_product(old, new):
                self._join(old, new, move.day)

    def name_products(self, key_parts: int) -> None:
        """Gives a product_key to the items that lack one; or to all, if keys are made in another way than before."""
        run, site = self._connection.execute, sites.c.id == self._site_id
        wanting = items.c.site_id == self._site_id
        if self._connection.scalar(select(sites.c.key_parts).where(site)) == key_parts:
            wanting &= items.c.product_key.is_(None)
        else:
            run(update(sites).where(site).values(key_parts=key_parts))
        if not key_parts:
            run(update(items).where(wanting).values(product_key=items.c.item_key))
        for batch in batches(run(select(items.c.id, items.c.item_key).where(wanting)).all() if key_parts else ()):
            update_by_id(
                self._connection,
                items,
                [{"row_id": one, "product_key": product_key(key, key_parts)} for one, key in batch],
            )

    def _same_product(self, one: int, other: int) -> bool:
        """A shop also redirects for good to a product's successor."""
        query = select(items.c.fields).where(items.c.id.in_([one, other]))
        first, second = map(from_json, self._connection.scalars(query))
        return all(first[code] == second[code] for code in CODES if first.get(code) and second.get(code))

    def _join(self, old: int, new: int, before: date) -> None:
        """Gives `new` the spans that `old` had before that day, unless both were seen at one time."""
        run, theirs = self._connection.execute, self._spans(old)
        taken = [span for span in theirs if span.last_day < before]
        joined = sorted([*taken, *self._spans(new)], key=lambda span: span.first_day)
        if not taken or any(a.last_day >= b.first_day for a, b in pairwise(joined)):
            return
        if rest := theirs[len(taken) :]:
            self._chain(old, rest)
            self._chain(new, joined)
            refresh_items(self._connection, self._site_id, [old, new], self._now)
            return
        kept, gone = sorted((old, new))  # the older row, which other things may point to
        was, key = (run(select(items).filter_by(id=one)).one() for one in (old, new))
        named = {"item_key": key.item_key, "key_hash": key.key_hash, "product_key": None}
        former = [*from_json(was.former_keys or "[]"), was.item_key]
        self._chain(kept, joined)
        run(delete(comparisons).filter_by(site_id=self._site_id, item_id=gone))
        run(delete(items).filter_by(id=gone))
        run(update(items).filter_by(id=kept).values(named | {"former_keys": _with(key.former_keys, *former)}))
        refresh_items(self._connection, self._site_id, [kept], self._now)

    def _chain(self, item_id: int, its_spans: list[Row[Any]]) -> None:
        """Makes these the item's spans."""
        run, rows = self._connection.execute, list[dict[str, Any]]()
        loaded = self._connection.scalars(select(days.c.day).filter_by(site_id=self._site_id).order_by(days.c.day))
        after, ordered, last = dict(pairwise(loaded)), sorted(its_spans, key=lambda span: span.first_day), None
        for span, next_day in zip(ordered, [*(one.first_day for one in ordered[1:]), NEVER], strict=True):
            self.renamed |= {span.first_day, span.ends_on}
            ends = {name: getattr(span, name) for name in ("next_day", "ends_on", "removed_on", "removal_reason")}
            if next_day != span.next_day:
                self.touched |= {after.get(span.last_day, span.last_day), span.next_day, next_day}
                ends = {"next_day": next_day, "ends_on": next_day, "removed_on": None, "removal_reason": None}
            if span.item_id != item_id:
                self._move_comparisons(span, item_id)
            if last == span.digest and after.get(rows[-1]["last_day"]) == span.first_day:
                rows[-1] |= {"last_day": span.last_day} | ends
                run(delete(spans).filter_by(id=span.id))
            else:
                rows.append({"row_id": span.id, "item_id": item_id, "last_day": span.last_day} | ends)
            last = span.digest
        update_by_id(self._connection, spans, rows)

    def _move_comparisons(self, span: Row[Any], item_id: int) -> None:
        during = (comparisons.c.site_id == self._site_id) & comparisons.c.day.between(span.first_day, span.last_day)
        self._connection.execute(delete(comparisons).where(during, comparisons.c.item_id == item_id))
        theirs = update(comparisons).where(during, comparisons.c.item_id == span.item_id)
        self._connection.execute(theirs.values(item_id=item_id))

    def _spans(self, item_id: int) -> list[Row[Any]]:
        return list(self._connection.execute(select(spans).filter_by(item_id=item_id).order_by(spans.c.first_day)))

    def _find(self, key_hash: str) -> int:
        return self._connection.scalar(select(items.c.id).filter_by(site_id=self._site_id, key_hash=key_hash)) or 0


def _with(former_keys: str | None, *keys: str) -> str:
    return to_json(list(dict.fromkeys([*from_json(former_keys or "[]"), *keys]))).decode()
