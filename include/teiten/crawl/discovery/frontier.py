"""What discovery has reached, and where it goes next."""

import threading
from dataclasses import dataclass, replace
from typing import Literal

from teiten.crawl.discovery.pagination import Pagination, without_paging
from teiten.extract.links import PageLinks
from teiten.large import LargeSet
from teiten.model import Request
from teiten.page.scope import CrawlScope

MAX_PAGES = 2_000_000
MAX_SITEMAP_DEPTH = 5
BARREN_IN_A_ROW = 8  # deeper than any tree of categories that shows no items on the way down
BARREN_IN_ALL = 5000  # since the last new item, for traps that branch
REMEMBERED = 2000


@dataclass(frozen=True, slots=True)
class QueuedList:
    """A list page or a sitemap to ask for, and how discovery came to it."""

    request: Request
    role: Literal["list", "sitemap"] = "list"
    depth: int = 0
    series: Pagination | None = None
    repeats: int = 0  # pages in a row, on the way here, that showed nothing that the way had not shown before
    barren: int = 0  # the same, counting also those that showed just what a page elsewhere did
    shown: frozenset[str] = frozenset()


class Frontier:
    """The pages that discovery has found so far. Safe to share between threads."""

    def __init__(self, scope: CrawlScope, starts: list[QueuedList], pages: list[Request]) -> None:
        self.scope, self.starts = scope, list({queued.request: queued for queued in starts}.values())
        self.lists = {queued.request: queued for queued in self.starts}
        self.fixed, self.items = pages, LargeSet(Request, pages)
        self.limits: dict[Request, str] = {}  # the pages at which one of ours was met
        self.unasked = ""  # why some of the site's addresses are left out
        self.elsewhere: set[str] = set()  # links to other hosts
        self.barren: set[str] = set()  # where a run of pages with nothing new was left
        self._lock = threading.Lock()
        self._contents: set[int] = set()
        self._barren = 0

    def add(self, queued: QueuedList, found: PageLinks, *, failed: bool = False) -> list[QueuedList]:
        """Take what a page holds, and return the leads from it that are new."""
        with self._lock:
            if len(self.items) + len(self.lists) >= MAX_PAGES:
                self.limits[queued.request] = f"the site has more than the limit of {MAX_PAGES:,} pages a day"
                return []
            self.elsewhere.update(link.url for link in (*found.items, *found.lists) if link.url not in self.scope)
            self.items |= {link for link in found.items if link.url in self.scope}
            onward = self._parts(queued, found) if queued.role == "sitemap" else self._onward(queued, found, failed)
            new = {
                one.request: one for one in onward if one.request.url in self.scope and one.request not in self.lists
            }
            self.lists |= {request: replace(one, shown=frozenset()) for request, one in new.items()}
            return list(new.values())

    def _parts(self, queued: QueuedList, found: PageLinks) -> list[QueuedList]:
        if found.lists and queued.depth >= MAX_SITEMAP_DEPTH:
            self.limits[queued.request] = (
                f"the sitemap {queued.request.url} lies more than {MAX_SITEMAP_DEPTH} indexes deep"
            )
            return []
        for part in (part for part in found.lists if part.url not in self.scope):
            self.limits[queued.request] = f"the sitemap {part.url} is not on the site's hosts"
        return [QueuedList(part, "sitemap", queued.depth + 1) for part in found.lists]

    def _onward(self, queued: QueuedList, found: PageLinks, failed: bool) -> list[QueuedList]:
        """Pagination that never ends, and calendars, go on showing the same items or none."""
        marks = frozenset((*(link.url for link in found.items), *found.rows))
        new_on_the_way = not marks <= queued.shown
        fruitful = new_on_the_way and hash(marks) not in self._contents
        self._contents.add(hash(marks))
        self._barren = 0 if fruitful else self._barren + 1
        if self._barren > BARREN_IN_ALL:
            self.limits[queued.request] = f"{BARREN_IN_ALL:,} list pages in a row showed no new item"
            return []
        shown = marks if len(queued.shown) > REMEMBERED else queued.shown | marks
        repeats, barren = 0 if new_on_the_way else queued.repeats + 1, 0 if fruitful else queued.barren + 1
        child = QueuedList(queued.request, "list", queued.depth + 1, None, repeats, barren, shown)
        if repeats >= BARREN_IN_A_ROW:
            self.barren.add(queued.request.url)
            return []
        links = found.lists
        if barren >= BARREN_IN_A_ROW and len(links) > 1:  # a list that begins like another is still read to its end
            own = without_paging(queued.request.url)
            links = [link for link in links if link in found.paging or without_paging(link.url) == own]
        onward = [replace(child, request=link) for link in links]
        # Page 0 is often page 1 again, and one page may fail, so a series goes past two such but not past an empty one.
        if queued.series and (marks or failed) and repeats <= 2 and (series := queued.series.next(found.cursor)):
            onward.append(replace(child, request=series.request, series=series))
        return onward
