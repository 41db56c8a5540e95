"""Turns one request into an entry of the day's capture, asking only if the archive cannot answer."""

import os
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from msgspec.structs import replace

from teiten.archive.manifest import Entry, Outcome, entries_by_key, entry_key
from teiten.archive.records import RecordReader
from teiten.archive.warc import Revisit
from teiten.archive.writer import CaptureWriter
from teiten.crawl.download.browser.markup import PARTIAL
from teiten.crawl.download.conditional import Conditions, validators_of
from teiten.crawl.download.notices import Notices
from teiten.crawl.download.recent_days import DISCOVERY, WEEK, RecentDays
from teiten.crawl.download.source import CacheValidators, PageSource, status_text
from teiten.errors import DamageError
from teiten.extract.paging import total_in
from teiten.model import Request, Response, Role, digest
from teiten.net.errors import RefusedError, RequestError, StoppedError
from teiten.page.document import Page
from teiten.page.feed.rows import ends_within_a_line


class Download(NamedTuple):
    """One request's entry, before it is stored."""

    entry: Entry
    unstored: Response | Revisit | None = None  # an answer that needs a record of its own
    body: bytes = b""  # of the request
    page: Page | None = None
    partial: str = ""  # why a rendered page may hold more than it shows


class Downloader:
    """Gets a page from the archive, or else from the source. Safe to share between threads."""

    def __init__(
        self,
        source: PageSource,
        writer: CaptureWriter,
        records: RecordReader,
        recent_days: RecentDays,
        notices: Notices,
        now: Callable[[], datetime],
        past: bool,
        conditions: Conditions,
        total_header: str,
        feeds: bool = False,
    ) -> None:
        """On a `past` day no good answer is asked for again, since today's would replace it."""
        self._source, self._writer, self._records, self._now = source, writer, records, now
        self._capture, self._copies, self._past = writer.capture, recent_days.copies, past
        self.notices, self.conditions, self._total_header = notices, conditions, total_header.lower()
        self._feeds, self._feeds_before = feeds, recent_days.feeds
        self._crawl = os.urandom(4).hex()
        standing = self._capture.best if past else self._capture.this_pass
        self._done = entries_by_key((key, entry) for key, entry in standing.items() if entry.good)
        self._failed = {key for key, entry in self._capture.this_pass.items() if entry.outcome == "failed"}

    def ask_again_if_gone(self, request: Request, role: Role) -> None:
        key = entry_key(role, request.id)
        if key in self._done and self._done[key].outcome == "gone":
            del self._done[key]

    def done_before(self, request: Request, role: Role) -> bool:
        return entry_key(role, request.id) in self._done

    def failed_before(self, request: Request, role: Role) -> bool:
        return entry_key(role, request.id) in self._failed

    def download(
        self, request: Request, role: Role, *, read: bool = False, fresh: bool = False, second: bool = False
    ) -> Download:
        """With `read`, a page that is `ok` comes with its content. Nothing is stored until `keep`."""
        key = entry_key("second" if second else role, request.id)
        answered = key in self._done and (self._past or not fresh)
        entry, response = (self._done[key], None) if answered else self._ask(request, role, fresh, second)
        unstored = None if answered else self._unstored(entry, response)
        if not (read and entry.outcome == "ok"):
            return Download(entry, unstored, request.body)
        try:
            response = response or self._records.response(entry)
        except DamageError:
            self.forget(key)
            return self.download(request, role, read=True, second=second)
        return Download(entry, unstored, request.body, Page.of(response), response.headers.get(PARTIAL, ""))

    def keep(
        self, download: Download, *, listed: bool = True, items: int = 0, lists: int = 0, emptied: bool = False
    ) -> Entry:
        entry, capture = (
            replace(download.entry, listed=listed, items=items, lists=lists, emptied=emptied),
            self._capture,
        )
        if download.unstored or entry != capture.this_pass.get(entry.key) or entry.key in capture.dropped:
            return self._writer.add(entry, download.unstored, download.body)
        return entry

    def style_sheet(self, url: str, anew: bool) -> Page | None:
        """It is asked for once a day at most, and once a week unless it is wanted `anew`."""
        key = entry_key("style", url)
        entry, copy = self._capture.best.get(key), self._copies.get(key)
        if not entry and copy and not anew and self._now().date() - copy.read_in_full < timedelta(WEEK):
            entry = self.keep(Download(copy, self._unstored(copy, None)))
        response = None
        if not entry:
            entry, response = self._ask(Request(url), "style", fresh=True, second=False)
            self.keep(Download(entry, self._unstored(entry, response)))
        if entry.outcome != "ok" or "css" not in entry.content_type:
            return None
        with suppress(DamageError):
            return Page.of(response or self._records.response(entry))
        return None

    def defer(self, request: Request, role: Role, listed: bool = True) -> Entry:
        """Note a page that there was no time for, unless the pass has an answer already."""
        entry = self._capture.this_pass.get(entry_key(role, request.id)) or self._entry(request, role, "deferred")
        return self.keep(Download(entry), listed=listed)

    def forget(self, key: str) -> None:
        """Its record is damaged, out of date or holds no content, so the page has to be asked for and stored again."""
        self._done.pop(key, None)
        self._copies.pop(key, None)

    def _unstored(self, entry: Entry, response: Response | None) -> Response | Revisit | None:
        if not entry.record:
            return response
        with suppress(DamageError):  # `store_raw` reports it
            return Revisit(entry.final_url or entry.url, self._records.reference(entry), entry.status == 304)
        return None

    def _ask(self, request: Request, role: Role, fresh: bool, second: bool) -> tuple[Entry, Response | None]:
        copy = self._copies.get(entry_key(role, request.id))
        # A rendered page can change while the document that it grows from does not.
        plain = not fresh and request.method == "GET" and self._source.origin(role) == "fetched"
        comparable = copy if copy and plain and not second and copy.origin == "fetched" else None
        validators = self.conditions.for_copy(comparable) if comparable else None
        try:
            response = self._source.get(request, role, validators, fresh=fresh)
        except RequestError as error:
            outcome: Outcome = "refused" if isinstance(error, RefusedError) else "failed"
            return replace(self._entry(request, role, outcome, second), error=str(error)), None
        if response.status == 304 and copy and validators:
            crawl = self._crawl * (role == "sitemap")
            return replace(
                copy, status=304, at=self._time(), full_read=copy.full_read or copy.at[:10], crawl=crawl
            ), None
        etag, modified = validators_of(response)
        outcome = "ok" if 200 <= response.status < 300 else "gone" if response.status in (404, 410) else "failed"
        entry = replace(
            self._entry(request, role, outcome, second),
            status=response.status,
            error="" if outcome == "ok" else status_text(response),
            final_url="" if response.url == request.url else response.url,
            moved=response.moved and response.url != request.url,
            content_type=response.content_type,
            digest=digest(response.content),
            etag=etag,
            modified=modified,
            total=total_in(response.headers.get(self._total_header, "")) if role == "list" else None,
        )
        if outcome == "ok" and role != "style" and (fault := self.notices.fault(response, role, entry.digest)):
            return replace(entry, outcome="failed", error=fault), response
        if self._feeds and outcome == "ok":
            entry = replace(entry, ending=self._ending(entry, response))
        if comparable and outcome == "ok" and not validators:
            self.conditions.compare(comparable, entry, lambda held: self._not_modified(request, role, held))
        if copy and outcome == "ok" and (copy.digest, copy.content_type) == (entry.digest, entry.content_type):
            return replace(entry, record=copy.record), response
        return entry, response

    def _ending(self, entry: Entry, response: Response) -> Literal["", "line break", "cut"]:
        """A new file that lacks it too shows that the partner now writes them so."""
        if not ends_within_a_line(response.content):
            return "line break"
        earlier = [today] if (today := self._capture.best.get(entry.key)) and today.good else self._feeds_before
        whole = bool(earlier) and all(one.ending == "line break" for one in earlier)
        return "cut" if whole or any((one.ending, one.digest) == ("cut", entry.digest) for one in earlier) else ""

    def _not_modified(self, request: Request, role: Role, validators: CacheValidators) -> bool:
        try:
            return self._source.get(request, role, validators).status == 304
        except (RequestError, StoppedError):
            return False

    def _entry(self, request: Request, role: Role, outcome: Outcome, second: bool = False) -> Entry:
        body, origin = digest(request.body) if request.body else "", self._source.origin(role)
        kept_as: Role = "second" if second else role
        crawl = self._crawl * (role in DISCOVERY)
        return Entry(request.url, kept_as, outcome, self._time(), request.method, body, origin, crawl=crawl)

    def _time(self) -> str:
        return self._now().isoformat(timespec="seconds")
