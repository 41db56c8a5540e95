"""A day's changes for a person to read: counted, and a few at a time with their titles."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from sqlalchemy import select

from teiten.model import digest, with_variant
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import Change, changes_on
from teiten.warehouse.tables import items, spans


@dataclass(frozen=True, slots=True)
class ChangedItem:
    """One item's changes on a day."""

    key: str
    key_hash: str
    title: str | None
    changes: list[Change]  # all of one kind
    earlier_url: str | None  # where and when the values that ended on the day were last seen
    earlier_day: date | None


def changed_items(
    warehouse: Warehouse, site_id: int, day: date, kind: str | None, window: slice
) -> tuple[Counter[str], list[ChangedItem]]:
    """The items of each kind of change, counted; and those of `kind` that are in the window."""
    counts, matched, chosen = Counter[str](), 0, dict[str, list[Change]]()
    for (key, its_kind), changes in groupby(changes_on(warehouse, site_id, day), lambda one: (one.key, one.kind)):
        counts[its_kind] += 1
        if kind in (None, its_kind):
            if window.start <= matched < window.stop:
                chosen[digest(key)] = list(changes)
            matched += 1
    ended = (spans.c.item_id == items.c.id) & (spans.c.ends_on == day)
    query = select(items.c.key_hash, items.c.item_key, items.c.title, items.c.variant, spans.c.url, spans.c.last_day)
    query = query.outerjoin_from(items, spans, ended).where(items.c.site_id == site_id, items.c.key_hash.in_(chosen))
    with warehouse.reading() as connection:
        found = {
            key_hash: ChangedItem(key, key_hash, with_variant(title, variant), chosen[key_hash], url, last_day)
            for key_hash, key, title, variant, url, last_day in connection.execute(query)
        }
    return counts, [found[key_hash] for key_hash in chosen if key_hash in found]
