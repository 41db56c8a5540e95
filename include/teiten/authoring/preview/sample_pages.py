"""Pages to try rules on: from the archive, or from the shop."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from math import inf

from teiten.archive.day import ArchivedDay
from teiten.archive.lookup import capture_of, entry_at
from teiten.archive.manifest import Entry
from teiten.archive.plan import Plan
from teiten.archive.records import RecordReader
from teiten.config.advice import no_links
from teiten.config.site import Site
from teiten.crawl.discovery.frontier import Frontier
from teiten.crawl.discovery.starts import frontier_of
from teiten.crawl.download.fetcher import Fetcher
from teiten.crawl.download.source import status_text
from teiten.errors import CrawlError, UnreadableError
from teiten.extract.from_lists import ListFields
from teiten.extract.links import LinkFinder
from teiten.extract.reader import Listed
from teiten.extract.variants import Followed
from teiten.model import Request, Role, shuffled
from teiten.net.errors import RequestError
from teiten.page.address import normalise
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.pages import CapturedPages
from teiten.pipeline.site_fetcher import fetcher_for
from teiten.text import count

LISTS_TRIED = 10


@dataclass(frozen=True)
class SamplePage:
    """A page to try rules on, or why there is none."""

    url: str
    day: date
    page: Page | None
    error: str = ""  # why there is no page
    followed: Followed = lambda _: None
    listed: Listed | None = None


class ArchivedPages:
    """Sample pages from an archived day."""

    def __init__(self, site: Site, day: date, pages: CapturedPages, records: RecordReader, plan: Plan) -> None:
        self.day, self._pages, self._records, self._own_pages = day, pages, records, plan.own_pages
        roles = ("item", "list") if site.rows else ("item",)
        # In an order that is much the same every day, so that a sample of two days holds the same items.
        self.items = sorted(
            (e for e in pages.entries if e.role in roles and e.outcome == "ok"), key=lambda e: shuffled(e.url)
        )
        self.lists = [entry for entry in pages.entries if entry.role == "list" and entry.outcome == "ok"]

    def sample_page(self, entry: Entry) -> SamplePage:
        if entry.outcome != "ok":
            return SamplePage(entry.url, self.day, None, entry.error or "it was left for another day")
        page, pages = Page.of(self._records.response(entry)), self._pages
        return SamplePage(entry.url, self.day, page, followed=pages.followed, listed=pages.listed(entry.url))

    def own_pages(self) -> dict[str, Page]:
        """Those of a few rows, which were fetched for the second witness."""
        found = (one for one in self._pages.entries if one.role == "follow" and one.url in self._own_pages)
        return {one.url: page for one in found if (page := self.sample_page(one).page)}

    def at(self, address: str) -> SamplePage:
        return self.sample_page(entry_at(self._pages.entries, address, self.day))


@contextmanager
def archived_pages(deployment: Deployment, site: Site, day: date) -> Iterator[ArchivedPages]:
    archived = ArchivedDay(deployment.archive, site.name, day)
    capture = capture_of(archived)
    with RecordReader(archived, site.encoding, scattered=True) as records:
        yield ArchivedPages(site, day, CapturedPages(site, day, capture, records, capture.plan), records, capture.plan)


class LivePages:
    """Sample pages from the shop. Asks as politely as a crawl does, and stores nothing."""

    def __init__(
        self, site: Site, day: date, frontier: Frontier, fetcher: Fetcher, asking: Callable[[str], None]
    ) -> None:
        self._site, self._day, self._frontier, self._fetcher = site, day, frontier, fetcher
        self._asking = asking
        self.reached = ""
        """What the link rules found on the way to `some`."""
        self._replies: dict[Request, Page | None] = {}

    def at(self, address: str) -> SamplePage:
        return self._sample_page(Request(normalise(address) or address), "item")

    def some(self, most: int) -> Sequence[SamplePage]:
        frontier, finder, with_rows = self._frontier, LinkFinder(self._site), list[SamplePage]()
        lists = list[Page]()
        leads, trouble = list(frontier.starts), f"no item page was reached. {no_links(self._site)}"
        for _ in range(LISTS_TRIED):
            if not leads or frontier.items or with_rows:
                break
            one = self._sample_page((lead := leads.pop(0)).request, lead.role)
            if one.page is None:
                trouble = f"{one.url} did not arrive: {one.error}."
                continue
            found = finder.on(one.page, lead.role)
            lists += [one.page] * (lead.role == "list")
            leads += frontier.add(lead, found)
            with_rows += [one] * bool(found.rows)
        if not (with_rows or frontier.items):
            raise CrawlError(f"There is no page to try: {trouble}")
        if lists:
            found_here = "" if with_rows else f"{count(len(frontier.items), 'link')} to items and "
            more = count(len(frontier.lists) - len(frontier.starts), "link")
            self.reached = f"On {count(len(lists), 'list page')}, the rules find {found_here}{more} to more list pages."
        sample = sorted(frontier.items, key=lambda request: shuffled(request.url))[:most]
        listed = ListFields(self._site).of_links(lists, self._day) if self._site.reads_lists else {}
        items = (replace(self._sample_page(one, "item"), listed=Listed(listed.get(one.url, {}))) for one in sample)
        return with_rows or list(items)

    def _sample_page(self, request: Request, role: Role) -> SamplePage:
        try:
            page = self._page(request, role)
        except UnreadableError as error:
            return SamplePage(request.url, self._day, None, str(error))
        return SamplePage(request.url, self._day, page, "" if page else "HTTP 404 or 410", self._followed)

    def _followed(self, request: Request) -> Page | None:
        if request not in self._replies:
            self._replies[request] = self._page(request, "follow")
        return self._replies[request]

    def _page(self, request: Request, role: Role) -> Page | None:
        self._asking(request.url)
        try:
            response = self._fetcher.get(request, role)
        except RequestError as error:
            raise UnreadableError(str(error)) from None
        if response.status >= 300 and response.status not in (404, 410):
            raise UnreadableError(status_text(response))
        return Page.of(response) if response.status < 300 else None


@contextmanager
def live_pages(
    deployment: Deployment, site: Site, asking: Callable[[str], None] = lambda _: None, requests: float = inf
) -> Iterator[LivePages]:
    frontier = frontier_of(site, day := deployment.today(site))
    with fetcher_for(deployment, site, day, requests) as fetcher:
        yield LivePages(site, day, frontier, fetcher, asking)
