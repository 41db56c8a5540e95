"""What each channel has been told so far."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

import msgspec
from sqlalchemy import delete, select

from teiten.model import Difference, ReadBy, SeenValues, digest, from_json, to_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import items, spans, watch_states
from teiten.warehouse.writes import batches, upsert


@dataclass(frozen=True)
class WatchState:
    """What one channel has been told.

    A channel knows the items as of `base`, with `since` laid over them.

    History keeps only a day's last reading, so what an earlier pass of `day` said is kept here.
    """

    day: date
    rules: ReadBy
    base: date
    since: dict[str, Difference]
    ids: dict[str, int] = field(default_factory=dict)  # of those items, whose keys may be edited
    revision: int = -1  # of `day`
    passes: int = 0

    def at_its_base(self) -> "WatchState":
        return replace(self, day=self.base, since={}, ids={}, revision=-1)


_decode = msgspec.json.Decoder(WatchState, float_hook=Decimal).decode


def watch_state(warehouse: Warehouse, site_id: int, channel: str) -> WatchState | None:
    """It lies in a row for each batch of items, since MySQL limits a statement's size."""
    parts: list[WatchState] = []
    with warehouse.reading() as connection:
        while text := connection.scalar(select(watch_states.c.state).filter_by(**_part(site_id, channel, len(parts)))):
            parts.append(_decode(text))
    for part in parts[1:]:
        parts[0].since.update(part.since)
        parts[0].ids.update(part.ids)
    return parts[0] if parts else None


def save_watch_state(warehouse: Warehouse, site_id: int, channel: str, state: WatchState) -> None:
    parts = list(batches(state.since)) or [[]]
    with warehouse.writing() as connection:
        for number, keys in enumerate(parts):
            ids = {key: state.ids[key] for key in keys if key in state.ids}
            part = replace(state, since={key: state.since[key] for key in keys}, ids=ids)
            upsert(connection, watch_states, [_part(site_id, channel, number) | {"state": to_json(part).decode()}])
        number = len(parts)
        while connection.execute(delete(watch_states).filter_by(**_part(site_id, channel, number))).rowcount:
            number += 1


def _part(site_id: int, channel: str, number: int) -> dict[str, object]:
    return {"site_id": site_id, "hash": digest(f"{channel}\n{number}" if number else channel)}


def keys_now(warehouse: Warehouse, site_id: int, state: WatchState) -> dict[str, str]:
    """For each of the state's keys that its item no longer has."""
    query = select(items.c.id, items.c.item_key, items.c.former_keys).where(items.c.site_id == site_id)
    keys, found = {item_id: key for key, item_id in state.ids.items()}, {}
    with warehouse.reading() as connection:
        for batch in batches(keys):
            for item_id, key, former in connection.execute(query.where(items.c.id.in_(batch))):
                if keys[item_id] in from_json(former or "[]"):
                    found[keys[item_id]] = key
        if state.since and not state.ids:  # release 0.1 kept none, so the item is known by its page and its title
            renamed = query.add_columns(items.c.url, items.c.title).where(items.c.former_keys.is_not(None))
            for _, key, former, url, title in connection.execute(renamed):
                for old in state.since.keys() & set(from_json(former)):
                    told = state.since[old]
                    if told.url == url and (old not in found or (told.new or told.old or {}).get("title") == title):
                        found[old] = key
    return found


def last_with_value(
    warehouse: Warehouse, site_id: int, keys: Iterable[str], name: str, until: date
) -> dict[str, SeenValues]:
    """When those items last had a value in that field."""
    query = select(items.c.item_key, spans.c.last_day, spans.c.url, spans.c.fields).join_from(items, spans)
    query = query.where(items.c.site_id == site_id, spans.c.first_day <= until).order_by(spans.c.first_day)
    found: dict[str, SeenValues] = {}
    with warehouse.reading() as connection:
        for batch in batches(map(digest, keys)):
            for key, last_day, url, text in connection.execute(query.where(items.c.key_hash.in_(batch))):
                if (fields := from_json(text)).get(name) is not None:
                    found[key] = SeenValues(min(last_day, until), url, fields)
    return found
