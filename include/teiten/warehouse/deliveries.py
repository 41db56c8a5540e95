"""What has been sent where, so that nothing is sent twice."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import func, select

from teiten.model import digest
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import deliveries
from teiten.warehouse.writes import insert_if_absent


class Delivery(NamedTuple):
    """One message about one site's day."""

    site_id: int
    day: date
    topic: str
    about: str  # the channel, and whatever else tells two messages of a day apart; only its digest is stored

    def row(self) -> dict[str, object]:
        return {"site_id": self.site_id, "day": self.day, "topic": self.topic, "hash": digest(self.about)}


def was_sent(warehouse: Warehouse, delivery: Delivery) -> bool:
    with warehouse.reading() as connection:
        return connection.execute(select(deliveries.c.day).filter_by(**delivery.row())).first() is not None


def record_sent(warehouse: Warehouse, sent: Iterable[Delivery], now: datetime) -> None:
    with warehouse.writing() as connection:
        insert_if_absent(connection, deliveries, [delivery.row() | {"sent_at": now} for delivery in sent])


def sites_alerted_since(warehouse: Warehouse, topic: str, since: datetime) -> int:
    query = select(func.count(deliveries.c.site_id.distinct())).filter_by(topic=topic)
    with warehouse.reading() as connection:
        return connection.scalar(query.where(deliveries.c.sent_at > since)) or 0
