"""Keeps the style sheets of a site's item pages, so that an archived page looks as it did. No day depends on them."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress

from teiten.crawl.download.downloader import Downloader
from teiten.errors import UnreadableError
from teiten.net.errors import StoppedError
from teiten.page.actions import acts
from teiten.page.document import Page
from teiten.page.scope import CrawlScope
from teiten.page.styles import imported_by, linked_sheets

PAGES, MOST_SHEETS, MOST_FAILURES = 3, 30, 3


class StyleSheets:
    """Threads may note pages at once."""

    def __init__(self, wanted: bool) -> None:
        self._wanted, self._pages = wanted, list[Page]()

    @property
    def wants_pages(self) -> bool:
        return self._wanted and len(self._pages) < PAGES

    def note(self, page: Page) -> None:
        if self.wants_pages:
            self._pages.append(page)

    def keep(self, downloader: Downloader, scope: CrawlScope, redesigned: Callable[[Page], object]) -> int:
        """Returns how many the day has. A copy serves for a week, unless the pages look `redesigned`."""
        waiting, seen, had, failures = deque[str](), set[str](), 0, 0
        for page in self._pages:
            with suppress(UnreadableError):
                waiting += linked_sheets(page).values()
        anew = bool(waiting) and any(map(redesigned, self._pages))
        with suppress(StoppedError):
            while waiting and len(seen) < MOST_SHEETS and failures < MOST_FAILURES:
                if (url := waiting.popleft()) in seen or url not in scope or acts(url):
                    continue
                seen.add(url)
                if sheet := downloader.style_sheet(url, anew):
                    waiting += imported_by(sheet)
                had, failures = had + bool(sheet), failures + (not sheet)
        return had
