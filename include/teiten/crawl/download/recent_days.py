"""What the archive remembers of a site's recent days, for today's crawl."""

import logging
import threading
from collections.abc import Collection, Iterator, MutableMapping
from datetime import date, timedelta
from itertools import chain

from msgspec.structs import replace

from teiten.archive.day import ArchivedDay
from teiten.archive.manifest import Capture, Entry, Record, entries_by_key, in_order
from teiten.archive.plan import Plan
from teiten.archive.records import RecordReader
from teiten.errors import DamageError

log = logging.getLogger(__name__)
WEEK = 7
DISCOVERY = ("list", "sitemap")


class RecentDays:
    def __init__(
        self, today: ArchivedDay, capture: Capture, settings: str, references: MutableMapping[Record, str]
    ) -> None:
        """`settings` is the digest of those that shape today's requests. `references` gets those to the copies."""
        self._today, self._settings = today, settings
        self._lock = threading.Lock()
        self._todays_lists = [entry for entry in capture.best.values() if entry.role in DISCOVERY]
        self._links: dict[str, tuple[int, int]] | None = None
        self.plan: Plan | None = None
        """Of the latest earlier day."""
        self.feeds: list[Entry] = []
        """Those of the latest earlier day that had any, and whose ending is known."""
        self.false_304 = capture.end.false_304 if capture.end else None
        self.copies = entries_by_key(self._copies_in(capture))
        """Pages that need not be stored again. All are of this month, so that a month can be deleted whole."""
        older = entries_by_key()
        for day, earlier in self._captures(WEEK):
            if earlier.end and not self.plan:
                self.plan, self.false_304 = earlier.plan, self.false_304 or earlier.end.false_304
            self.feeds = self.feeds or [entry for entry in earlier.best.values() if entry.ending]
            if day.month == today.day.month:
                older.update(
                    pair for pair in self._copies_in(earlier) if not (pair[0] in older or pair[0] in self.copies)
                )
            if not earlier.plan.incomplete or (self.plan and day.month != today.day.month):
                break
        self.copies.update(self._sound(in_order(older.values()), references))

    def _copies_in(self, capture: Capture) -> Iterator[tuple[str, Entry]]:
        alike = all(one.settings == self._settings for one in capture.passes)
        served = ((key, entry) for key, entry in capture.best.items() if entry.outcome == "ok")
        return ((key, entry if alike else replace(entry, etag="", modified="")) for key, entry in served)

    def _sound(
        self, entries: Collection[Entry], references: MutableMapping[Record, str]
    ) -> Iterator[tuple[str, Entry]]:
        with RecordReader(self._today, references=references) as records:
            damage = records.damage(entries)
        for cause in sorted(set(damage.values())):
            log.warning("%s Today's crawl goes on without it.", cause)
        return ((entry.key, entry) for entry in entries if entry.key not in damage)

    def emptied(self, key: str, items: int, lists: int) -> bool:
        """Whether a list page lacks the links that it had within the last week."""
        if items:
            return False
        with self._lock:
            if self._links is None:
                self._links = self._most_links()
        had_items, had_lists = self._links.get(key, (0, 0))
        return had_items > 0 or (had_lists > 0 and not lists)

    def _most_links(self) -> dict[str, tuple[int, int]]:
        most: dict[str, tuple[int, int]] = {}
        past = (
            entry for _, capture in self._captures(WEEK) for entry in capture.best.values() if entry.role in DISCOVERY
        )
        for entry in chain(self._todays_lists, past):
            most[entry.key] = max(most.get(entry.key, (0, 0)), (entry.items, entry.lists))
        return most

    def _captures(self, days: int) -> Iterator[tuple[date, Capture]]:
        today = self._today
        for back in range(1, days + 1):
            try:
                if capture := ArchivedDay(today.archive, today.site, today.day - timedelta(back)).committed():
                    yield today.day - timedelta(back), capture
            except DamageError as error:
                log.warning("%s Today's crawl goes on without it.", error)
