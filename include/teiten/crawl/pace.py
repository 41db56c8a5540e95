"""Spaces out the requests to one host."""

import threading
import time

from teiten.crawl.failure import StoppedError


class Pace:
    def __init__(self, delay: float, stop: threading.Event) -> None:
        self._delay, self._stop = delay, stop
        self._last = float("-inf")
        self._turn = threading.Lock()

    def at_least(self, delay: float) -> None:
        self._delay = max(self._delay, delay)

    def wait(self) -> None:
        with self._turn:
            while (left := self._last + self._delay - time.monotonic()) > 0 and not self._stop.wait(left):
                pass
            if self._stop.is_set():
                raise StoppedError
            self._last = time.monotonic()
