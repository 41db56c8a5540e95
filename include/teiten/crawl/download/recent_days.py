"""What the archive remembers of a site's recent days, for today's crawl."""

import logging
import threading
from collections.abc import Iterator
from datetime import timedelta

from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture, Entry
from teiten.errors import DamageError

log = logging.getLogger(__name__)
WEEK = 7
DISCOVERY = ("list", "sitemap")


class RecentDays:
    def __init__(self, today: ArchivedDay, capture: Capture) -> None:
        self._today = today
        self._lock = threading.Lock()
        self._todays_lists = [entry for entry in capture.best.values() if entry.role in DISCOVERY]
        self._links: dict[str, tuple[int, int]] | None = None
        self.copies = {key: entry for key, entry in capture.best.items() if entry.outcome == "ok"}
        """Pages that need not be stored again. All are of this month, so that a month can be deleted whole."""
        for earlier in self._captures(min(WEEK, today.day.day - 1)):
            for key, entry in earlier.best.items():
                if entry.outcome == "ok":
                    self.copies.setdefault(key, entry)
            if not earlier.incomplete:
                break

    def emptied(self, entry: Entry) -> bool:
        """Whether a list page lacks the links that it had within the last week."""
        if entry.items:
            return False
        with self._lock:
            if self._links is None:
                self._links = self._most_links()
        items, lists = self._links.get(entry.key, (0, 0))
        return items > 0 or (lists > 0 and not entry.lists)

    def _most_links(self) -> dict[str, tuple[int, int]]:
        most: dict[str, tuple[int, int]] = {}
        past = (entry for capture in self._captures(WEEK) for entry in capture.best.values() if entry.role in DISCOVERY)
        for entry in (*self._todays_lists, *past):
            most[entry.key] = max(most.get(entry.key, (0, 0)), (entry.items, entry.lists))
        return most

    def _captures(self, days: int) -> Iterator[Capture]:
        today = self._today
        for back in range(1, days + 1):
            try:
                if capture := ArchivedDay(today.archive, today.site, today.day - timedelta(back)).committed():
                    yield capture
            except DamageError as error:
                log.warning("%s Today's crawl goes on without it.", error)
