"""Decides, day by day, which of the items that were not seen are removed."""

from collections import Counter, defaultdict, deque
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Row, bindparam, exists, func, select, update

from teiten.keys import by_title, product_key
from teiten.model import RULE_EDITED, STALE_AFTER, digest, far_fewer, from_json
from teiten.warehouse.day_marks import revise
from teiten.warehouse.days import DaySize, sizes_before, usual_size, with_acceptance
from teiten.warehouse.items import is_compared
from teiten.warehouse.tables import FIELDS_DIGEST, NEVER, comparisons, days, items, missed, spans
from teiten.warehouse.writes import update_by_id


class _Absence(NamedTuple):
    """What follows a span: the item was not seen after `last_day` and before `next_day`."""

    span_id: int
    item_id: int
    last_day: date
    next_day: date
    removed_on: date | None
    reason: str | None
    url: str
    key: str
    former_keys: str | None
    title: str | None


def decide_removals(connection: Connection, site_id: int, since: date) -> None:
    """Work out removals and counts from `since` on. Each day's depend on those before it, never on those after."""
    later = connection.execute(with_acceptance(site_id).where(days.c.day >= since).order_by(days.c.day)).all()
    if not later:
        return
    levels = sizes_before(connection, site_id, since)
    absences = _absences(connection, site_id, since, later[-1].day)
    added, dropped = _count_added(connection, site_id, since), _dropped(connection, site_id)
    coming, unseen, removals, counts = deque(absences), list[_Absence](), dict[int, tuple[date, str | None]](), []
    products = _Products(connection, site_id, since, absences)
    for row in later:
        while coming and coming[0].last_day < row.day:
            unseen.append(coming.popleft())
        unseen = [absence for absence in unseen if absence.next_day > row.day]
        may_remove = (
            row.accepted
            or row.any_size
            or not far_fewer(min(row.reached, row.seen + row.deferred), usual_size(levels, row.day))
        )
        ours = {
            one.span_id for one in unseen if any(one.last_day < on <= row.day for on in dropped.get(one.item_id, ()))
        }
        found = _removed(connection, row, unseen, products) if unseen and (may_remove or ours) else {}
        removed = {
            span_id: RULE_EDITED if span_id in ours else reason
            for span_id, reason in found.items()
            if may_remove or (span_id in ours and reason == "left its page")  # its page gives other items now
        }
        removals |= {span_id: (row.day, reason) for span_id, reason in removed.items()}
        unseen = [absence for absence in unseen if absence.span_id not in removed]
        held = row.seen + len(unseen)
        size = min(held, max(row.reached, row.seen + row.deferred, levels[-1].size if levels else 0))
        levels.append(DaySize(row.day, held, size, row.listed, row.accepted))
        counts.append(
            {
                "which": row.day,
                "may_remove": may_remove,
                "held": held,
                "size": size,
                "added": added.get(row.day, 0),
                "removed": sum(reason != RULE_EDITED for reason in removed.values()),
                "stale": sum(absence.last_day <= row.day - STALE_AFTER for absence in unseen),
            }
        )
    decided = ((one, removals.get(one.span_id, (None, None))) for one in absences)
    altered = [(one, on, why) for one, (on, why) in decided if (on, why) != (one.removed_on, one.reason)]
    _store(connection, altered)
    if moved := {
        day for one, on, _ in altered for day in (on, one.removed_on, min(one.next_day, later[-1].day)) if day
    }:
        revise(connection, site_id, [row.day for row in later if min(moved) <= row.day <= max(moved)])
    changed = _count_changed(connection, site_id, since)
    rows = [row | {"changed": changed.get(row["which"], 0)} for row in counts]
    connection.execute(update(days).where(days.c.site_id == site_id, days.c.day == bindparam("which")), rows)


def _absences(connection: Connection, site_id: int, since: date, latest: date) -> list[_Absence]:
    span = spans.c
    ends = (span.last_day, span.next_day, span.removed_on, span.removal_reason)
    query = select(span.id, span.item_id, *ends, span.url, items.c.item_key, items.c.former_keys, span.title)
    query = query.join_from(spans, items).where(span.site_id == site_id, span.ends_on >= since, span.last_day < latest)
    return sorted(map(_Absence._make, connection.execute(query)), key=lambda absence: absence.last_day)


class _Products:
    """On which days the product of an absent item was seen: its page or, with `key_parts`, its row."""

    def __init__(self, connection: Connection, site_id: int, since: date, absences: list[_Absence]) -> None:
        self._connection, self._absences = connection, absences
        query = select(spans.c.url, items.c.item_key, spans.c.first_day, spans.c.last_day).join_from(spans, items)
        self._query = query.where(spans.c.site_id == site_id, spans.c.ends_on > since, spans.c.last_day >= since)
        self._seen: dict[int, dict[str, list[tuple[date, date]]]] = {}

    def seen(self, absence: _Absence, day: date, key_parts: int) -> bool:
        def product(url: str, key: str) -> str:
            return product_key(key, key_parts) if key_parts else url

        if key_parts not in self._seen:
            wanted = {product(one.url, one.key) for one in self._absences}
            found = self._seen[key_parts] = defaultdict(list)
            for url, key, first, last in self._connection.execute(self._query):
                if (name := product(url, key)) in wanted:
                    found[name].append((first, last))
        return any(first <= day <= last for first, last in self._seen[key_parts][product(absence.url, absence.key)])


def _removed(
    connection: Connection, loaded: Row[Any], unseen: list[_Absence], products: _Products
) -> dict[int, str | None]:
    """With their reasons. Release 0.1 stored none for a page that was gone."""
    query = select(missed.c.hash, missed.c.gone, missed.c.reason).filter_by(site_id=loaded.site_id, day=loaded.day)
    said = {row.hash: row for row in connection.execute(query)}
    removed: dict[int, str | None] = {}
    for one in unseen:
        keys = (one.key, *(key for key in from_json(one.former_keys or "[]") if "://" not in key))
        names = map(digest, (*(name for key in keys for name in (key, product_key(key, loaded.key_parts))), one.url))
        if one.title and digest(by_title(one.title)) in said:
            continue
        if found := [said[name] for name in names if name in said]:
            if all(row.gone for row in found):
                removed[one.span_id] = found[0].reason
        elif (loaded.key_parts and products.seen(one, loaded.day, loaded.key_parts)) or (
            loaded.by_page and products.seen(one, loaded.day, 0)
        ):
            removed[one.span_id] = "left its page"
        elif loaded.confirmed:
            removed[one.span_id] = "no longer listed"
    return removed


def _count_changed(connection: Connection, site_id: int, since: date) -> dict[date, int]:
    """Items that returned or have other values; not those that only moved to another address."""
    old = spans.alias("earlier")
    differs = func.substr(old.c.digest, 1, FIELDS_DIGEST) != func.substr(spans.c.digest, 1, FIELDS_DIGEST)
    follows = (old.c.item_id == spans.c.item_id) & (old.c.next_day == spans.c.first_day)
    where = (spans.c.site_id == site_id, spans.c.ends_on > since, follows, differs | old.c.removed_on.is_not(None))
    begun = _count_by_day(connection, spans.c.first_day, since, *where, ~is_compared(site_id))
    alike = (comparisons.c.site_id == site_id, comparisons.c.new_fields.is_not(None))
    return Counter(begun) + Counter(_count_by_day(connection, comparisons.c.day, since, *alike))


def _count_added(connection: Connection, site_id: int, since: date) -> dict[date, int]:
    same = (comparisons.c.item_id == items.c.id) & (comparisons.c.day == items.c.first_seen)
    ours = exists().where(comparisons.c.site_id == site_id, same)
    return _count_by_day(connection, items.c.first_seen, since, items.c.site_id == site_id, ~ours)


def _dropped(connection: Connection, site_id: int) -> dict[int, list[date]]:
    """For each item, the days whose rules no longer make it one."""
    found, query = defaultdict(list), select(comparisons.c.item_id, comparisons.c.day)
    for item_id, day in connection.execute(query.where(comparisons.c.site_id == site_id, comparisons.c.dropped)):
        found[item_id].append(day)
    return found


def _count_by_day(connection: Connection, day: Column[date], since: date, *where: Any) -> dict[date, int]:
    query = select(day, func.count()).where(day >= since, *where).group_by(day)
    return dict(connection.execute(query).all())


def _store(connection: Connection, decided: list[tuple[_Absence, date | None, str | None]]) -> None:
    ends = [
        {"row_id": one.span_id, "removed_on": on, "ends_on": on or one.next_day, "removal_reason": why}
        for one, on, why in decided
    ]
    update_by_id(connection, spans, ends)
    latest = [{"row_id": one.item_id, "removed_on": on} for one, on, _ in decided if one.next_day == NEVER]
    update_by_id(connection, items, latest)
