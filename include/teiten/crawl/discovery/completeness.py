"""Judges one list: incomplete, complete or confirmed."""

from collections import Counter
from collections.abc import Container
from statistics import median_low

from teiten.archive.plan import ListState, Sighting
from teiten.crawl.discovery.lists import ListPage, PagedList
from teiten.crawl.discovery.pagination import PAST_THE_END
from teiten.extract.text import shortened
from teiten.model import ROW_WITHOUT_KEY

ENDLESS = 3  # pages in a row with nothing new, from which on they are only how this shop's lists trail off
NO_CONTENT = 204


class JudgedList:
    """A list's items and its state. `before` is its state on the last day on which it was read whole."""

    def __init__(self, paged: PagedList, before: ListState | None) -> None:
        self.paged, self._pages = paged, paged.pages
        self._before = before = before or ListState(paged.id, "")
        self.marks: dict[str, None] = {}
        self._own: list[ListPage] = []  # those that show items of their own
        self._tail: list[ListPage] = []  # those after the last of these
        for page in self._pages:
            if any(mark not in self.marks for mark in page.links.marks):
                self.marks |= dict.fromkeys(page.links.marks)
                self._own.append(page)
                self._tail = []
            else:
                self._tail.append(page)
        sizes = [len(page.links.marks) for page in self._own]
        totals = [total for page in self._pages if (total := _total(page)) is not None]
        self._total, self._url = max(totals, default=None), self._pages[0].queued.request.url
        size, self._last = median_low(sizes[:-1] or [before.size]), next(reversed(self.marks), "")
        self._may_go_on = bool(size and sizes) and sizes[-1] >= size and not self._total_met()
        failure = next(filter(None, map(_failure, self._pages)), "") or self._mixed()
        fault = failure or self._repeated() or self._refused() or self._emptied() or self._short()
        self.state = ListState(
            paged.id,
            self._url,
            len(self.marks),
            len(sizes),
            size,
            self._last,
            self._total,
            fault,
            failed=bool(failure),
            confirmed=not fault and self._read_alike(),
        )

    def sighting(self) -> Sighting:
        gap = min(self.state.gap, self._before.gap) if self.state.failed else self.state.gap
        return Sighting(self.paged.path, gap, len(self.marks), self._last, len(self._own))

    def rules_out(self, then: Sighting, known: Container[str]) -> bool:
        """Whether an item that the list gave then, and does not give now, has left it."""
        return self.state.confirmed and self.state.gap <= then.gap and not self.hides_its_end(then, known)

    def hides_its_end(self, then: Sighting, known: Container[str]) -> bool:
        """A paging limit and a lost next link look like any end, but follow a full page and cut off the last item."""
        pushed_out = len(self.marks) >= then.count and self._last in known
        link_lost = len(self._own) < then.pages and not self._tail
        return self._may_go_on and then.last not in self.marks and (pushed_out or link_lost)

    def _mixed(self) -> str:
        tries = {page.entry.crawl for page in self._pages if page.entry and page.entry.good}
        return f"the pages of the list {self._url} were fetched at different times" * (len(tries) > 1)

    def _repeated(self) -> str:
        """Neither one page under two addresses counts, nor a box of items that is on every page."""
        if sum(len(page.links.marks) for page in self._pages) == len(self.marks):
            return ""
        trailing = {id(page) for page in self._tail} if len(self._tail) >= ENDLESS else set()
        shown = {frozenset(page.links.marks) for page in self._pages if page.links.marks and id(page) not in trailing}
        times = Counter(mark for marks in shown for mark in marks if not mark.startswith(ROW_WITHOUT_KEY))
        twice = min((mark for mark, n in times.items() if n > 1 and not n == len(shown) > 2), default="")
        if not twice or self._total == len(self.marks):
            return ""
        advice = "; if it always does, links.total tells whether all are there" * (self._total is None)
        return f"the list {self._url} shows {twice if '://' in twice else 'an item'} twice{advice}"

    def _refused(self) -> str:
        for page in self._tail:
            if not (entry := page.entry):
                continue
            closed = entry.outcome == "refused" and self._own and not self._total_met()
            why = entry.error if entry.outcome in ("failed", "refused") else self._error_reply(page)
            same_end = entry.status in PAST_THE_END and self._last == self._before.last and not self._before.fault
            if why and (closed or (self._may_go_on and not (same_end and self._total is None))):
                advice = "; links.total tells where it ends" * (self._total is None)
                return f"the list {self._url} may go on, but {entry.url} is refused ({why}){advice}"
        return ""

    def _total_met(self) -> bool:
        return self._total is not None and self._total <= len(self.marks)

    def _error_reply(self, page: ListPage) -> str:
        entry = page.entry
        if not entry or entry.outcome != "ok" or entry.status == NO_CONTENT or page.links.marks:
            return ""
        unlike = bool(self._own) and self._own[0].links.is_json and not page.links.is_json
        return shortened(page.links.error) or "it is not JSON, as the pages before it are" * unlike

    def _emptied(self) -> str:
        """A list that ends a whole page earlier is believed on the second day."""
        earlier = len(self._own) < self._before.pages and self._last != self._before.last
        if not (self._tail and self._may_go_on and earlier):
            return ""
        return f"the list page {self._tail[0].queued.request.url} came back empty"

    def _short(self) -> str:
        if (self._total or 0) - len(self.marks) <= self._before.gap:
            return ""
        return f"the list {self._url} gave {len(self.marks):,} of the {self._total:,} items that it states"

    def _read_alike(self) -> bool:
        """Another tool's files cannot be asked again, so they count as they are."""
        if len(self._pages) == 1 or all(page.entry and page.entry.origin == "imported" for page in self._pages):
            return True
        seconds = [page.second for page in self._pages if page.second]
        tries = {page.entry.crawl for page in seconds if page.entry and page.entry.good}
        if len(seconds) < len(self._pages) or len(tries) > 1:
            return False
        outcomes = [[page.entry and page.entry.outcome for page in read] for read in (self._pages, seconds)]
        return (
            outcomes[0] == outcomes[1] and not any(map(unreadable, seconds)) and _shown(self._pages) == _shown(seconds)
        )


def _shown(pages: list[ListPage]) -> set[object]:
    return {one for page in pages for one in (*page.links.marks, *page.links.lists)}


def _total(page: ListPage) -> int | None:
    return page.entry.total if page.entry and page.links.total is None else page.links.total


def unreadable(page: ListPage) -> str:
    return page.links.fault if page.entry and page.entry.status != NO_CONTENT else ""


def has_failed(page: ListPage) -> bool:
    """Some shops call a page number past the last a bad request."""
    entry = page.entry
    refusal = entry and entry.outcome == "failed" and not (page.queued.series and entry.status in PAST_THE_END)
    return bool(refusal or unreadable(page))


def _failure(page: ListPage) -> str:
    queued, entry = page.queued, page.entry
    what = f"the {'list page' if queued.role == 'list' else 'sitemap'} {queued.request.url}"
    if entry is None:
        return f"{what} was not fetched that day, which reading the day again cannot make up for"
    if fault := unreadable(page):
        return f"{what} was not read in full ({fault})"
    # A link to a list that is not there, or is closed to robots, hides nothing unless it held links lately.
    promised = queued.depth == 0 or queued.role == "sitemap" or (queued.series and queued.series.cursor)
    if has_failed(page) or (entry.outcome != "ok" and (promised or entry.emptied)):
        return f"{what} failed ({entry.error})"
    if entry.emptied and _total(page) != 0 and not page.links.marks and len(page.links.lists) <= entry.lists:
        return f"{what} came back empty"
    return page.limit
