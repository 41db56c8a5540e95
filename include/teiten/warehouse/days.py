"""The loaded days of a site, and their counts."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from teiten.model import from_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import NEVER, accepted_days, days, sites
from teiten.warehouse.usual_size import WEEK, DaySize


@dataclass(frozen=True)
class LoadedDay:
    """A loaded day's counts."""

    day: date
    field_types: dict[str, str]
    complete: bool
    may_remove: bool
    seen: int
    held: int
    added: int
    changed: int
    removed: int

    @classmethod
    def of(cls, row: Row[Any]) -> "LoadedDay":
        counts = (row.seen, row.held, row.added, row.changed, row.removed)
        return cls(row.day, from_json(row.field_types), row.complete, row.may_remove, *counts)


def loaded_days(warehouse: Warehouse, site: str) -> list[date]:
    query = select(days.c.day).join(sites).where(sites.c.name == site).order_by(days.c.day)
    with warehouse.reading() as connection:
        return list(connection.scalars(query))


def latest_day(connection: Connection, site_id: int, up_to: date = NEVER) -> LoadedDay | None:
    query = select(days).where(days.c.site_id == site_id, days.c.day <= up_to).order_by(days.c.day.desc()).limit(1)
    row = connection.execute(query).first()
    return LoadedDay.of(row) if row else None


def with_acceptance(site_id: int) -> Select[Any]:
    same_day = (accepted_days.c.site_id == days.c.site_id) & (accepted_days.c.day == days.c.day)
    accepted = accepted_days.c.day.is_not(None).label("accepted")
    return select(days, accepted).outerjoin_from(days, accepted_days, same_day).where(days.c.site_id == site_id)


def sizes_before(connection: Connection, site_id: int, day: date) -> list[DaySize]:
    query = with_acceptance(site_id).where(days.c.day < day).order_by(days.c.day.desc()).limit(WEEK.days)
    return [DaySize(row.day, row.held, row.listed, row.accepted) for row in connection.execute(query)][::-1]
