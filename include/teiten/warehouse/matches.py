"""What matching has found, what it has seen, and what people have decided."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, insert, or_, select, update

from teiten.model import Counterpart, Listed, digest, from_json
from teiten.warehouse.items import streamed
from teiten.warehouse.tables import counterparts, items, match_decisions, matched_items, sites, spans
from teiten.warehouse.writes import batches, upsert

THE_PAIR = 0
"""In place of an item's id: its digest stands for both sites' days."""
_SCALE = 10_000


class SitePair(NamedTuple):
    site_id: int
    other_site_id: int

    def rows_of(self, table: Table) -> ColumnElement[bool]:
        return (table.c.site_id == self.site_id) & (table.c.other_site_id == self.other_site_id)


class Decision(NamedTuple):
    """The ids are None while a site has no such item, as it may again after a replay."""

    item: int | None
    other: int | None
    key: str
    other_key: str
    accepted: bool
    by: str
    at: datetime


def listed_on(connection: Connection, site_id: int, day: date, since: date, kept: Collection[int]) -> list[Listed]:
    """As they were last seen by that day. Of those that were removed before `since`, only `kept`."""
    values = spans.c["title", "variant", "brand", "mpn", "gtin", "price", "currency"]
    query = select(items.c.id, items.c.item_key, *values, items.c.first_seen, spans.c.removed_on).join_from(
        spans, items
    )
    query = query.where(spans.c.site_id == site_id, spans.c.first_day <= day, spans.c.next_day > day)
    return [
        Listed._make((*row[:7], float(row[7] or 0), row[8], row[9], row[10] if row[10] and row[10] <= day else None))
        for row in streamed(connection, query.order_by(items.c.id))
        if not row[10] or row[10] >= since or row[0] in kept
    ]


def digests_matched(connection: Connection, pair: SitePair, *, of_items: bool = True) -> dict[int, str]:
    query = select(matched_items.c.item_id, matched_items.c.digest).where(pair.rows_of(matched_items))
    return dict(streamed(connection, query if of_items else query.where(matched_items.c.item_id == THE_PAIR)))


def save_digests(connection: Connection, pair: SitePair, new: Mapping[int, str], gone: Iterable[int]) -> None:
    for ids in batches(gone):
        connection.execute(delete(matched_items).where(pair.rows_of(matched_items), matched_items.c.item_id.in_(ids)))
    for batch in batches(new.items()):
        upsert(connection, matched_items, [pair._asdict() | {"item_id": one, "digest": text} for one, text in batch])


def matched_with(connection: Connection, site_id: int) -> list[str]:
    query = select(sites.c.name).join(matched_items, matched_items.c.other_site_id == sites.c.id)
    query = query.where(matched_items.c.site_id == site_id, matched_items.c.item_id == THE_PAIR, ~sites.c.retired)
    return sorted(connection.scalars(query))


def stored_counterparts(connection: Connection, pair: SitePair) -> dict[Counterpart, bool]:
    """Each with whether it is matched."""
    columns = counterparts.c["item_id", "other_item_id", "score", "ground", "doubt", "reason", "matched"]
    return {
        Counterpart(item, other, score / _SCALE, *rest): bool(matched)
        for item, other, score, *rest, matched in connection.execute(select(*columns).where(pair.rows_of(counterparts)))
    }


def save_counterparts(
    connection: Connection, pair: SitePair, was: Mapping[Counterpart, bool], now: Mapping[Counterpart, bool]
) -> None:
    same = (counterparts.c.item_id == bindparam("item")) & (counterparts.c.other_item_id == bindparam("other"))
    same &= pair.rows_of(counterparts)
    for batch in batches(one for one in was if one not in now):
        connection.execute(delete(counterparts).where(same), [{"item": one.item, "other": one.other} for one in batch])
    for batch in batches(one for one in now if was.get(one, now[one]) != now[one]):
        flipped = [{"item": one.item, "other": one.other, "matched": now[one]} for one in batch]
        connection.execute(update(counterparts).where(same), flipped)
    for batch in batches(one for one in now if one not in was):
        rows = [
            pair._asdict()
            | {"item_id": one.item, "other_item_id": one.other, "score": round(one.score * _SCALE), "matched": now[one]}
            | {"ground": one.ground, "doubt": one.doubt, "reason": one.reason}
            for one in batch
        ]
        connection.execute(insert(counterparts), rows)


def decisions_of(connection: Connection, pair: SitePair) -> list[Decision]:
    """Oldest first. Each finds its items again through an edited key, and through a replay that made them anew."""
    query = select(match_decisions).where(pair.rows_of(match_decisions))
    rows = connection.execute(query.order_by(match_decisions.c.decided_at, match_decisions.c.hash)).all()
    ours = _ids_now(connection, pair.site_id, {(row.item_id, row.item_key) for row in rows})
    theirs = _ids_now(connection, pair.other_site_id, {(row.other_item_id, row.other_key) for row in rows})
    return [
        Decision(
            ours.get((row.item_id, row.item_key)),
            theirs.get((row.other_item_id, row.other_key)),
            *(row.item_key, row.other_key, bool(row.accepted), row.decided_by, row.decided_at),
        )
        for row in rows
    ]


def save_decisions(
    connection: Connection, pair: SitePair, new: Sequence[Decision], replaced: Sequence[Decision]
) -> None:
    for batch in batches(map(_hash_of, replaced)):
        connection.execute(
            delete(match_decisions).where(pair.rows_of(match_decisions), match_decisions.c.hash.in_(batch))
        )
    for some in batches(new):
        rows = [
            pair._asdict()
            | {"hash": _hash_of(one), "item_id": one.item, "other_item_id": one.other, "item_key": one.key}
            | {"other_key": one.other_key, "accepted": one.accepted, "decided_by": one.by, "decided_at": one.at}
            for one in some
        ]
        upsert(connection, match_decisions, rows)


def _hash_of(one: Decision) -> str:
    return digest(digest(one.key) + digest(one.other_key))


def _ids_now(connection: Connection, site_id: int, wanted: set[tuple[int, str]]) -> dict[tuple[int, str], int]:
    query = select(items.c.id, items.c.item_key, items.c.former_keys).where(items.c.site_id == site_id)
    had, has = set[tuple[int, str]](), dict[str, int]()
    for batch in batches(wanted):
        named = or_(items.c.id.in_([one for one, _ in batch]), items.c.key_hash.in_([digest(key) for _, key in batch]))
        for item_id, key, former in connection.execute(query.where(named)):
            had.update((item_id, one) for one in (key, *from_json(former or "[]")))
            has[key] = item_id
    if any(one not in had and one[1] not in has for one in wanted):  # it may have been joined to another
        for item_id, _, former in streamed(connection, query.where(items.c.former_keys.is_not(None))):
            has |= {key: item_id for key in from_json(former) if key not in has}
    return {one: one[0] if one in had else has[one[1]] for one in wanted if one in had or one[1] in has}
