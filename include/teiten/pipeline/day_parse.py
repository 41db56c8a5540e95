"""Applies a site file to a day's archived pages. It stores nothing, and never touches the network."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from heapq import nsmallest

from teiten.alerts.trackers import ErrorGroup
from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Entry
from teiten.archive.parsed import ParsedDay
from teiten.archive.records import RecordReader
from teiten.config.advice import no_links
from teiten.config.site import Site
from teiten.crawl.discovery.replan import replan
from teiten.errors import NothingArchivedError, ParseError, SiteFileError
from teiten.model import DayStats, Problem, Progress, Removal, trouble_named
from teiten.page.document import Page
from teiten.pipeline.absence import Absences
from teiten.pipeline.day_reader import read_pages
from teiten.pipeline.day_stats import StatsCounter
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.pages import CapturedPages
from teiten.pipeline.readings import Readings
from teiten.pipeline.redesign import advice_for_old_pages
from teiten.pipeline.step import logged_progress
from teiten.pipeline.witnessing import Witness, pages_to_witness
from teiten.text import count

CAUSES_SHOWN, TOPMOST = 4, 20


@dataclass(frozen=True)
class ParseResult:
    """A day's readings and statistics, before they are stored."""

    site: Site
    readings: Readings
    stats: DayStats
    causes: "_Causes"
    fingerprint: str
    unseen: dict[str, Removal | None]
    moved: dict[str, str]
    crawled_by: str
    unchanged: int  # pages that were not read again
    from_earlier_pass: int
    for_old_pages: Callable[[], str]
    witness: Witness

    @property
    def tried(self) -> str:
        return count(self.stats.tried, "row" if self.site.has_rows else "item page")

    @property
    def trouble(self) -> str:
        return _trouble(self.site, self.stats, self.tried)

    def check(self) -> None:
        if trouble := self.trouble:
            advice = self.for_old_pages() if (self.stats.tried or self.site.rows) and not self.site.feed else ""
            remedy = f"Nothing was loaded. {advice}" if advice else _remedy(self.site, self.stats)
            raise ParseError(" ".join(filter(None, [trouble, str(self.causes), remedy])))


@contextmanager
def parsed(
    deployment: Deployment,
    site: Site,
    day: date,
    progress: Progress | None = None,
    *,
    reuse: bool = False,
    only: Collection[str] | None = None,
) -> Iterator[ParseResult]:
    """Of all pages, or `only` of some. With `reuse`, a page that has been read with these rules is not read again."""
    if site.map_fault:
        raise SiteFileError(site.map_fault)
    archived = ArchivedDay(deployment.archive, site.name, day)
    if not (capture := archived.committed()):
        raise NothingArchivedError(f"The archive holds no pages for {day}.")
    with RecordReader(archived, site.encoding) as records:
        plan = replan(site, day, capture, records)
        pages = CapturedPages(site, day, capture, records, plan)
        absences = Absences(
            site, plan, capture.listed_earlier, pages.entries, lambda entry: Page.of(records.response(entry))
        )
        if only is not None:
            pages.entries = [entry for entry in pages.entries if entry.url in only]
        else:
            pages.witnessed = pages_to_witness(pages)
        tally, causes, witness = StatsCounter(site), _Causes(), Witness(pages, capture.plan.own_pages)
        earlier = ParsedDay(deployment.archive, site.name, day) if reuse else None
        with read_pages(pages, absences, plan.with_variants, earlier, progress or logged_progress()) as (
            readings,
            unchanged,
        ):
            for reading in readings:
                tally.add(reading)
                witness.add(reading)
                causes.add(reading.url, reading.problems)
            stats, fingerprint = tally.stats(), pages.reader.fingerprint(day)
            absences.describe(stats)
            stats.links = _topmost_lists(pages.entries)
            witness.describe(stats)
            stats.overdue = bool(capture.end and capture.end.overdue)
            advice = partial(advice_for_old_pages, deployment.archive, site, day, stats)
            yield ParseResult(
                site,
                readings,
                stats,
                causes,
                fingerprint,
                absences.by_hash(),
                pages.moved(),
                capture.plan.crawled_by,
                unchanged,
                len(pages.from_earlier_pass),
                advice,
                witness,
            )


def _topmost_lists(entries: Collection[Entry]) -> dict[str, tuple[int, int]]:
    lists = (one for one in entries if one.role in ("list", "sitemap") and one.outcome != "deferred" and not one.body)
    return {one.url: (one.items, one.lists) for one in nsmallest(TOPMOST, lists, lambda one: (len(one.url), one.url))}


def _trouble(site: Site, stats: DayStats, tried: str) -> str:
    if stats.empty and not stats.failed:
        return ""
    if site.feed and not stats.discovered:
        return "No item resulted from the feed."
    if not (stats.tried or stats.discovered):
        return "No item resulted: " + (
            "rows found none with any of the fields. If the page may have none, say with `empty` what it then shows."
            if site.rows
            else f"no item page was reached. {no_links(site)}"
        )
    if not stats.items and stats.deferred and not stats.tried:
        return "No item resulted: fetch.budget or the day ran out before any item page."
    if not stats.items:
        return f"No item resulted from {tried}."
    if stats.failed > site.health.stop_above * stats.tried:
        return f"{stats.failed:,} of {tried} failed, which is over {site.health.stop_above:.0%} (health.stop_above)."
    return ""


def _remedy(site: Site, stats: DayStats) -> str:
    reread = "mend the site file, then clear parse or repeat `teiten run`; that asks the shop for nothing."
    if site.feed:
        return f"Nothing was loaded. If the file was at fault, run with refetch once it is mended. If not, {reread}"
    if not (stats.tried or site.rows):
        return "Nothing was loaded. Once it is mended, clear fetch or repeat `teiten run` before the day ends."
    if stats.problems.get("no_content", 0) > stats.failed / 2:
        again = "If the shop was down behind a notice, clear fetch or repeat `teiten run` before the day ends."
        return f"Nothing was loaded. {again} If not, {reread}"
    refetch = "If the shop was showing a notice, run with refetch before the day ends."
    return f"Nothing was loaded. To read the day again, {reread} {refetch}"


class _Causes:
    """The page log in a few sentences."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str, str]] = Counter()
        self._examples: dict[tuple[str, str, str], tuple[str, str]] = {}

    def add(self, url: str, problems: list[Problem]) -> None:
        for problem in problems:
            cause, example = (
                (problem.kind, problem.field, trouble_named(problem.kind, problem.message)),
                (url, problem.message),
            )
            self._counts[cause] += 1
            self._examples[cause] = min(self._examples.get(cause, example), example)

    def groups(self, site: str, day: date) -> list[ErrorGroup]:
        return [
            ErrorGroup(site, day.isoformat(), *cause[:2], number, *self._examples[cause])
            for cause, number in self._counts.most_common()
        ]

    def __str__(self) -> str:
        said = []
        for cause, number in self._counts.most_common(CAUSES_SHOWN):
            (_, field, words), (url, message) = cause, self._examples[cause]
            what = f"{field} {words}" if field else words.capitalize()
            said.append(f"{what}: {number:,}, such as {url} ({message}).")
        return " ".join(said)
