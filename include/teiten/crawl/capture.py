"""Runs a crawl into a day's capture, from whichever source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture
from teiten.archive.records import RecordReader
from teiten.archive.writer import CaptureWriter
from teiten.config.site import Site
from teiten.crawl.crawler import Crawler, CrawlResult
from teiten.crawl.discovery.frontier import Frontier
from teiten.crawl.download.downloader import Downloader
from teiten.crawl.download.notices import Notices
from teiten.crawl.download.recent_days import RecentDays
from teiten.crawl.download.source import PageSource
from teiten.crawl.rule_check import RuleCheck
from teiten.extract.links import LinkFinder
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

    def begins_pass(self, token: str | None) -> bool:
        """A token that the day has not seen starts a pass, unless it is past; otherwise the latest pass goes on."""
        passes = self.capture.passes
        return not passes or not (self.past or token is None or token in {one.token for one in passes})

    def __post_init__(self) -> None:
        self._notices = Notices(self.site, self.archived.day)

    def without_content(self) -> set[str]:
        """The keys of the answers so far that a retry asks for again."""
        standing = self.capture.best if self.past else self.capture.this_pass
        entries = [entry for entry in self.capture.entries() if standing.get(entry.key) == entry]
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
        capture, now = self.capture, self.now
        with RecordReader(self.archived) as in_order:
            damaged = in_order.damage(capture.entries())
        with (
            CaptureWriter(self.archived, capture, now) as writer,
            RecordReader(self.archived, self.site.encoding, scattered=True) as records,
        ):
            if self.begins_pass(token):
                writer.begin_pass(token or "")
            recent_days = RecentDays(self.archived, capture)
            downloader = Downloader(source, writer, records, recent_days, self._notices, now, self.past)
            for key in (*damaged, *again):
                downloader.forget(key)
            crawl = Crawler(
                self.site,
                frontier,
                source,
                downloader,
                recent_days,
                rule_check,
                self.known,
                self.out_of_time,
                self.progress,
            )
            result = crawl.run()
            unreached = capture.best.keys() - {entry.key for entry in result.entries()} - capture.dropped
            # The replies to `follow` stay, since an item page that was not asked for again still leads to one.
            dropped = sorted(key for key in unreached if capture.best[key].role != "follow")
            writer.end(
                result.incomplete,
                [] if result.incomplete or result.shrunk or self.past else dropped,
                LinkFinder(self.site).fingerprint,
            )
        return result
