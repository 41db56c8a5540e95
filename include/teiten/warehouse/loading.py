"""Puts one day into the warehouse, in one transaction."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from teiten.model import DayStats, Fields, ReadBy, Reading, Removal, digest, to_json
from teiten.warehouse.comparisons import Compare, compare_days
from teiten.warehouse.database import Warehouse, through_deadlocks
from teiten.warehouse.day_marks import revise
from teiten.warehouse.days import LoadedDay
from teiten.warehouse.history import DayWriter, SeenItem
from teiten.warehouse.identity import Identities
from teiten.warehouse.removal import decide_removals
from teiten.warehouse.tables import accepted_days, days, missed, sites, spans
from teiten.warehouse.timeline import DayNeighbours
from teiten.warehouse.writes import batches, insert_if_absent, upsert


@dataclass(frozen=True)
class HowRead:
    """What a load has to know of the rules behind its readings."""

    read_by: ReadBy = field(default_factory=dict)
    keyed_by: str = ""
    key_parts: int = 0  # as Site has it
    new_keys: Mapping[int, str] = field(default_factory=dict)  # by item id, after an edit of `key`
    shared: Collection[str] = ()  # keys that different products have on this day, and had not before
    label: Callable[[str, Fields], str] = lambda url, _: url  # tells those apart
    moved: Mapping[str, str] = field(default_factory=dict)  # the new key of each address that redirects for good
    compare: Compare = lambda *_: ()


def load_day(
    warehouse: Warehouse,
    site_id: int,
    day: date,
    stats: DayStats,
    readings: Iterable[Reading],
    now: datetime,
    unseen: Mapping[str, Removal | None] | None = None,
    how: HowRead | None = None,
) -> LoadedDay:
    """No key may come twice in `readings`.

    `unseen` says, by the digest of an address or a key, why its items are removed, or with None that they stay.
    """
    gone, stated, how = dict(unseen or {}), set[str](), how or HowRead()

    def seen_items() -> Iterator[SeenItem]:
        for reading in readings:
            staying = [*[reading.url] * reading.unread, *reading.unread_keys]
            if reading.plain and not stats.variants:  # the rule for variants may be broken
                staying += reading.plain if stats.key_parts else [reading.url]
            if reading.removal and (hashed := digest(reading.url)) not in stated:
                gone[hashed] = reading.removal
            for hashed in map(digest, staying):
                gone[hashed] = None
                stated.add(hashed)
            yield from (SeenItem.of(reading.url, item) for item in reading.items)

    with history_lock(warehouse, site_id), warehouse.writing() as connection:
        slot, identities = _slot(connection, site_id, day), Identities(connection, site_id, now)
        identities.rekey(how.keyed_by, how.new_keys)
        identities.split(how.shared, how.label)
        writer = DayWriter(connection, site_id, slot, now)
        writer.write(seen_items())
        writer.close_unseen()
        where = {"site_id": site_id, "day": day}
        connection.execute(delete(missed).filter_by(**where))
        for batch in batches(gone.items()):
            connection.execute(
                insert(missed), [where | {"hash": h, "gone": bool(why), "reason": why} for h, why in batch]
            )
        facts = {
            "field_types": to_json(
                {name: "list" if field.many else field.type for name, field in stats.fields.items()}
            ).decode(),
            "complete": not stats.incomplete,
            "confirmed": stats.confirmed,
            "by_page": stats.by_page,
            "any_size": stats.any_size,
            "key_parts": stats.key_parts,
            "seen": stats.items,
            "listed": stats.listed_items,
            "reached": stats.reached,
            "deferred": stats.deferred,
            "loaded_at": now,
            "read_by": to_json(how.read_by).decode(),
            "forced_for": "",
        }
        unsettled = {"may_remove": False, "held": 0, "added": 0, "changed": 0, "removed": 0}
        upsert(connection, days, [where | facts | unsettled])
        identities.follow_moves(day, how.moved)
        identities.name_products(how.key_parts)
        revise(connection, site_id, identities.renamed)
        _settle(connection, site_id, slot, identities.touched, how.compare)
        connection.execute(update(sites).where(sites.c.id == site_id, sites.c.retired).values(retired=False))
        return LoadedDay.of(connection.execute(select(days).filter_by(**where)).one())


def _settle(connection: Connection, site_id: int, slot: DayNeighbours, touched: set[date], compare: Compare) -> None:
    """Updates what follows from the day: removals, comparisons, and the marks of the days that it bears on."""
    day, carried_to = slot.day, slot.after or slot.day
    touched = touched | {day, carried_to}
    if slot.after:
        query = select(spans.c.next_day, spans.c.ends_on).where(spans.c.site_id == site_id, spans.c.ends_on > day)
        for next_day, ends_on in connection.execute(
            query.where(spans.c.last_day.between(slot.before or day, day)).distinct()
        ):
            touched.add(next_day)
            carried_to = max(carried_to, ends_on)
    decide_removals(connection, site_id, min(touched))
    for altered in compare_days(connection, site_id, touched, compare):
        decide_removals(connection, site_id, altered)  # what it removes is not held when the next day is compared
    of_site = update(days).where(days.c.site_id == site_id)
    connection.execute(of_site.where(days.c.day.between(day, carried_to)).values(revision=days.c.revision + 1))
    revise(connection, site_id, touched)
    unsure = days.c.day.between(day, slot.after or day) | ((days.c.day > day) & (days.c.doubt != ""))
    connection.execute(of_site.where(unsure).values(doubt=None, revision=days.c.revision + 1))


@through_deadlocks
def accept_day(warehouse: Warehouse, site_id: int, day: date, by: str, now: datetime) -> None:
    """Take the day as the new normal, so that it may remove what it did not see."""
    with history_lock(warehouse, site_id), warehouse.writing() as connection:
        row = {"site_id": site_id, "day": day, "accepted_by": by, "accepted_at": now}
        insert_if_absent(connection, accepted_days, [row])
        decide_removals(connection, site_id, day)


def history_lock(warehouse: Warehouse, site_id: int) -> AbstractContextManager[None]:
    return warehouse.lock(f"the history of site {site_id}")


def _slot(connection: Connection, site_id: int, day: date) -> DayNeighbours:
    of_site = days.c.site_id == site_id
    before = connection.scalar(select(func.max(days.c.day)).where(of_site, days.c.day < day))
    after = connection.scalar(select(func.min(days.c.day)).where(of_site, days.c.day > day))
    return DayNeighbours(before, day, after)
