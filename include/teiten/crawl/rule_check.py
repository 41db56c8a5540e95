"""The two options that let `fetch` try the rules: second_look and stop_if_unparsed."""

import threading
from collections.abc import Callable
from datetime import date
from typing import TypeVar

from teiten.config.site import Site
from teiten.extract.reader import page_reader
from teiten.page.document import Page

FUTILE = 10  # pages in a row that no second look helped
T = TypeVar("T")


class RuleCheck:
    """Tries the rules during a crawl. Safe to share between threads."""

    def __init__(self, site: Site, day: date) -> None:
        self._day, self._settings = day, site.fetch
        self._reader = page_reader(site)
        self._lock = threading.Lock()
        self._futile, self._unparsed, self._proven = 0, list[str](), not site.fetch.stop_if_unparsed
        self.looked = self.helped = 0

    @property
    def looking(self) -> bool:
        return self._settings.second_look > 0 and self._futile < FUTILE

    @property
    def wants_pages(self) -> bool:
        return self.looking or not self._proven

    @property
    def hopeless(self) -> str:
        """Why to stop the crawl, if it is to be stopped."""
        if self._proven or len(self._unparsed) < self._settings.stop_if_unparsed:
            return ""
        return f"the first {self._settings.stop_if_unparsed:,} item pages do not parse, such as {self._unparsed[0]}"

    def trouble(self, page: Page) -> str:
        """Why the page gives no item, if it gives none."""
        reading = self._reader and self._reader.read(page, page.url, self._day)
        if not reading or reading.items or not reading.problems:
            return ""
        problem = reading.problems[0]
        return f"{page.url} ({f'{problem.field}: ' if problem.field else ''}{problem.message})"

    def look_again(self, first: T, again: Callable[[], T], good: Callable[[T], bool]) -> T:
        """The first good answer of so many more; or else `first`."""
        if not self.looking:
            return first
        for _ in range(self._settings.second_look):
            if good(answer := again()):
                break
        with self._lock:
            helped = good(answer)
            self.looked, self.helped = self.looked + 1, self.helped + helped
            self._futile = 0 if helped else self._futile + 1
        return answer if helped else first

    def note(self, trouble: str) -> None:
        with self._lock:
            if trouble and not self._proven:
                self._unparsed.append(trouble)
            self._proven = self._proven or not trouble
