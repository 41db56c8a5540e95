"""Runs a crawl into a day's capture, from whichever source."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture
from teiten.archive.records import Records
from teiten.archive.writer import CaptureWriter
from teiten.config.address import holds_day, on_day
from teiten.config.site import Site
from teiten.crawl.frontier import Frontier, Lead
from teiten.crawl.scope import Scope
from teiten.crawl.series import Series
from teiten.crawl.source import Source
from teiten.extract.links import LinkFinder
from teiten.model import KnownPages, Progress
from teiten.pipeline.crawl import Crawl, Result
from teiten.pipeline.earlier import Earlier
from teiten.pipeline.notices import Notices
from teiten.pipeline.tryout import Tryout
from teiten.pipeline.visitor import Visitor


def scope_of(site: Site, day: date) -> Scope:
    addresses = [*site.addresses, *([site.fetch.login.url] if site.fetch.login else [])]
    return Scope((Series(on_day(address, day)).request.url for address in addresses), site.hosts)


def frontier_of(site: Site, day: date, *, only_dated: bool = False) -> Frontier:
    def series(url: str, body: str = "") -> list[Series]:
        return [Series(on_day(url, day), on_day(body, day))] if holds_day(url + body) or not only_dated else []

    starts = [Lead(one.request, series=one) for start in site.start for one in series(start.url, start.body or "")]
    starts += [Lead(one.request, "sitemap") for address in site.sitemaps for one in series(address)]
    pages = [one.request for address in site.pages for one in series(address)]
    frontier = Frontier(scope_of(site, day), starts, pages)
    if len(starts) + len(pages) < len(site.addresses):
        frontier.gap("addresses without {day} are not asked for on a past day")
    return frontier


@dataclass
class Capturing:
    """Hold the day's lock."""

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
        with Records(self.archived, self.site.encoding) as records:
            return self._notices.to_ask_again(entries, records, past=self.past)

    def run(
        self, source: Source, frontier: Frontier, tryout: Tryout, token: str | None, again: Iterable[str] = ()
    ) -> Result:
        capture, now = self.capture, self.now
        with Records(self.archived) as in_order:
            damaged = in_order.damage(capture.entries())
        with (
            CaptureWriter(self.archived, capture, now) as writer,
            Records(self.archived, self.site.encoding, scattered=True) as records,
        ):
            if self.begins_pass(token):
                writer.begin_pass(token or "")
            earlier = Earlier(self.archived, capture)
            visitor = Visitor(source, writer, records, earlier, self._notices, now, self.past)
            for key in (*damaged, *again):
                visitor.forget(key)
            crawl = Crawl(
                self.site, frontier, source, visitor, earlier, tryout, self.known, self.out_of_time, self.progress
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
