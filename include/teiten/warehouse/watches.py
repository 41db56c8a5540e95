"""How items differ between two days, and what each channel has been told so far."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import msgspec
from sqlalchemy import select

from teiten.model import Difference, digest, from_json, to_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import held_on
from teiten.warehouse.tables import items, spans, watch_states
from teiten.warehouse.writes import upsert


@dataclass(frozen=True)
class WatchState:
    """What one channel has been told.

    A channel knows the items as of `base`, with `since` laid over them.

    History keeps only a day's last reading, so what an earlier pass of `day` said is kept here.
    """

    day: date
    rules: dict[str, str]  # a fingerprint of each field's rule, and under "" of what identifies items
    base: date
    since: dict[str, Difference]


_decode = msgspec.json.Decoder(WatchState, float_hook=Decimal).decode


def differences(warehouse: Warehouse, site_id: int, first: date, last: date) -> dict[str, Difference]:
    """By key, of the items whose state as of `first` is not that as of `last`."""
    query = select(items.c.item_key, spans.c.url, spans.c.fields).join_from(spans, items)
    with warehouse.reading() as connection:
        ended = connection.execute(query.where(held_on(site_id, first), spans.c.ends_on <= last))
        found = {key: Difference(url, from_json(text), None) for key, url, text in ended}
        for key, url, text in connection.execute(query.where(held_on(site_id, last), spans.c.first_day > first)):
            found[key] = Difference(url, found[key].old if key in found else None, from_json(text))
    return {key: one for key, one in found.items() if one.old != one.new}


def watch_state(warehouse: Warehouse, site_id: int, channel: str) -> WatchState | None:
    with warehouse.reading() as connection:
        text = connection.scalar(select(watch_states.c.state).filter_by(site_id=site_id, hash=digest(channel)))
    return _decode(text) if text else None


def save_watch_state(warehouse: Warehouse, site_id: int, channel: str, state: WatchState) -> None:
    with warehouse.writing() as connection:
        row = {"site_id": site_id, "hash": digest(channel), "state": to_json(state).decode()}
        upsert(connection, watch_states, [row])
