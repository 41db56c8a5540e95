"""Notices that a server is dead."""

from collections import deque

WINDOW = 30
NEARLY_ALL = 0.9


class CircuitBreaker:
    """Trips when nearly all recent pages have failed. It counts pages whose retries are used up, not attempts."""

    def __init__(self) -> None:
        self._recent: deque[bool] = deque(maxlen=WINDOW)

    def note(self, failed: bool) -> None:
        self._recent.append(failed)

    @property
    def tripped(self) -> bool:
        return self._recent.copy().count(True) >= WINDOW * NEARLY_ALL
