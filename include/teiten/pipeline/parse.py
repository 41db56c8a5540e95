"""parse: reads a day by today's site file, and stores the readings for `load`."""

from datetime import date

from teiten.archive.parsed import FORMAT, ParsedDay, ParseHeader
from teiten.config.site import Site
from teiten.errors import SupersededError
from teiten.model import Progress
from teiten.pipeline.day_parse import ParseResult, parsed
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.error_tracking import track_errors
from teiten.pipeline.replay_guard import guard_replay
from teiten.pipeline.step import StepResult, recorded
from teiten.text import count
from teiten.warehouse.outcomes import record_parse


def parse(
    deployment: Deployment, site: Site, day: date, *, force: bool = False, progress: Progress | None = None
) -> StepResult:
    """`force` lets a replay make the day worse."""
    with (
        recorded(deployment, site, day, "parse") as (site_id, outcome),
        parsed(deployment, site, day, progress, reuse=True) as result,
    ):
        stats = result.stats
        outcome.figures = {"items": stats.items, "tried": stats.tried, "failed": stats.failed, **stats.problems}
        outcome.figures |= {"unchanged": result.unchanged} if result.unchanged else {}
        if not (force or result.trouble):
            guard_replay(deployment, site_id, day, result)
        _store(deployment, site_id, day, result, outcome.began)
        unchanged = f"; {count(result.unchanged, 'page')} had not changed" if result.unchanged else ""
        outcome.summary = f"{count(stats.items, 'item')} from {result.tried}{unchanged}. {result.causes}".strip()
        if older := result.from_earlier_pass:
            said = f"The latest crawl gave no item on {count(older, 'page')}, so the day's earlier answers stand there."
            outcome.summary = f"{said} {outcome.summary}"
    return outcome


def _store(deployment: Deployment, site_id: int, day: date, result: ParseResult, began: int) -> None:
    site = result.site
    stored = ParsedDay(deployment.archive, site.name, day)
    with deployment.warehouse.lock(f"the parse of {site.name} on {day}"):
        if not record_parse(deployment.warehouse, site_id, day, result.stats, result.readings, began):
            if stored.fingerprint() != result.fingerprint:
                raise SupersededError("A parse of this day that began later has finished first, and its result stands.")
            return
        track_errors(deployment, site, site_id, day, result.causes.groups(site.name, day))
        result.check()
        header = ParseHeader(
            FORMAT,
            result.fingerprint,
            result.stats,
            result.unseen,
            result.readings.shared,
            result.moved,
            result.crawled_by,
        )
        stored.write(header, result.readings)
