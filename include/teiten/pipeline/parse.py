"""parse: applies today's site file to a day's archived pages. It never touches the network."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from teiten.archive.day import ArchivedDay
from teiten.archive.parsed import ParsedDay
from teiten.archive.records import Records
from teiten.config.site import Site
from teiten.errors import NothingArchivedError, ParseError
from teiten.extract.reader import Reader
from teiten.model import DayStats, Problem, count
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.readings import Readings, read_pages
from teiten.pipeline.step import Outcome, Progress, logged_progress, recorded
from teiten.pipeline.tally import Tally
from teiten.warehouse.outcomes import record_parse

CAUSES_SHOWN = 4


def parse(deployment: Deployment, site: Site, day: date, *, progress: Progress | None = None) -> Outcome:
    with recorded(deployment, site, day, "parse") as (site_id, outcome):
        archived = ArchivedDay(deployment.archive, site.name, day)
        if not (capture := archived.committed()):
            raise NothingArchivedError(f"{day} has no manifest yet. Run fetch and store_raw first.")
        reader, tally, causes = Reader(site), Tally(site, capture.incomplete), _Causes()
        entries = capture.entries()
        with (
            Records(archived) as records,
            read_pages(site, day, reader, records, entries, progress or logged_progress()) as readings,
        ):
            for reading in readings:
                tally.add(reading)
                causes.add(reading.url, reading.problems)
            stats = tally.stats()
            record_parse(deployment.warehouse, site_id, day, stats, _page_log(readings) if stats.problems else ())
            outcome.figures = {"items": stats.items, "tried": stats.tried, "failed": stats.failed, **stats.problems}
            tried = count(stats.tried, "row" if site.rows else "item page")
            if trouble := _trouble(site, stats, tried):
                raise ParseError(
                    f"{trouble} {causes} Nothing was loaded. Mend the site file and run parse again:"
                    " it reads the archive and asks the shop for nothing."
                )
            ParsedDay(deployment.archive, site.name, day).write(reader.fingerprint, stats, readings)
        outcome.summary = f"{count(stats.items, 'item')} from {tried}. {causes}".strip()
    return outcome


def _trouble(site: Site, stats: DayStats, tried: str) -> str:
    if not (stats.tried or stats.discovered):
        return f"No item resulted: {'rows' if site.rows else 'links.items'} finds nothing on the list pages."
    if not stats.items:
        return f"No item resulted from {tried}."
    if stats.failed > site.health.stop_above * stats.tried:
        return f"{stats.failed:,} of {tried} failed, which is over {site.health.stop_above:.0%} (health.stop_above)."
    return ""


def _page_log(readings: Readings) -> Iterator[tuple[str, Problem]]:
    return ((reading.url, problem) for reading in readings for problem in reading.problems)


class _Causes:
    """The page log in a few sentences."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._examples: dict[tuple[str, str], tuple[str, str]] = {}

    def add(self, url: str, problems: list[Problem]) -> None:
        for problem in problems:
            cause, example = (problem.kind, problem.field), (url, problem.message)
            self._counts[cause] += 1
            self._examples[cause] = min(self._examples.get(cause, example), example)

    def __str__(self) -> str:
        said = []
        for (kind, field), number in self._counts.most_common(CAUSES_SHOWN):
            url, message = self._examples[kind, field]
            said.append(
                f"{count(number, f'{kind} error')}{f' in {field}' if field else ''}, such as {url} ({message})."
            )
        return " ".join(said)
