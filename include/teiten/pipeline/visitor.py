"""Turns one request into an entry of the day's capture, asking the shop only if the archive cannot answer."""

from collections.abc import Callable
from datetime import datetime

from msgspec.structs import replace

from teiten.archive.manifest import Entry, Outcome, entry_key
from teiten.archive.records import Records
from teiten.archive.writer import CaptureWriter
from teiten.crawl.failure import RefusedError, RequestError
from teiten.crawl.fetcher import Fetcher, Held, status_text
from teiten.errors import DamageError
from teiten.extract.links import Found
from teiten.model import Request, Response, Role, digest
from teiten.page.document import Page
from teiten.pipeline.earlier import Earlier

NOTHING = Found([], [], 0)


class Visitor:
    """Safe to share between threads."""

    def __init__(
        self, fetcher: Fetcher, writer: CaptureWriter, records: Records, earlier: Earlier, now: Callable[[], datetime]
    ) -> None:
        self._fetcher, self._writer, self._records, self._now = fetcher, writer, records, now
        self._capture, self._copies = writer.capture, earlier.copies
        self._done = {key: entry for key, entry in self._capture.this_pass.items() if entry.good}
        self._failed = {key for key, entry in self._capture.this_pass.items() if entry.outcome == "failed"}
        for key in records.damage(self._capture.entries()):
            self._done.pop(key, None)
            self._copies.pop(key, None)

    def ask_again_if_gone(self, request: Request, role: Role) -> None:
        key = entry_key(role, request.id)
        if key in self._done and self._done[key].outcome == "gone":
            del self._done[key]

    def done_before(self, request: Request, role: Role) -> bool:
        return entry_key(role, request.id) in self._done

    def failed_before(self, request: Request, role: Role) -> bool:
        return entry_key(role, request.id) in self._failed

    def item(self, request: Request, listed: bool) -> Entry:
        entry, response = self._answer(request, "item")
        return self._keep(entry if entry.listed == listed else replace(entry, listed=listed), response)

    def list(self, request: Request, listed: bool, find: Callable[[Page], Found]) -> tuple[Entry, Found]:
        entry, response = self._answer(request, "list")
        found = NOTHING
        if entry.outcome == "ok":
            try:
                page = response or self._records.response(entry)
            except DamageError:
                self._copies.pop(entry.key, None)
                self._done.pop(entry.key, None)
                return self.list(request, listed, find)
            found = find(Page(page.url, page.content, page.content_type))
        entry = replace(entry, listed=listed, items=len(found.items) + found.rows, lists=len(found.lists))
        return self._keep(entry, response), found

    def defer(self, request: Request, listed: bool) -> Entry:
        """Note an item page that there was no time for, unless the pass has an answer already."""
        entry = self._capture.this_pass.get(entry_key("item", request.id)) or self._entry(request, "item", "deferred")
        return self._keep(replace(entry, listed=listed), None)

    def _keep(self, entry: Entry, response: Response | None) -> Entry:
        if response or entry != self._capture.this_pass.get(entry.key) or entry.key in self._capture.dropped:
            self._writer.add(entry, response)
        return entry

    def _answer(self, request: Request, role: Role) -> tuple[Entry, Response | None]:
        """The entry, and the response if it needs a record of its own."""
        key = entry_key(role, request.id)
        if done := self._done.get(key):
            return done, None
        copy = self._copies.get(key)
        held = Held(copy.final_url or copy.url, copy.etag, copy.modified) if copy else None
        try:
            response = self._fetcher.get(request, held)
        except RequestError as error:
            outcome: Outcome = "refused" if isinstance(error, RefusedError) else "failed"
            return replace(self._entry(request, role, outcome), error=str(error)), None
        if response.status == 304 and copy:
            return replace(copy, status=304, at=self._time()), None
        outcome = "ok" if 200 <= response.status < 300 else "gone" if response.status in (404, 410) else "failed"
        entry = replace(
            self._entry(request, role, outcome),
            status=response.status,
            error="" if outcome == "ok" else status_text(response),
            final_url="" if response.url == request.url else response.url,
            content_type=response.content_type,
            digest=digest(response.content),
            etag=response.headers.get("etag", ""),
            modified=response.headers.get("last-modified", ""),
        )
        if copy and outcome == "ok" and (copy.digest, copy.content_type) == (entry.digest, entry.content_type):
            return replace(entry, record=copy.record), None
        return entry, response

    def _entry(self, request: Request, role: Role, outcome: Outcome) -> Entry:
        body = digest(request.body) if request.body else ""
        return Entry(request.url, role, outcome, self._time(), request.method, body)

    def _time(self) -> str:
        return self._now().isoformat(timespec="seconds")
