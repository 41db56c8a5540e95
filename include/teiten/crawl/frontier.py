"""What discovery has reached, where it goes next, and whether that is everything."""

import threading
from dataclasses import dataclass, replace
from typing import Literal

from teiten.crawl.scope import Scope
from teiten.crawl.series import Series
from teiten.extract.links import Found
from teiten.model import Request

MAX_PAGES = 2_000_000
MAX_SITEMAP_DEPTH = 5
BARREN_IN_A_ROW = 8  # deeper than any tree of categories that shows no items on the way down
BARREN_IN_ALL = 5000  # since the last new item, for traps that branch
REMEMBERED = 2000


@dataclass(frozen=True, slots=True)
class Lead:
    """A list page or a sitemap to ask for, and how discovery came to it."""

    request: Request
    role: Literal["list", "sitemap"] = "list"
    depth: int = 0
    series: Series | None = None
    barren: int = 0  # pages in a row, on the way here, that showed nothing that the way had not shown before
    shown: frozenset[str] = frozenset()


class Frontier:
    """Safe to share between threads."""

    def __init__(self, scope: Scope, starts: list[Lead], pages: list[Request]) -> None:
        self.scope, self.starts = scope, list({lead.request: lead for lead in starts}.values())
        self.lists = {lead.request for lead in starts}
        self.items = set(pages)
        self.elsewhere: set[str] = set()  # links to other hosts
        self.barren: set[str] = set()  # where a run of pages with nothing new was left
        self._lock = threading.Lock()
        self._contents: set[int] = set()
        self._barren = 0
        self._gaps: set[str] = set()

    def add(self, lead: Lead, found: Found, *, failed: bool = False) -> list[Lead]:
        """Take what a page holds, and return the leads from it that are new."""
        with self._lock:
            if len(self.items) + len(self.lists) >= MAX_PAGES:
                self.gap(f"the site has more than the limit of {MAX_PAGES:,} pages a day")
                return []
            self.elsewhere.update(link.url for link in (*found.items, *found.lists) if link.url not in self.scope)
            self.items.update(link for link in found.items if link.url in self.scope)
            onward = self._parts(lead, found) if lead.role == "sitemap" else self._onward(lead, found, failed)
            new = {
                one.request: one for one in onward if one.request.url in self.scope and one.request not in self.lists
            }
            self.lists.update(new)
            return list(new.values())

    def gap(self, reason: str) -> None:
        self._gaps.add(reason)

    @property
    def incomplete(self) -> str:
        more = f" (and {len(self._gaps) - 1:,} more)" if len(self._gaps) > 1 else ""
        return min(self._gaps) + more if self._gaps else ""

    def _parts(self, lead: Lead, found: Found) -> list[Lead]:
        if found.lists and lead.depth >= MAX_SITEMAP_DEPTH:
            self.gap(f"the sitemap {lead.request.url} lies more than {MAX_SITEMAP_DEPTH} indexes deep")
            return []
        for part in (part for part in found.lists if part.url not in self.scope):
            self.gap(f"the sitemap {part.url} is not on the site's hosts")
        return [Lead(part, "sitemap", lead.depth + 1) for part in found.lists]

    def _onward(self, lead: Lead, found: Found, failed: bool) -> list[Lead]:
        """Pagination that never ends, and calendars, go on showing the same items or none."""
        marks = frozenset((*(link.url for link in found.items), *found.rows))
        fruitful = not marks <= lead.shown and hash(marks) not in self._contents
        self._contents.add(hash(marks))
        self._barren = 0 if fruitful else self._barren + 1
        shown = marks if len(lead.shown) > REMEMBERED else lead.shown | marks
        child = Lead(lead.request, "list", lead.depth + 1, None, 0 if fruitful else lead.barren + 1, shown)
        if child.barren >= BARREN_IN_A_ROW:
            self.barren.add(lead.request.url)
            return []
        if self._barren > BARREN_IN_ALL:
            self.gap(f"{BARREN_IN_ALL:,} list pages in a row showed no new item")
            return []
        onward = [replace(child, request=link) for link in found.lists]
        # Page 0 is often page 1 again, and one page may fail, so a series goes past two such but not past an empty one.
        repeats = not fruitful and marks <= lead.shown and child.barren > 2
        if lead.series and (marks or failed) and not repeats and (series := lead.series.next(found.cursor)):
            onward.append(replace(child, request=series.request, series=series))
        return onward
