"""Decides, day by day, which of the items that were not seen are removed."""

from collections import deque
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, bindparam, func, select, update

from teiten.model import digest, far_fewer
from teiten.warehouse.days import DaySize, sizes_before, usual_size, with_acceptance
from teiten.warehouse.tables import FIELDS_DIGEST, NEVER, days, items, missed, spans
from teiten.warehouse.writes import update_by_id


class _Absence(NamedTuple):
    """What follows a span: the item was not seen after `last_day` and before `next_day`."""

    span_id: int
    item_id: int
    last_day: date
    next_day: date
    removed_on: date | None
    url: str
    key_hash: str


def decide_removals(connection: Connection, site_id: int, since: date) -> None:
    """Work out removals and counts from `since` on. Each day's depend on those before it, never on those after."""
    later = connection.execute(with_acceptance(site_id).where(days.c.day >= since).order_by(days.c.day)).all()
    if not later:
        return
    levels = sizes_before(connection, site_id, since)
    absences = _absences(connection, site_id, since, later[-1].day)
    added = _count_by_day(connection, items.c.first_seen, since, items.c.site_id == site_id)
    coming, unseen, removals, counts = deque(absences), list[_Absence](), dict[int, date](), []
    for row in later:
        while coming and coming[0].last_day < row.day:
            unseen.append(coming.popleft())
        unseen = [absence for absence in unseen if absence.next_day > row.day]
        may_remove = row.accepted or not far_fewer(
            min(row.reached, row.seen + row.deferred), usual_size(levels, row.day)
        )
        removed = _removed(connection, site_id, row.day, row.complete, unseen) if may_remove and unseen else set()
        removals |= dict.fromkeys(removed, row.day)
        unseen = [absence for absence in unseen if absence.span_id not in removed]
        levels.append(DaySize(row.day, row.seen + len(unseen), row.listed, row.accepted))
        counts.append(
            {
                "which": row.day,
                "may_remove": may_remove,
                "held": levels[-1].held,
                "added": added.get(row.day, 0),
                "removed": len(removed),
            }
        )
    _store(connection, [(one, on) for one in absences if (on := removals.get(one.span_id)) != one.removed_on])
    changed = _count_changed(connection, site_id, since)
    rows = [row | {"changed": changed.get(row["which"], 0)} for row in counts]
    connection.execute(update(days).where(days.c.site_id == site_id, days.c.day == bindparam("which")), rows)


def _absences(connection: Connection, site_id: int, since: date, latest: date) -> list[_Absence]:
    span = spans.c
    query = select(span.id, span.item_id, span.last_day, span.next_day, span.removed_on, span.url, items.c.key_hash)
    query = query.join_from(spans, items).where(span.site_id == site_id, span.ends_on >= since, span.last_day < latest)
    return sorted((_Absence(*row) for row in connection.execute(query)), key=lambda absence: absence.last_day)


def _removed(connection: Connection, site_id: int, day: date, complete: bool, unseen: list[_Absence]) -> set[int]:
    query = select(missed.c.hash, missed.c.gone).where(missed.c.site_id == site_id, missed.c.day == day)
    gone: dict[str, bool] = dict(connection.execute(query).all())
    return {one.span_id for one in unseen if gone.get(one.key_hash, gone.get(digest(one.url), complete))}


def _count_changed(connection: Connection, site_id: int, since: date) -> dict[date, int]:
    """Items that returned or have other values; not those that only moved to another address."""
    old = spans.alias("earlier")
    differs = func.substr(old.c.digest, 1, FIELDS_DIGEST) != func.substr(spans.c.digest, 1, FIELDS_DIGEST)
    follows = (old.c.item_id == spans.c.item_id) & (old.c.next_day == spans.c.first_day)
    where = (spans.c.site_id == site_id, spans.c.ends_on > since, follows, differs | old.c.removed_on.is_not(None))
    return _count_by_day(connection, spans.c.first_day, since, *where)


def _count_by_day(connection: Connection, day: Column[date], since: date, *where: Any) -> dict[date, int]:
    query = select(day, func.count()).where(day >= since, *where).group_by(day)
    return dict(connection.execute(query).all())


def _store(connection: Connection, decided: list[tuple[_Absence, date | None]]) -> None:
    ends = [{"row_id": one.span_id, "removed_on": on, "ends_on": on or one.next_day} for one, on in decided]
    update_by_id(connection, spans, ends)
    latest = [{"row_id": one.item_id, "removed_on": on} for one, on in decided if one.next_day == NEVER]
    update_by_id(connection, items, latest)
