"""Tells that a site cannot be crawled: while the crawl runs, and from what it got."""

from collections import Counter
from collections.abc import Collection

from teiten.archive.manifest import Entry
from teiten.crawl.download.circuit_breaker import NEARLY_ALL, CircuitBreaker
from teiten.crawl.download.downloader import Downloader
from teiten.crawl.download.notices import Notices
from teiten.crawl.download.source import PageSource
from teiten.model import Request, Role
from teiten.net.errors import RequestError


class ServerWatch:
    """Stops the crawl once nearly all recent pages have failed. Threads may share it."""

    def __init__(self, source: PageSource, downloader: Downloader) -> None:
        self._source, self._downloader, self._breaker = source, downloader, CircuitBreaker()
        self._answered: tuple[Request, Role] | None = None  # a page that the server has answered today
        self.failure = ""

    def begin_items(self, served: Request | None) -> None:
        """List pages say nothing of item pages. `served` is one of those that has come already."""
        self._breaker, self._answered = CircuitBreaker(), (served, "item") if served else None

    def note(self, request: Request, entry: Entry, doubt: bool) -> None:
        """With `doubt` the pages are no fair sample, so their failing is checked against one that worked."""
        if entry.outcome == "ok":
            self._answered = request, entry.role
        if self._downloader.done_before(request, entry.role) or entry.outcome == "refused":
            return
        self._breaker.note(entry.outcome == "failed")
        if entry.outcome == "failed" and self._breaker.tripped:
            self._breaker = CircuitBreaker()
            if not (doubt and self._answered and self._answers(*self._answered)):
                self.failure = f"nearly all recent requests failed, the last being {entry.url} ({entry.error})"
                self._source.stop.set()

    def _answers(self, request: Request, role: Role) -> bool:
        try:
            return self._source.get(request, role).status < 300
        except RequestError:
            return False


def unreachable(starts: list[Entry]) -> str:
    if not starts or any(entry.outcome in ("ok", "deferred") for entry in starts):
        return ""
    return f"{starts[0].url} failed ({starts[0].error})"


def nearly_all_failed(entries: Collection[Entry], what: str) -> str:
    outcomes = Counter(entry.outcome for entry in entries)
    asked, failed = outcomes.total() - outcomes["deferred"], outcomes["failed"]
    if failed and failed >= NEARLY_ALL * asked:
        first = next(entry for entry in entries if entry.outcome == "failed")
        return f"{failed:,} of {asked:,} {what} failed, such as {first.url} ({first.error})"
    return ""


def all_blank(entries: Collection[Entry], notices: Notices) -> str:
    blank = [entry.url for entry in entries if entry.outcome == "ok" and notices.is_blank(entry)]
    if blank and len(blank) >= NEARLY_ALL * sum(entry.outcome == "ok" for entry in entries):
        return (
            f"{len(blank):,} addresses gave one and the same page with no content, such as {blank[0]};"
            " it may be a notice or a login, or need fetch.render"
        )
    return ""
