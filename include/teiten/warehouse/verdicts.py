"""Stored verdicts."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime

from sqlalchemy import Connection, select, update

from teiten.model import CHECKS, Check, Verdict
from teiten.text import storable
from teiten.warehouse.tables import verdicts
from teiten.warehouse.writes import upsert


def store_verdicts(connection: Connection, site_id: int, day: date, found: Iterable[Verdict], now: datetime) -> None:
    where = {"site_id": site_id, "day": day, "checked_at": now}
    rows = [
        where
        | {"check_name": v.check, "status": v.status, "detail": storable(v.detail), "cause": v.cause}
        | {"url": storable(v.url) or None, "field": v.field or None}
        for v in found
    ]
    upsert(connection, verdicts, rows)


def stored_verdicts(connection: Connection, site_id: int, day: date) -> list[Verdict]:
    rows = connection.execute(select(verdicts).filter_by(site_id=site_id, day=day))
    found = [Verdict(row.check_name, row.status, row.detail, row.cause, row.url or "", row.field or "") for row in rows]
    return sorted(found, key=lambda verdict: CHECKS.index(verdict.check))


def leave_pending(connection: Connection, site_id: int, day: date, pending: bool) -> None:
    """Whether the next night is to judge the day again, whatever its verdicts come to say meanwhile."""
    connection.execute(
        update(verdicts).filter_by(site_id=site_id, day=day, check_name="crawl").values(left_pending=pending)
    )


def judged_days(connection: Connection, site_id: int, first: date, last: date) -> dict[date, bool]:
    """Oldest first, each with whether its crawl is pending."""
    query = select(verdicts.c.day, verdicts.c.status).filter_by(site_id=site_id, check_name="crawl")
    rows = connection.execute(query.where(verdicts.c.day.between(first, last)).order_by(verdicts.c.day))
    return {day: status == "pending" for day, status in rows}


def red_days(connection: Connection, site_id: int, first: date, last: date) -> dict[Check, set[date]]:
    query = select(verdicts.c.check_name, verdicts.c.day).filter_by(site_id=site_id, status="alert")
    rows = connection.execute(query.where(verdicts.c.day.between(first, last))).all()
    return {check: {day for name, day in rows if name == check} for check in CHECKS}


def days_by_broken_field(connection: Connection, site_id: int, first: date, last: date) -> dict[str, set[date]]:
    query = select(verdicts.c.field, verdicts.c.day).filter_by(site_id=site_id, status="alert")
    found = defaultdict(set)
    for name, day in connection.execute(query.where(verdicts.c.day.between(first, last))):
        found[name].add(day)
    return found
