"""Finds a site's items by their latest values."""

from dataclasses import dataclass
from datetime import date
from typing import Literal
from unicodedata import normalize

from sqlalchemy import func, select

from teiten.model import Fields, from_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import streamed
from teiten.warehouse.tables import items

Presence = Literal["held", "removed", "all"]
_SEARCHED = (items.c.title, items.c.item_key, items.c.sku, items.c.brand, items.c.url, items.c.own_url, items.c.variant)
_MOST_WORDS = 20


@dataclass(frozen=True, slots=True)
class FoundItem:
    key: str
    key_hash: str
    first_seen: date
    last_seen: date
    removed_on: date | None
    fields: Fields


def search_items(
    warehouse: Warehouse, site_id: int, words: str, presence: Presence, window: slice
) -> tuple[int, list[FoundItem]]:
    """How many items have every word, and those of them in the window, newest first."""
    wanted = [items.c.site_id == site_id]
    if presence != "all":
        wanted.append(items.c.removed_on.is_(None) if presence == "held" else items.c.removed_on.is_not(None))
    newest = items.c.first_seen.desc(), items.c.id.desc()
    days = (items.c.first_seen, items.c.last_seen, items.c.removed_on)
    query = select(items.c.item_key, items.c.key_hash, *days, items.c.fields).where(*wanted).order_by(*newest)
    with warehouse.reading() as connection:
        if parts := searchable(words).split()[:_MOST_WORDS]:
            # The three databases have no common way to ignore case and width beyond ASCII.
            rows = streamed(connection, select(items.c.id, *_SEARCHED).where(*wanted).order_by(*newest))
            texts = ((row[0], searchable(" ".join(filter(None, row[1:])))) for row in rows)
            found = [number for number, text in texts if all(part in text for part in parts)]
            total, query = len(found), query.where(items.c.id.in_(found[window]))
        else:
            total = connection.execute(select(func.count()).select_from(items).where(*wanted)).scalar_one()
            query = query.slice(window.start, window.stop)
        return total, [
            FoundItem(key, key_hash, first_seen, last_seen, removed_on, from_json(fields))
            for key, key_hash, first_seen, last_seen, removed_on, fields in connection.execute(query)
        ]


def searchable(text: str) -> str:
    return normalize("NFKC", text).casefold()
