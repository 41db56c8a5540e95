"""Runs a crawl into a day's capture, from whichever source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture, Record
from teiten.archive.records import RecordReader
from teiten.archive.writer import CaptureWriter
from teiten.config.site import Site
from teiten.crawl.crawler import Crawler
from teiten.crawl.discovery.frontier import Frontier
from teiten.crawl.discovery.plan import Expected
from teiten.crawl.download.conditional import Conditions, request_settings
from teiten.crawl.download.downloader import Downloader
from teiten.crawl.download.notices import Notices
from teiten.crawl.download.recent_days import RecentDays
from teiten.crawl.download.source import PageSource
from teiten.crawl.result import CrawlResult
from teiten.crawl.rule_check import RuleCheck
from teiten.extract.links import LinkFinder
from teiten.large import LargeDict, LargeSet
from teiten.model import KnownPages, Progress


@dataclass
class DayCrawl:
    """Crawls into a day's capture. Hold the day's lock."""

    site: Site
    archived: ArchivedDay
    capture: Capture
    now: Callable[[], datetime]
    known: KnownPages = field(default_factory=KnownPages)
    out_of_time: Callable[[], bool] = lambda: False
    progress: Progress = lambda *_: None
    past: bool = False  # what the capture holds then stands
    refetch: bool = False
    day_has_ended: Callable[[], bool] = lambda: False

    def begins_pass(self, token: str | None) -> bool:
        """A token that the day has not seen starts a pass, unless it is past; otherwise the latest pass goes on."""
        passes = self.capture.passes
        return not passes or not (self.past or token is None or token in {one.token for one in passes})

    def __post_init__(self) -> None:
        self._notices = Notices(self.site, self.archived.day)

    def without_content(self) -> set[str]:
        """The keys of the answers so far that a retry asks for again."""
        standing = self.capture.best if self.past else self.capture.this_pass
        entries = (entry for entry in self.capture.entries() if standing.get(entry.key) == entry)
        with RecordReader(self.archived, self.site.encoding) as records:
            return self._notices.to_ask_again(entries, records, past=self.past)

    def run(
        self,
        source: PageSource,
        frontier: Frontier,
        rule_check: RuleCheck,
        token: str | None,
        again: Iterable[str] = (),
    ) -> CrawlResult:
        site, day, capture, now = self.site, self.archived.day, self.capture, self.now
        references = LargeDict[Record, str](Record, str)
        with RecordReader(self.archived, references=references) as in_order:
            damaged = in_order.damage(capture.entries())
        with (
            CaptureWriter(self.archived, capture, now) as writer,
            RecordReader(self.archived, self.site.encoding, scattered=True, references=references) as records,
        ):
            if self.begins_pass(token):
                writer.begin_pass(token or "", request_settings(site.fetch))
            recent_days = RecentDays(self.archived, capture, request_settings(site.fetch), references)
            # A 304 does not show whether the session was still open.
            conditional = site.fetch.conditional and not (self.refetch or site.fetch.login)
            conditions = Conditions(day, conditional, recent_days.false_304)
            header = (site.links.total and site.links.total.header) or ""
            downloader = Downloader(
                source, writer, records, recent_days, self._notices, now, self.past, conditions, header, bool(site.feed)
            )
            known = self.known
            if known.marks is None and (earlier := recent_days.plan):
                usually = sum(
                    len(group.marks) for group in earlier.reached + [g for g in earlier.missing if not g.left]
                )
                known = replace(known, usually=usually, with_variants=earlier.with_variants)
            finder = LinkFinder(site, day)
            expected = (
                Expected.of(recent_days.plan, capture.plan, known, finder.fingerprint) if site.follows_lists else None
            )
            recent_days.plan = None  # it is as large as the site
            for key in (*damaged, *again):
                downloader.forget(key)
            crawl = Crawler(
                self.site,
                frontier,
                source,
                downloader,
                recent_days,
                rule_check,
                known,
                expected,
                finder,
                self.out_of_time,
                self.progress,
            )
            result = crawl.run(styles=site.fetch.styles and not (self.past or site.feed))
            reached = LargeSet(str, (entry.key for entry in result.entries()))
            unreached = (key for key in capture.best if not (key in reached or key in capture.dropped))
            # The replies to `follow` stay, since an item page that was not asked for again still leads to one.
            dropped = sorted(key for key in unreached if capture.best[key].role not in ("follow", "style"))
            plan = result.plan
            kept = plan.incomplete or plan.shrunk or self.past
            writer.end(plan, [] if kept else dropped, self.day_has_ended(), conditions.false_on)
        return result
