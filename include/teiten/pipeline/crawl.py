"""One crawl of a site: list pages, then item pages, then the known pages that discovery lost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date

from teiten.archive.manifest import Entry
from teiten.config.site import Site
from teiten.crawl.breaker import NEARLY_ALL, Breaker
from teiten.crawl.failure import RequestError
from teiten.crawl.fetcher import Fetcher
from teiten.crawl.frontier import Frontier
from teiten.crawl.workers import work_through
from teiten.extract.links import LinkFinder
from teiten.model import Request, digest
from teiten.pipeline.earlier import Earlier
from teiten.pipeline.step import Progress
from teiten.pipeline.visitor import Visitor
from teiten.warehouse.items import KnownPages


@dataclass
class Result:
    lists: dict[Request, Entry] = field(default_factory=dict)
    items: dict[Request, Entry] = field(default_factory=dict)
    incomplete: str = ""
    shrunk: bool = False  # discovery reached far fewer pages than the site held
    failure: str = ""  # why the site cannot be crawled
    elsewhere: int = 0


@dataclass
class Crawl:
    site: Site
    frontier: Frontier
    fetcher: Fetcher
    visitor: Visitor
    earlier: Earlier
    known: KnownPages
    out_of_time: Callable[[], bool]
    progress: Progress

    def __post_init__(self) -> None:
        self._result, self._breaker, self._finder = Result(), Breaker(), LinkFinder(self.site)
        self._witness: Request | None = None  # a page that the server has answered today

    def run(self) -> Result:
        result, frontier = self._result, self.frontier
        starts = sorted(frontier.lists or frontier.items, key=lambda request: request.url)
        for request in starts:  # the site file says that it exists, so it may only be late
            self.visitor.ask_again_if_gone(request, "list" if frontier.starts else "item")
        self._work(starts if frontier.lists else [], self._list, "List pages", result.lists, frontier.lists)
        if len(result.lists) < len(frontier.lists):
            frontier.gap("the crawl stopped before it had read every list page")
        listed = sum(entry.items > 0 for entry in result.lists.values()) if self.site.rows else len(frontier.items)
        result.shrunk = self.known.far_more_than(listed)
        lost = self._lost() if frontier.incomplete or result.shrunk else set()
        if self.site.rows:
            self._work(lost, self._known_list, "List pages", result.lists, frontier.lists | lost)
        self._items(frontier.items if self.site.rows else frontier.items | lost)
        result.failure = self._unreachable(starts) or result.failure or self._nearly_all_failed()
        result.incomplete = frontier.incomplete or ("the crawl failed" if result.failure else "")
        result.elsewhere = len(frontier.elsewhere)
        return result

    def _lost(self) -> set[Request]:
        reached = self.frontier.lists if self.site.rows else self.frontier.items
        return {Request(url) for url in self.known.last_seen if url in self.frontier.scope} - reached

    def _items(self, wanted: set[Request]) -> None:
        # New items first, then those longest unseen. Ties are shuffled, so that a run of failures speaks
        # for the server and not for one broken aisle.
        last_seen = self.known.last_seen
        ordered = sorted(wanted, key=lambda request: (last_seen.get(request.url, date.min), digest(request.id)))
        ordered.sort(key=lambda request: self.visitor.failed_before(request, "item"))
        self._breaker, self._witness = Breaker(), None
        self._work(ordered, self._item, "Item pages", self._result.items, wanted)
        if not self._result.failure:
            for request in (request for request in ordered if request not in self._result.items):
                self._result.items[request] = self.visitor.defer(request, request in self.frontier.items)

    def _work(
        self,
        requests: Iterable[Request],
        visit: Callable[[Request], Iterable[Request] | None],
        what: str,
        done: dict[Request, Entry],
        wanted: set[Request],
    ) -> None:
        def tick() -> None:
            self.progress(what, len(done), len(wanted))
            if self.out_of_time():
                self.fetcher.stop.set()

        work_through(requests, visit, self.site.fetch.concurrency, self.fetcher.stop, tick)

    def _list(self, request: Request) -> list[Request]:
        start = request in self.frontier.starts
        entry, found = self.visitor.list(request, True, self._finder.find)
        self._result.lists[request] = entry
        # A link to a list that is not there, or is closed to robots, hides nothing unless it held links lately.
        if entry.outcome == "failed" or (entry.outcome != "ok" and (start or self.earlier.emptied(entry))):
            self.frontier.gap(f"the list page {entry.url} failed ({entry.error})")
        elif self.earlier.emptied(entry):
            self.frontier.gap(f"the list page {entry.url} came back empty")
        self._watch(request, entry, doubt=True)
        return self.frontier.add(found)

    def _known_list(self, request: Request) -> None:
        self._result.lists[request], _ = self.visitor.list(request, False, self._finder.find)
        self._watch(request, self._result.lists[request], doubt=True)

    def _item(self, request: Request) -> None:
        entry = self._result.items[request] = self.visitor.item(request, request in self.frontier.items)
        self._watch(request, entry, doubt=self.visitor.failed_before(request, "item"))

    def _watch(self, request: Request, entry: Entry, doubt: bool) -> None:
        """With `doubt` the pages are no fair sample, so their failing is checked against one that worked."""
        if entry.outcome == "ok":
            self._witness = request
        if self.visitor.done_before(request, entry.role) or entry.outcome == "refused":
            return
        self._breaker.note(entry.outcome == "failed")
        if entry.outcome == "failed" and self._breaker.tripped:
            self._breaker = Breaker()
            if not (doubt and self._witness and self._answers(self._witness)):
                self._result.failure = f"nearly all recent requests failed, the last being {entry.url} ({entry.error})"
                self.fetcher.stop.set()

    def _answers(self, request: Request) -> bool:
        try:
            return self.fetcher.get(request).status < 300
        except RequestError:
            return False

    def _unreachable(self, starts: list[Request]) -> str:
        visited = self._result.lists if self.frontier.starts else self._result.items
        entries = [visited[request] for request in starts if request in visited]
        if not entries or any(entry.outcome in ("ok", "deferred") for entry in entries):
            return ""
        return f"{entries[0].url} cannot be had: {entries[0].error}"

    def _nearly_all_failed(self) -> str:
        asked = [entry for entry in self._result.items.values() if entry.outcome != "deferred"]
        failed = [entry for entry in asked if entry.outcome == "failed"]
        if not failed or len(failed) < NEARLY_ALL * len(asked):
            return ""
        return f"{len(failed):,} of {len(asked):,} item pages failed, such as {failed[0].url} ({failed[0].error})"
