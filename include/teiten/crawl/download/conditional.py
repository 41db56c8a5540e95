"""When a conditional request can be trusted, by RFC 9111 and by what the shop has shown."""

import logging
import re
import threading
from collections.abc import Callable
from datetime import date, timedelta

from teiten.archive.manifest import Entry
from teiten.config.fetch import Fetch
from teiten.crawl.download.source import CacheValidators
from teiten.model import Response, digest

log = logging.getLogger(__name__)
WEEK = 7
DISTRUST = timedelta(90)
PROBES = 5  # in one crawl
_SHAPE_THE_ANSWER = {"user_agent", "headers", "cookies", "params", "proxy", "auth", "login", "secret_hosts"}


def request_settings(settings: Fetch) -> str:
    """A digest of those that can change what a shop answers. Secrets count by their names."""
    return digest(str(settings.model_dump(include=_SHAPE_THE_ANSWER, exclude_defaults=True)))[:12]


def validators_of(response: Response) -> tuple[str, str]:
    """Its ETag and Last-Modified, unless it must not be stored or depends on the visitor."""
    headers = response.headers
    varies = re.search(r"\*|cookie|authorization", headers.get("vary", ""), re.I)
    if varies or "no-store" in headers.get("cache-control", "").lower():
        return "", ""
    return headers.get("etag", ""), headers.get("last-modified", "")


class Conditions:
    """Decides for one crawl. Safe to share between threads."""

    def __init__(self, day: date, wanted: bool, false_on: date | None) -> None:
        self._day, self._wanted, self._probes, self._lock = day, wanted, 0, threading.Lock()
        self.false_on = false_on if false_on and day - false_on < DISTRUST else None
        """The last day on which one of the shop's 304s proved false."""

    def for_copy(self, copy: Entry) -> CacheValidators | None:
        """A list page is always asked for outright, and any other every week or two, each on a day of its own."""
        if not self._wanted or self.false_on or copy.role in ("list", "second") or not (copy.etag or copy.modified):
            return None
        due = copy.read_in_full + timedelta(WEEK + int(digest(copy.url)[:4], 16) % WEEK)
        return _validators(copy) if self._day < due else None

    def compare(self, copy: Entry, new: Entry, not_modified: Callable[[CacheValidators], bool]) -> None:
        """`new` was asked for outright. If it differs from a copy that the shop still calls current, the shop errs."""
        if new.digest == copy.digest or not (copy.etag or copy.modified) or copy.role in ("list", "second"):
            return
        if self.false_on == self._day or not self._wanted:
            return
        if (copy.etag, copy.modified) != (new.etag, new.modified) and copy.status != 304:
            return
        with self._lock:
            self._probes += 1
        if self._probes <= PROBES and not_modified(_validators(copy)):
            log.warning("The shop calls %s unchanged, and it has changed. Pages are asked for outright.", copy.url)
            self.false_on = self._day


def _validators(copy: Entry) -> CacheValidators:
    return CacheValidators(copy.final_url or copy.url, copy.etag, copy.modified)
