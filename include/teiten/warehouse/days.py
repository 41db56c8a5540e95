"""The loaded days of a site, their counts, and how many items it usually holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from teiten.model import from_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import NEVER, accepted_days, days, sites

WEEK = timedelta(7)


@dataclass(frozen=True)
class DaySize:
    """How many items a loaded day held and listed."""

    day: date
    held: int
    size: int  # `held`, less what piled up while removals had to wait
    listed: int
    accepted: bool


def usual_size(earlier: Sequence[DaySize], day: date) -> float:
    """The median size in the week before, or that on the last loaded day if that is longer ago.

    An accepted day starts the count afresh from what discovery listed on it, which leaves out the items
    that were only found at their known addresses.
    """
    counts: list[int] = []
    for level in reversed(earlier):
        if counts and level.day < day - WEEK:
            break
        counts.append(level.listed if level.accepted else level.size)
        if level.accepted:
            break
    return median(counts) if counts else 0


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
    stale: int

    @classmethod
    def of(cls, row: Row[Any]) -> "LoadedDay":
        counts = (row.seen, row.held, row.added, row.changed, row.removed, row.stale)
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
    return [DaySize(row.day, row.held, row.size, row.listed, row.accepted) for row in connection.execute(query)][::-1]
