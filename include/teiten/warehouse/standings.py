"""The latest comparison of a site's prices with its rivals'."""

from collections.abc import Collection, Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from teiten.model import digest, from_json, to_json
from teiten.warehouse.offers import as_amount
from teiten.warehouse.tables import price_indexes, standings, watch_states
from teiten.warehouse.writes import batches, upsert


class Standing(NamedTuple):
    """How one of our items stands on a day. Amounts are in its own currency."""

    item_id: int
    day: date
    price: Decimal | None
    currency: str | None
    in_stock: bool | None
    other_site_id: int | None = None  # of the cheapest rival that has it in stock
    other_item_id: int | None = None
    rival_price: Decimal | None = None
    price_rank: int | None = None
    shops: int | None = None  # ours among them
    since: date | None = None  # when it came to be undercut, or ceased to be
    mark: str = ""  # of that rival's data: stale or red
    left_out: str = ""  # a line for each rival whose price cannot be compared

    @property
    def gap(self) -> Decimal | None:
        return None if self.price is None or self.rival_price is None else self.price - self.rival_price

    @property
    def gap_share(self) -> Decimal | None:
        return round(self.gap / self.price, 4) if self.gap is not None and self.price else None

    @property
    def undercut(self) -> bool:
        return (self.gap or 0) > 0


class IndexPoint(NamedTuple):
    """A rival's prices on a day, where ours are 100."""

    other_site_id: int
    day: date
    price_index: Decimal
    items: int


def save_standings(
    connection: Connection, site_id: int, found: Iterable[Standing], only: Collection[int] | None = None
) -> None:
    old = delete(standings).filter_by(site_id=site_id)
    for statement in [old] if only is None else (old.where(standings.c.item_id.in_(ids)) for ids in batches(only)):
        connection.execute(statement)
    for batch in batches(found):
        connection.execute(insert(standings), [one._asdict() | {"site_id": site_id} for one in batch])


def has_standings(connection: Connection, site_id: int) -> bool:
    return connection.scalar(select(standings.c.item_id).filter_by(site_id=site_id).limit(1)) is not None


def stored_standings(connection: Connection, site_id: int) -> list[Standing]:
    rows = (
        Standing(*row) for row in connection.execute(select(*standings.c[Standing._fields]).filter_by(site_id=site_id))
    )
    return [one._replace(price=as_amount(one.price), rival_price=as_amount(one.rival_price)) for one in rows]


def save_indexes(connection: Connection, site_id: int, points: Iterable[IndexPoint]) -> None:
    connection.execute(delete(price_indexes).filter_by(site_id=site_id))
    for batch in batches(points):
        connection.execute(insert(price_indexes), [one._asdict() | {"site_id": site_id} for one in batch])


def stored_indexes(connection: Connection, site_id: int) -> list[IndexPoint]:
    query = select(*price_indexes.c[IndexPoint._fields]).filter_by(site_id=site_id).order_by(price_indexes.c.day)
    return [IndexPoint(site, day, Decimal(str(index)), n) for site, day, index, n in connection.execute(query)]


def undercuts_told(connection: Connection, site_id: int, channel: str) -> set[int]:
    """The ids of our items that the channel knows to be undercut."""
    text = connection.scalar(select(watch_states.c.state).filter_by(**_told(site_id, channel)))
    return set(from_json(text or "[]"))


def save_undercuts_told(connection: Connection, site_id: int, channel: str, told: Iterable[int]) -> None:
    upsert(connection, watch_states, [_told(site_id, channel) | {"state": to_json(sorted(told)).decode()}])


def _told(site_id: int, channel: str) -> dict[str, object]:
    return {"site_id": site_id, "hash": digest(f"undercut\n{channel}")}
