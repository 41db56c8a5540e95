"""One crawl of a site: list pages and sitemaps, then item pages, with the known ones that discovery lost."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import chain
from math import inf
from typing import TypeVar

from teiten.archive.manifest import Entry
from teiten.config.site import Site
from teiten.crawl.discovery.completeness import has_failed
from teiten.crawl.discovery.frontier import Frontier, QueuedList
from teiten.crawl.discovery.lists import ListPage, sent_back
from teiten.crawl.discovery.plan import Expected, Planner
from teiten.crawl.download.downloader import Download, Downloader
from teiten.crawl.download.login.proof import UNPROVEN
from teiten.crawl.download.recent_days import RecentDays
from teiten.crawl.download.source import PageSource
from teiten.crawl.download.styles import StyleSheets
from teiten.crawl.download.workers import work_through
from teiten.crawl.failure import ServerWatch, all_blank, nearly_all_failed, unreachable
from teiten.crawl.result import CrawlResult
from teiten.crawl.rule_check import RuleCheck
from teiten.extract.links import LinkFinder, PageLinks
from teiten.extract.read_by import crawled_by
from teiten.extract.witness import OWN_PAGES, steady_sample
from teiten.large import LargeSet, large_list
from teiten.model import KnownPages, Progress, Request, Role, shuffled
from teiten.net.errors import StoppedError
from teiten.page.actions import acts
from teiten.page.document import Page

Job = TypeVar("Job")
LARGE_PAGE = 30_000
ASKED_FIRST = 200  # missing pages, whose 404s may spare their lists a second read


@dataclass
class Crawler:
    """Runs one crawl on several threads."""

    site: Site
    frontier: Frontier
    source: PageSource
    downloader: Downloader
    recent_days: RecentDays
    rule_check: RuleCheck
    known: KnownPages
    expected: Expected | None  # none where the addresses of one day say nothing of the next
    finder: LinkFinder
    out_of_time: Callable[[], bool]
    progress: Progress

    def __post_init__(self) -> None:
        self._result, self._watch = CrawlResult(), ServerWatch(self.source, self.downloader)
        self._pages: dict[Request, ListPage] = {}
        self._of_rows: list[str] = []
        self._usual_size = 0.0  # of the latest item pages, as they are archived
        self._followed, self._lock = LargeSet[Request](Request), threading.Lock()
        self._budgeted = bool(self.site.fetch.budget.seconds or self.site.fetch.budget.requests)
        # Where a budget or the rules may end the crawl, every list page has to come first.
        self._unhurried = not (self._budgeted or self.site.fetch.stop_if_unparsed)
        self._early, self._begun = deque[str](), LargeSet[Request](Request)

    def run(self, styles: bool) -> CrawlResult:
        result, frontier = self._result, self.frontier
        if not self.site.fetch.delay:
            bytes(4 << 20)  # once glibc has freed such a block, it keeps the memory of one page for the next
        self._styles = StyleSheets(styles and not self._budgeted)
        starts: list[tuple[Request, Role]] = [(queued.request, queued.role) for queued in frontier.starts]
        starts = starts or [(request, "item") for request in sorted(frontier.items, key=lambda request: request.url)]
        for start in starts:  # the site file says that it exists, so it may only be late
            self.downloader.ask_again_if_gone(*start)
        self._work(frontier.starts, self._discover, "List pages", result.lists, frontier.lists, self._meanwhile)
        self._early.clear()
        planner = self._planner()
        shrunk = self.known.far_more_than(planner.count) and not self.site.empty
        lost = self._lost(planner, doubt=shrunk or bool(planner.incomplete))
        if self._confirm(planner, lost):
            del planner  # it is as large as the site
            planner = self._planner()
        self._items(lost)
        self._ask_again_after_false_304()
        self._ask_again_once_signed_in()
        result.failure = self._failure(starts)
        failure = "the crawl failed" if result.failure or self.rule_check.hopeless else ""
        result.plan = planner.plan(self.finder.fingerprint, failure, shrunk, self.known.with_variants)
        result.plan.crawled_by = crawled_by(self.site)
        result.plan.own_pages = [] if failure else self._own_pages()
        if not (failure or self.out_of_time()):
            result.styles = self._styles.keep(self.downloader, frontier.scope, self.rule_check.trouble)
        result.barren = sorted(frontier.barren)
        result.elsewhere = sorted(frontier.elsewhere)
        return result

    def _own_pages(self) -> list[str]:
        """A few items' pages, for the second witness. The day does not depend on them, so a refusal ends this."""
        had, failures = list[str](), 0
        with suppress(StoppedError):
            for url in steady_sample(self._of_rows, 0 if self._budgeted else OWN_PAGES):
                entry = self._for_follow(Request(url))
                had += [url] * (entry.outcome == "ok")
                if (failures := failures + (entry.outcome != "ok")) > len(had) + 1 or self.out_of_time():
                    break
        return had

    def _planner(self) -> Planner:
        return Planner(self.frontier, self._pages, self.expected or Expected())

    def _lost(self, planner: Planner, doubt: bool) -> set[Request]:
        """Rows have no address of their own, so theirs is asked for only in `doubt` that discovery reached it."""
        known = (self.known.last_seen if doubt else ()) if self.site.lists_hold_rows else planner.missing
        lost = {Request(url) for url in known if "://" in url and url in self.frontier.scope}
        return {request for request in lost - self.frontier.lists.keys() if request not in self.frontier.items}

    def _confirm(self, planner: Planner, lost: set[Request]) -> bool:
        """Reads the lists that lack an item a second time, and says whether there were any."""
        missing = set(planner.missing) if self.expected else None
        if missing and planner.to_confirm(missing) and len(lost) <= ASKED_FIRST:
            asked = sorted(lost, key=lambda request: request.url)
            self._work(asked, partial(self._item, early=True), "Missing pages", (), lost)
            missing -= {one.url for one, entry in self._result.items.items() if entry.outcome == "gone"}
        room, lists = (self.site.fetch.budget.requests or inf) / 4, []
        for pages in planner.to_confirm(missing):
            if len(pages) <= room:  # most of a budget is for the items
                room -= len(pages)
                lists.append(pages)
        self._work(lists, self._read_again, "Second reads", self._result.seconds, [p for one in lists for p in one])
        return bool(lists)

    def _read_again(self, pages: list[ListPage]) -> None:
        for page in pages:
            queued = page.queued
            download = self.downloader.download(queued.request, queued.role, read=True, second=True)
            self._result.seconds[queued.request] = entry = self.downloader.keep(download)
            page.second = ListPage(queued, entry, self._links_in(queued, download))
            if has_failed(page.second):
                return

    def _ask_again_after_false_304(self) -> None:
        def again(entry: Entry) -> None:
            request = Request(entry.url)
            self.downloader.forget(entry.key)
            if entry.role == "item":
                self._item(request)
            else:
                self._result.follows[request] = self._for_follow(request)

        if self.downloader.conditions.false_on:
            doubted = [one for one in self._result.entries() if one.status == 304 and one.role in ("item", "follow")]
            self._work(doubted, again, "Pages asked for again", (), doubted)

    def _ask_again_once_signed_in(self) -> None:
        """Pages that came before the first to show that the login works."""

        def again(request: Request) -> None:
            if request in follows:
                follows[request] = self._for_follow(request)
            else:
                self._item(request, early=True)

        follows = self._result.follows
        for entries in (self._result.items, follows):
            unproven = [request for request, entry in entries.items() if entry.error == UNPROVEN]
            if unproven and any(entry.outcome == "ok" for entry in entries.values()):
                self._work(unproven, again, "Pages asked for again", (), unproven)

    def _items(self, lost: set[Request]) -> None:
        # New items first, then those longest unseen. Ties are shuffled, so that a run of failures speaks
        # for the server and not for one broken aisle.
        def place(request: Request) -> tuple[str, int]:
            failed, tried = self.downloader.failed_before(request, "item"), self.known.last_tried.get(request.url)
            return f"{failed:d} {tried or date.min} {shuffled(request.id)}", 0

        wanted = chain(self.frontier.items, lost)
        ordered = large_list(Request, (request for request in wanted if request not in self._result.items), place)
        served = (request for request, entry in self._result.items.items() if entry.outcome == "ok")
        self._watch.begin_items(next(served, None))
        self._work(ordered, self._item, "Item pages", self._result.items, range(len(self.frontier.items) + len(lost)))
        if not (self._watch.failure or self.rule_check.hopeless):
            for request in (request for request in ordered if request not in self._result.items):
                self._result.items[request] = self.downloader.defer(request, "item", request in self.frontier.items)

    def _work(
        self,
        jobs: Iterable[Job],
        work: Callable[[Job], Iterable[Job] | None],
        what: str,
        done: Sized,
        wanted: Sized,
        meanwhile: Callable[[], Callable[[], None] | None] = lambda: None,
    ) -> None:
        def tick() -> None:
            self.progress(what, len(done), len(wanted))
            if self.out_of_time():
                self.source.stop.set()

        def on_one_core() -> bool:
            """A browser would inherit it, and large pages are unpacked and digested side by side."""
            return not (fetch.delay or fetch.render or self.source.paced) and self._usual_size < LARGE_PAGE

        fetch = self.site.fetch
        work_through(jobs, work, fetch.concurrency, self.source.stop, tick, meanwhile, on_one_core)

    def _discover(self, queued: QueuedList) -> list[QueuedList]:
        def read(fresh: bool = False) -> tuple[Entry, PageLinks, Page | None]:
            download = self.downloader.download(queued.request, queued.role, read=True, fresh=fresh)
            found = self._links_in(queued, download)
            items, lists = len(found.items) + len(found.rows), len(found.lists)
            counted = queued.series and queued.series.turned  # past its last page, any series is empty
            emptied = not (counted or found.empty) and self.recent_days.emptied(download.entry.key, items, lists)
            return self.downloader.keep(download, items=items, lists=lists, emptied=emptied), found, download.page

        entry, found, page = answer = read()
        if (
            page
            and not found.empty
            and self.rule_check.looking
            and self.recent_days.emptied(entry.key, entry.items, entry.lists)
        ):
            entry, found, page = self.rule_check.look_again(
                answer, lambda: read(True), lambda again: again[0].items > 0
            )
        self._result.lists[queued.request] = entry
        with self._lock:
            allowed = (url for url in found.own_pages if url in self.frontier.scope and not acts(url))
            self._of_rows = steady_sample({*self._of_rows, *allowed}, OWN_PAGES)
        kept = replace(found, items=(), rows=(), own_pages=())  # the plan needs only the marks
        self._pages[queued.request] = listed = ListPage(self.frontier.lists[queued.request], entry, kept)
        self._watch.note(queued.request, entry, doubt=True)
        if page and found.rows:
            self._styles.note(page)
            self._follow(page)
        onward = self.frontier.add(queued, found, failed=(failed := has_failed(listed)))
        self._unhurried = self._unhurried and not failed
        if self._unhurried:
            self._early.extend(request.url for request in found.items)
        return onward

    def _links_in(self, queued: QueuedList, download: Download) -> PageLinks:
        if not download.page or sent_back(queued, download.entry, self._pages):
            return PageLinks()
        found = self.finder.on(download.page, queued.role)
        return replace(found, fault=found.fault or download.partial)

    def _meanwhile(self) -> Callable[[], None] | None:
        """An item page for a thread that would otherwise wait for the next list page."""
        while self._unhurried and self._early and not self.source.paced:
            request = Request(self._early.popleft())
            new = request in self.frontier.items and request not in self._begun
            if new and not self.downloader.failed_before(request, "item"):
                self._begun.add(request)
                return partial(self._item, request, early=True)
        return None

    def _item(self, request: Request, early: bool = False) -> None:
        tried, listed = self.rule_check.wants_pages, request in self.frontier.items

        def read(fresh: bool = False) -> tuple[Entry, Page | None, str]:
            wanted = tried or self.site.follows_items or self._styles.wants_pages
            download = self.downloader.download(request, "item", read=wanted, fresh=fresh)
            entry = self.downloader.keep(download, listed=listed)
            return entry, download.page, self.rule_check.trouble(download.page) if tried and download.page else ""

        entry, page, trouble = answer = read()
        self._result.items[request] = entry
        size = entry.record.length if entry.record and entry.status != 304 else 0
        self._usual_size += (size - self._usual_size) / 100
        if trouble:
            entry, page, trouble = self.rule_check.look_again(
                answer, lambda: read(True), lambda one: bool(one[1]) and not one[2]
            )
        if page and tried:
            self.rule_check.note(trouble)
        if self.rule_check.hopeless:
            self.source.stop.set()
        if not early:
            self._watch.note(request, entry, doubt=self.downloader.failed_before(request, "item"))
        elif entry.outcome == "failed":
            self._unhurried = False  # one aisle's pages do not speak for the server
        if page:
            self._styles.note(page)
            self._follow(page)

    def _follow(self, page: Page) -> None:
        for request in self.finder.follows(page):
            with self._lock:
                if request in self._followed:
                    continue
                self._followed.add(request)
            try:
                self._result.follows[request] = self._for_follow(request)
            except StoppedError:
                self._result.follows[request] = self.downloader.defer(request, "follow")

    def _for_follow(self, request: Request) -> Entry:
        return self.downloader.keep(self.downloader.download(request, "follow"))

    def _failure(self, starts: list[tuple[Request, Role]]) -> str:
        result = self._result
        visited = result.lists if self.frontier.starts else result.items
        # Where lists hold the rows, a known address is a page that a list once had, and may lie past its end.
        items = () if self.site.lists_hold_rows else result.items.values()
        return (
            unreachable([visited[request] for request, _ in starts if request in visited])
            or self._watch.failure
            or nearly_all_failed(items, "item pages")
            or nearly_all_failed(result.follows.values(), "requests for follow")
            or all_blank(items or result.lists.values(), self.downloader.notices)
        )
