"""Parses pages while a quick crawl waits for the shop, where fetch and parse run in one process.

It is only ever a saving: what it has no time for, or fails on, `parse` reads as usual.
"""

import threading
from collections import deque
from contextlib import suppress
from datetime import date

from teiten.archive.manifest import Entry
from teiten.archive.parsed import Remembered
from teiten.archive.warc import unpack
from teiten.config.site import Site
from teiten.pipeline.pages import holds_items, identity
from teiten.pipeline.parsers import CHUNK, Job, can_read_apart, parsers, weight

QUICK = 0.1  # with a longer delay between requests, parsing is a sliver of the run
WORTH_A_PROCESS = 5 * CHUNK
MOST_WAITING = 20 * CHUNK


class HeadStart:
    def __init__(self, site: Site, day: date, readings: Remembered) -> None:
        self._site, self._day, self._readings = site, day, readings
        self._waiting: deque[tuple[Entry, bytes]] = deque()
        self._changed, self._weight = threading.Condition(), 0
        self._over = not (site.fetch.delay < QUICK and can_read_apart(site))
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def offer(self, entry: Entry, member: bytes) -> None:
        """Takes each record as the crawl writes it."""
        if holds_items(self._site, entry) and entry.outcome == "ok" and not self._over and self._weight < MOST_WAITING:
            with self._changed:
                self._waiting.append((entry, member))
                self._weight += weight(len(member))
                if self._weight >= CHUNK:
                    self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._over = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        with suppress(Exception):  # `parse` meets the same trouble, and reports it
            if not self._gathered(WORTH_A_PROCESS):
                return
            with parsers(self._site, self._day, 1) as apart:
                while self._gathered(CHUNK):
                    chunk = self._take()
                    jobs = [
                        Job(entry.url, entry.final_url or entry.url, unpack(member) or b"") for entry, member in chunk
                    ]
                    for (entry, _), reading in zip(chunk, apart.read(jobs), strict=True):
                        if not reading.problems:
                            self._readings.add(identity(entry), reading)

    def _gathered(self, enough: int) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._over or self._weight >= enough)
            return not self._over

    def _take(self) -> list[tuple[Entry, bytes]]:
        with self._changed:
            chunk, left = [], self._weight - CHUNK
            while self._weight > left:
                chunk.append(self._waiting.popleft())
                self._weight -= weight(len(chunk[-1][1]))
            return chunk
