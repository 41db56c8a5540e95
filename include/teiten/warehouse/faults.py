"""What went wrong on a site: the days on which each check alerted, and a day's page log in groups."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from teiten.model import CHECKS, Check
from teiten.warehouse.tables import page_log, verdicts


class LogGroup(NamedTuple):
    """A day's page log lines of one kind and field."""

    kind: str
    field: str | None
    total: int
    lines: list[tuple[str, str]]  # the first few addresses, each with its message


def red_days(connection: Connection, site_id: int, first: date, last: date) -> dict[Check, set[date]]:
    query = select(verdicts.c.check_name, verdicts.c.day).filter_by(site_id=site_id, status="alert")
    rows = connection.execute(query.where(verdicts.c.day.between(first, last))).all()
    return {check: {day for name, day in rows if name == check} for check in CHECKS}


def log_groups(connection: Connection, site_id: int, day: date, most: int) -> list[LogGroup]:
    """The largest first, with up to `most` lines each."""
    log, groups = page_log.c, []
    sizes = select(log.kind, log.field, func.count()).filter_by(site_id=site_id, day=day).group_by(log.kind, log.field)
    for kind, field, total in connection.execute(sizes).all():
        lines = select(log.url, log.message).filter_by(site_id=site_id, day=day, kind=kind, field=field)
        first = connection.execute(lines.order_by(log.url).limit(most))
        groups.append(LogGroup(kind, field, total, [(url, message) for url, message in first]))
    return sorted(groups, key=lambda group: (-group.total, group.kind, group.field or ""))
