"""Spaces out the requests to one host: by the site's delay, and by more while the host asks for it."""

import logging
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from teiten.model import Response
from teiten.net.errors import RequestError, StoppedError

log = logging.getLogger(__name__)
MAX_PAUSE = 900  # a longer one is left to Airflow's retries
MAX_SLOWING = 30
RECOVERY = 0.93
FIRST_SLOWING = {429: 0.1, 503: 0.01}  # a lone 503 is more often a hiccup than a plea
DOUBLINGS = 4  # in a row; a host that stays down is for the breaker to notice
WINDOW = 4  # refusals, whose share of the answers is compared with that at an earlier, faster pace
STUMBLING = (0.09, 0.6)  # a smaller share wears off by itself, and a larger one is a host in trouble


class Throttle:
    def __init__(self, delay: float, stop: threading.Event) -> None:
        self._delay, self._stop = delay, stop
        self._last = self._paused_until = float("-inf")
        self._slowing, self._refusals = 0.0, 0
        self._turn = threading.Lock()
        self._since, self._answers, self._refused = time.monotonic(), 0, 0
        self._faster: tuple[float, float] | None = None  # seconds an answer, and the share of refusals
        self.futile = False
        """Whether the host refuses as often at a much slower pace."""
        self.slowest = 0.0

    def at_least(self, delay: float) -> None:
        self._delay = max(self._delay, delay)

    @property
    def gap(self) -> float:
        return self._delay + self._slowing

    def wait(self) -> None:
        with self._turn:
            while (left := self._left()) > 0 and not self._stop.wait(min(left, 1)):
                pass
            if self._stop.is_set():
                raise StoppedError
            self._last = time.monotonic()

    def note(self, response: Response) -> None:
        self._weigh(response.status in FIRST_SLOWING)
        if response.status not in FIRST_SLOWING:
            self._slowing, self._refusals = self._slowing * RECOVERY if self._slowing > 0.002 else 0, 0
        elif self.futile and self._refusals < 2:
            self._refusals += 1
        elif self._refusals < DOUBLINGS:
            slower = max(2 * self._slowing, self._delay / 2, FIRST_SLOWING[response.status])
            self._slowing, self._refusals = min(slower, MAX_SLOWING), self._refusals + 1
            self.slowest = max(self.slowest, self.gap)
        if response.status >= 400 and (pause := retry_after(response)):
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
            if 10 <= pause <= MAX_PAUSE:
                log.info("The shop asks for a pause of %.0f s.", pause)

    def _weigh(self, refused: bool) -> None:
        self._answers, self._refused = self._answers + 1, self._refused + refused
        if self._refused < WINDOW:
            return
        now = time.monotonic()
        pace, share = (now - self._since) / self._answers, WINDOW / max(self._answers, WINDOW)
        self._since, self._answers, self._refused = now, 0, 0
        if share > STUMBLING[1]:
            self._faster, self.futile = None, False
        elif share >= STUMBLING[0] and not self.futile:
            if not self._faster or pace < self._faster[0]:
                self._faster = pace, share
            elif pace >= 3 * self._faster[0] and share >= 0.6 * self._faster[1]:
                log.info("The shop refuses as many requests at a slower pace, so the crawl goes back to its own.")
                self._slowing, self.futile = 0, True

    def _left(self) -> float:
        now = time.monotonic()
        if self._paused_until - now > MAX_PAUSE:
            raise RequestError(f"the shop asks us to stay away for {(self._paused_until - now) / 60:,.0f} minutes")
        return max(self._last + self.gap, self._paused_until) - now


def retry_after(response: Response) -> float:
    """Seconds. A date is read against the server's own clock."""
    text = response.headers.get("retry-after", "").strip()
    if text.replace(".", "", 1).isdecimal():
        return min(float(text), 1e9)
    until = _moment(text)
    return (
        max(0, (until - (_moment(response.headers.get("date", "")) or datetime.now(UTC))).total_seconds())
        if until
        else 0
    )


def _moment(text: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
