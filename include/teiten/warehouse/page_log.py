"""Reads the page log, with how long each line has stood in it."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, and_, func, or_, select

from teiten.model import NOT_FOUND, trouble_named
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import day_stats, page_log


class LogLine(NamedTuple):
    """A line of the page log, and since when it has stood."""

    day: date
    url: str
    kind: str
    field: str | None
    message: str
    since: date  # the page has failed in this way on every parsed day from then on


_Fault = tuple[str, str, str | None]


def parsed_days(warehouse: Warehouse, site_id: int) -> list[date]:
    with warehouse.reading() as connection:
        return list(connection.scalars(select(day_stats.c.day).filter_by(site_id=site_id).order_by(day_stats.c.day)))


def log_lines(warehouse: Warehouse, site_id: int, first: date, last: date, **only: str) -> Iterator[LogLine]:
    """`only` may hold a `kind` and a `field`."""
    days = parsed_days(warehouse, site_id)
    since: dict[_Fault, date] | None = None
    with warehouse.reading() as connection:
        for day in (day for day in days if first <= day <= last):
            lines = _lines(connection, site_id, day, only)
            if since is None:
                since, lasting = {}, {fault for fault, _ in lines}
                for earlier in (earlier for earlier in reversed(days) if earlier < day and lasting):
                    lasting &= {fault for fault, _ in _lines(connection, site_id, earlier, only)}
                    since |= dict.fromkeys(lasting, earlier)
            since = {fault: since.get(fault, day) for fault, _ in lines}
            yield from (LogLine(day, *fault, message, since[fault]) for fault, message in lines)


def _lines(connection: Connection, site_id: int, day: date, only: dict[str, str]) -> list[tuple[_Fault, str]]:
    log = page_log.c
    query = select(log.url, log.kind, log.field, log.message).filter_by(site_id=site_id, day=day, **only)
    rows = connection.execute(query.order_by(log.kind, log.field, log.url))
    return [((url, kind, field), message) for url, kind, field, message in rows]


class LogGroup(NamedTuple):
    """A day's page log lines of one kind and field."""

    trouble: str
    field: str | None
    total: int
    lines: list[tuple[str, str]]  # the first few addresses, each with its message


def log_groups(connection: Connection, site_id: int, day: date, most: int) -> list[LogGroup]:
    """The largest first, with up to `most` lines each."""
    log, groups = page_log.c, []
    not_found = and_(log.kind == "server", or_(*map(log.message.startswith, NOT_FOUND)))
    for chosen in (not_found, ~not_found):
        of_the_day = (log.site_id == site_id, log.day == day, chosen)
        sizes = select(log.kind, log.field, func.count()).where(*of_the_day).group_by(log.kind, log.field)
        for kind, field, total in connection.execute(sizes).all():
            lines = select(log.url, log.message).where(*of_the_day).filter_by(kind=kind, field=field)
            first = [(url, message) for url, message in connection.execute(lines.order_by(log.url).limit(most))]
            groups.append(LogGroup(trouble_named(kind, first[0][1]), field, total, first))
    return sorted(groups, key=lambda group: (-group.total, group.trouble, group.field or ""))
