"""What is noted on a loaded day afterwards: doubt about its values, leave to replace it, and what was exported."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, select, update

from teiten.text import storable
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import days
from teiten.warehouse.writes import batches


class DayMarks(NamedTuple):
    """One loaded day's marks."""

    doubt: str | None  # why `values` alerts; None until the day is judged
    revision: int  # rises whenever the day's items or changes may have changed
    exported: int | None  # the revision that its files hold
    forced_for: str  # a digest of the rules that a person has allowed to make it worse


def day_marks(warehouse: Warehouse, site_id: int) -> dict[date, DayMarks]:
    """Oldest first."""
    query = select(days.c.day, *(days.c[name] for name in DayMarks._fields)).filter_by(site_id=site_id)
    with warehouse.reading() as connection:
        return {day: DayMarks(*marks) for day, *marks in connection.execute(query.order_by(days.c.day))}


def good_day_before(marks: Mapping[date, DayMarks], day: date) -> date | None:
    """The latest that is not in doubt."""
    return max((one for one in marks if one < day and not marks[one].doubt), default=None)


def revise(connection: Connection, site_id: int, changed: Collection[date]) -> None:
    for batch in batches(changed):
        chosen = update(days).where(days.c.site_id == site_id, days.c.day.in_(batch))
        connection.execute(chosen.values(revision=days.c.revision + 1))


def store_doubt(connection: Connection, site_id: int, day: date, doubt: str) -> None:
    was = connection.scalar(select(days.c.doubt).filter_by(site_id=site_id, day=day))
    if was != (doubt := storable(doubt)):
        connection.execute(update(days).filter_by(site_id=site_id, day=day).values(doubt=doubt))
        revise(connection, site_id, [day] * (bool(was) != bool(doubt)))


def mark_exported(warehouse: Warehouse, site_id: int, revisions: Mapping[date, int]) -> None:
    with warehouse.writing() as connection:
        for day, revision in revisions.items():
            connection.execute(update(days).filter_by(site_id=site_id, day=day).values(exported=revision))


def allow_worse(warehouse: Warehouse, site_id: int, wanted: Collection[date], rules: str) -> None:
    with warehouse.writing() as connection:
        for batch in batches(wanted):
            connection.execute(
                update(days).where(days.c.site_id == site_id, days.c.day.in_(batch)).values(forced_for=rules)
            )
