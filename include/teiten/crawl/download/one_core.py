"""Keeps a crawl's threads on one core. Handing the interpreter from core to core doubles what a small page costs."""

import os
import threading
from contextlib import suppress

import psutil


class OneCore:
    """The thread that waits for the others calls `choose` now and then, and they call `follow` between jobs."""

    def __init__(self) -> None:
        self._all = self._chosen = os.sched_getaffinity(0) if hasattr(os, "sched_setaffinity") else set()
        self._mine = threading.local()

    def choose(self, wanted: bool) -> None:
        """The kernel wakes this thread on a core that has room, so crawls that run at once spread out."""
        self._chosen = {psutil.Process().cpu_num()} if wanted and self._all else self._all

    def follow(self) -> None:
        if (chosen := self._chosen) != getattr(self._mine, "cores", self._all):
            with suppress(OSError):
                os.sched_setaffinity(0, chosen)
            self._mine.cores = chosen
