"""What the checks read about one site."""

from collections.abc import Collection
from datetime import date, datetime

import msgspec
from sqlalchemy import Connection, Date, Integer, bindparam, func, select

from teiten.model import PARSER, REREAD, Arrivals, DayStats, Fields, Step, StepRecord, from_json
from teiten.warehouse.comparisons import read_by_day
from teiten.warehouse.tables import accepted_days, comparisons, day_stats, days, items, sites, spans, steps, verdicts

_decode_stats = msgspec.json.Decoder(DayStats).decode
_SITE, _DAY, _FIRST = bindparam("site", type_=Integer), bindparam("day", type_=Date), bindparam("first", type_=Date)
# Built once, since building a statement costs more than running it and every site needs each of them.
_ARRIVALS = (
    select(days.c.day, days.c.added, days.c.changed + days.c.removed, days.c.may_remove, days.c.stale)
    .where(days.c.site_id == _SITE, days.c.day.between(_FIRST, _DAY))
    .order_by(days.c.day)
)
_STATS = select(day_stats.c.day, day_stats.c.stats).where(
    day_stats.c.site_id == _SITE, day_stats.c.day.in_(bindparam("days", expanding=True))
)
_STEPS = select(steps).where(steps.c.site_id == _SITE, steps.c.day == _DAY)
_BEGUN = select(func.min(steps.c.day)).where(steps.c.site_id == _SITE, steps.c.status != "skipped")
_KNOWN_SINCE = select(sites.c.created_at).where(sites.c.id == _SITE)
_RUN_AFTER = select(steps.c.day).where(steps.c.site_id == _SITE, steps.c.day > _DAY).distinct()
_ACCEPTED = select(accepted_days.c.day).where(accepted_days.c.site_id == _SITE)
_ALERTED = (
    select(verdicts.c.day)
    .where(verdicts.c.site_id == _SITE, verdicts.c.status == "alert")
    .union(select(days.c.day).where(days.c.site_id == _SITE, days.c.doubt != ""))
)
_PENDING = select(verdicts.c.day).where(
    verdicts.c.site_id == _SITE, verdicts.c.check_name == "crawl", verdicts.c.left_pending
)
_REREADS = select(verdicts.c.day, verdicts.c.checked_at).where(
    verdicts.c.site_id == _SITE, verdicts.c.status == "pending", verdicts.c.cause == REREAD
)
_SAMPLE = (
    select(items.c.key_hash, spans.c.url, spans.c.fields, items.c.product_key != items.c.item_key)
    .join_from(items, spans)
    .where(items.c.site_id == _SITE, items.c.last_seen >= _DAY)
    .where(spans.c.next_day > _DAY, spans.c.first_day <= _DAY, spans.c.last_day >= _DAY)
    .order_by(items.c.key_hash)
    .limit(bindparam("most"))
)


class CheckQueries:
    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection, self._site = connection, {"site": site_id}

    def begun(self) -> date | None:
        """The first day on which the site ran."""
        first: date | None = self._connection.scalar(_BEGUN, self._site)
        return first

    def known_since(self) -> datetime | None:
        moment: datetime | None = self._connection.scalar(_KNOWN_SINCE, self._site)
        return moment

    def days_run_after(self, day: date) -> list[date]:
        return list(self._connection.scalars(_RUN_AFTER, self._site | {"day": day}))

    def arrivals(self, first: date, last: date) -> list[Arrivals]:
        rows = self._connection.execute(_ARRIVALS, self._site | {"first": first, "day": last})
        return [Arrivals(*row) for row in rows.all()]

    def accepted(self) -> frozenset[date]:
        return frozenset(self._connection.scalars(_ACCEPTED, self._site))

    def alerted(self) -> set[date]:
        return set(self._connection.scalars(_ALERTED, self._site))

    def pending(self) -> set[date]:
        return set(self._connection.scalars(_PENDING, self._site))

    def rereads(self) -> dict[date, datetime]:
        """The days that someone has asked to be read again, and when."""
        return {row.day: row.checked_at for row in self._connection.execute(_REREADS, self._site)}

    def steps(self, day: date) -> dict[Step, StepRecord]:
        return {
            row.step: StepRecord(
                row.step, row.status, row.message, from_json(row.figures), row.started_at, row.finished_at
            )
            for row in self._connection.execute(_STEPS, self._site | {"day": day})
        }

    def stats(self, wanted: Collection[date]) -> dict[date, DayStats]:
        rows = self._connection.execute(_STATS, self._site | {"days": list(wanted)})
        return {day: _decode_stats(text) for day, text in rows}

    def parsers(self) -> dict[date, str]:
        """The version that read each loaded day, oldest first."""
        return {day: how.get(PARSER, "") for day, how in read_by_day(self._connection, self._site["site"]).items()}

    def read_alike(self, day: date, keys: Collection[str]) -> dict[str, tuple[Fields, Fields]]:
        """By key digest, the values before and on the day, where the stored ones do not compare. Empty if alike."""
        query = select(items.c.key_hash, comparisons.c.old_fields, comparisons.c.new_fields).join_from(
            comparisons, items, comparisons.c.item_id == items.c.id
        )
        query = query.where(comparisons.c.site_id == _SITE, comparisons.c.day == day, items.c.key_hash.in_(keys))
        rows = self._connection.execute(query, self._site)
        return {key: (from_json(old or "{}"), from_json(new or "{}")) for key, old, new in rows}

    def sample(self, day: date, most: int) -> list[tuple[str, str, Fields, bool]]:
        """Key digest, address, fields and whether it is a variant, of the day's items with the lowest digests."""
        rows = self._connection.execute(_SAMPLE, self._site | {"day": day, "most": most})
        return [(key, url, from_json(fields), bool(variant)) for key, url, fields, variant in rows.all()]
