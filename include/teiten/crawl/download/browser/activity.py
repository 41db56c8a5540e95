"""Tells when a page has gone quiet, and how much of its time it has used."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from teiten.model import Request

MAX_AWAITED = 100  # in one step, or a page that polls ever new addresses would stop the clock for good


class PageActivity:
    """The clock stands while a request is being answered: that has its own time-out, and the pace is our choice."""

    def __init__(self) -> None:
        self.pending = 0
        self._awaited = 0
        self.begin_step()

    def begin_step(self) -> None:
        self._seen: set[Request] = set()
        self._used = 0.0
        self._running_since = self._last = time.monotonic()

    @property
    def used(self) -> float:
        return self._used + (0 if self._awaited else time.monotonic() - self._running_since)

    def quiet_for(self, seconds: float) -> bool:
        return not self.pending and time.monotonic() - self._last >= seconds

    @contextmanager
    def answering(self, request: Request) -> Iterator[None]:
        if request in self._seen:  # the page is polling, which never ends
            yield
            return
        self._seen.add(request)
        awaited = len(self._seen) <= MAX_AWAITED
        self._count(1, awaited)
        try:
            yield
        finally:
            self._count(-1, awaited)

    def _count(self, change: int, awaited: bool) -> None:
        self._used = self.used
        self._running_since = self._last = time.monotonic()
        self.pending += change
        self._awaited += change * awaited
