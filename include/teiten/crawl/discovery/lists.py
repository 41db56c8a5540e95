"""Sorts a day's list pages into lists: a paginated series, a sitemap with its shards, or a page by itself."""

import re
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from teiten.archive.manifest import Entry
from teiten.crawl.discovery.frontier import QueuedList
from teiten.crawl.discovery.pagination import page_number, without_paging
from teiten.extract.links import PageLinks
from teiten.model import Request, digest


@dataclass(slots=True)
class ListPage:
    """A list page or a sitemap, and what came of asking for it."""

    queued: QueuedList
    entry: Entry | None = None  # none if the crawl stopped before it
    links: PageLinks = field(default_factory=PageLinks)
    limit: str = ""  # one of ours, at which discovery stopped here
    second: "ListPage | None" = None  # its second read


@dataclass
class PagedList:
    """One list's pages, in their order."""

    path: tuple[str, ...]  # the ids of the lists that lead to it, and then its own
    pages: list[ListPage]

    @property
    def id(self) -> str:
        return self.path[-1]


def sent_back(queued: QueuedList, entry: Entry, read: Mapping[Request, ListPage]) -> bool:
    """Whether it redirects to a page that lies nearer to the start, so that whatever it held is not shown."""
    target = read.get(Request(entry.final_url))
    return target is not None and queued.depth > 0 and target.queued.depth <= queued.depth


def lists_of(pages: Mapping[Request, ListPage], starts: Sequence[QueuedList]) -> list[PagedList]:
    """In doubt pages are taken for one list: that can only delay a removal, where the other mistake would make one."""
    stems = {request: _stem(page.queued) for request, page in pages.items()}
    joined, first = _Joined(), {queued.request for queued in starts}
    for request, page in pages.items():
        links = page.links
        if page.queued.role == "list" and links.marks:
            sole = [link for link in links.lists if link not in first] if len(links.lists) == 1 else []
            for link in (link for link in (*links.paging, *sole) if link in pages):
                joined.join(stems[request], stems[link])
    found: dict[str, PagedList] = {}
    for request, parent in _breadth_first(pages, starts).items():
        if (root := joined.root(stems[request])) not in found:
            above = found[joined.root(stems[parent])].path if parent else ()
            found[root] = PagedList((*above, digest(stems[request])[:12]), [])
        found[root].pages.append(pages[request])
    for one in found.values():
        one.pages.sort(key=lambda page: _place(page.queued))
    return list(found.values())


def _stem(queued: QueuedList) -> str:
    """What all pages of one list have in common, where their addresses show it."""
    if queued.role == "sitemap":
        return re.sub(r"\d+", "", queued.request.url)
    if series := queued.series:
        return without_paging(series.url) + series.body
    return without_paging(queued.request.url)


def _place(queued: QueuedList) -> int:
    series = queued.series
    return series.turned if series and series.goes_on else page_number(queued.request.url)


def _breadth_first(pages: Mapping[Request, ListPage], starts: Sequence[QueuedList]) -> dict[Request, Request | None]:
    """Each page with the one that first leads to it, in an order that does not depend on the crawl's threads."""
    turned = defaultdict(list)
    for request, page in pages.items():
        if (series := page.queued.series) and series.turned:
            turned[series.url, series.body].append((series.turned, request))
    parents: dict[Request, Request | None] = dict.fromkeys(queued.request for queued in starts)
    queue = deque(parents)
    while queue:
        page = pages[request := queue.popleft()]
        series = page.queued.series
        rest = sorted(turned.pop((series.url, series.body), []), key=lambda pair: pair[0]) if series else []
        for link in (*(one for _, one in rest), *page.links.lists):
            if link in pages and link not in parents:
                parents[link] = request
                queue.append(link)
    return parents


class _Joined:
    """Disjoint sets."""

    def __init__(self) -> None:
        self._above: dict[str, str] = {}

    def root(self, name: str) -> str:
        way = []
        while name in self._above:
            way.append(name)
            name = self._above[name]
        self._above.update(dict.fromkeys(way, name))
        return name

    def join(self, one: str, other: str) -> None:
        if (kept := self.root(one)) != (merged := self.root(other)):
            self._above[merged] = kept
