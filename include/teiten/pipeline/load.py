"""load: puts a parsed day into the warehouse."""

import logging
from collections.abc import Iterator
from datetime import date

from teiten.archive.parsed import ParsedDay
from teiten.config.site import Site
from teiten.errors import DamageError
from teiten.extract.reader import ItemReader
from teiten.model import DayStats, Progress, Reading
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.how_read import how_read
from teiten.pipeline.parse import parse
from teiten.pipeline.step import StepResult, logged_progress, recorded
from teiten.text import count
from teiten.warehouse.database import through_deadlocks
from teiten.warehouse.days import LoadedDay
from teiten.warehouse.loading import load_day

log = logging.getLogger(__name__)
ROWS_FAILED = "their rows were not read"
UNSURE = "their pages were not read, or their lists were not confirmed without them"


def load(
    deployment: Deployment, site: Site, day: date, *, force: bool = False, progress: Progress | None = None
) -> StepResult:
    """`force` is for the parse that it may have to do first."""
    parsed = ParsedDay(deployment.archive, site.name, day)

    @through_deadlocks
    def put(site_id: int) -> tuple[DayStats, LoadedDay]:
        with deployment.warehouse.lock(f"the loads of {site.name}"):
            how, keys = how_read(deployment, site, site_id, day)
            header, readings = parsed.read()
            counted = _counted(map(keys.labelled, readings), header.stats.items, progress or logged_progress())
            now = deployment.now()
            return header.stats, load_day(
                deployment.warehouse, site_id, day, header.stats, counted, now, header.unseen, how
            )

    with recorded(deployment, site, day, "load") as (site_id, outcome):
        if (read_by := parsed.fingerprint()) != ItemReader(site).fingerprint(day):
            if read_by:
                log.info("The rules have changed since parse ran, so the day is parsed again first.")
            parse(deployment, site, day, force=force, progress=progress)
        try:
            stats, loaded = put(site_id)
        except DamageError as error:
            raise DamageError(f"{error} Run parse again to make it anew.") from None
        outcome.figures = {name: getattr(loaded, name) for name in ("seen", "held", "added", "changed", "removed")}
        outcome.summary = (
            f"{count(loaded.seen, 'item')} seen: {loaded.added:,} added, {loaded.changed:,} changed or returned,"
            f" {loaded.removed:,} removed."
        )
        if kept := loaded.held - loaded.seen:
            why = "the day has far fewer items than the site held" if not loaded.may_remove else stats.incomplete
            outcome.summary += (
                f" Kept {count(kept, 'unseen item')} as last seen: {why or (ROWS_FAILED if site.feed else UNSURE)}."
            )
        if loaded.stale:
            outcome.summary += f" Stale, after a week unread: {loaded.stale:,}."
    return outcome


def _counted(readings: Iterator[Reading], total: int, progress: Progress) -> Iterator[Reading]:
    done = 0
    for reading in readings:
        yield reading
        done += len(reading.items)
        progress("Items loaded", done, total)
