"""What one entry of a capture says about items."""

import threading
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache

from msgspec.structs import replace

from teiten.archive.manifest import Capture, Entry, entry_key
from teiten.archive.plan import Plan
from teiten.archive.records import RecordReader
from teiten.config.site import Site
from teiten.crawl.discovery.pagination import PAST_THE_END
from teiten.crawl.download.notices import Notices, was_notice
from teiten.errors import UnreadableError
from teiten.extract.field import Outcomes
from teiten.extract.from_lists import ListFields, fingerprint
from teiten.extract.hints import Hints
from teiten.extract.reader import ItemReader, Listed
from teiten.extract.witness import second_reading
from teiten.large import large_list
from teiten.model import Problem, Reading, Request, digest
from teiten.page.document import Page
from teiten.page.scope import origin

_LISTED = "listed "


def identity(entry: Entry) -> str:
    """A digest of all that a rule can learn from an answer."""
    return digest(f"{entry.url}\n{entry.final_url}\n{entry.outcome}\n{entry.content_type}\n{entry.digest}")


def holds_items(site: Site, entry: Entry) -> bool:
    return entry.role == "item" or (entry.role == "list" and site.rows is not None)


class CapturedPages:
    """Reads the entries of one day's capture. Safe to share between threads."""

    def __init__(self, site: Site, day: date, capture: Capture, records: RecordReader, plan: Plan) -> None:
        self.site, self.day, self._capture, self.records = site, day, capture, records
        self.reader, self._notices = ItemReader(site), cache(lambda: Notices(site, day))
        entries = capture.entries()
        # With rows: a page that was asked for at its known address, and that a mended rule then led to, counts once.
        listed = {one.url for one in entries if one.role == "list" and one.outcome == "ok"} if site.rows else set()
        counting = (one for one in entries if one.role != "item" or one.url not in listed)
        self.entries = large_list(Entry, map(self._as_read_today, counting))
        self.from_earlier_pass: list[str] = []  # pages whose latest answer gave no item
        self.witnessed: set[str] = set()  # pages that the second witness reads too
        self._numbered, self._lock = site.numbered, threading.Lock()
        self._list_fields = ListFields(site)
        self._from_lists: dict[str, Outcomes] | None = None
        self._lost = plan.not_fully_listed() if site.reads_lists else set()
        self._lists = {one.url for one in self.entries if one.role == "list"}
        targets = {one.final_url for one in self.entries}
        direct = (one for one in self.entries if one.role == "item" and one.outcome == "ok" and not one.final_url)
        self._direct = {one.url for one in direct if one.url in targets} - plan.left()

    def _as_read_today(self, entry: Entry) -> Entry:
        """A broken rule can make a real page look like a notice."""
        doubted = was_notice(entry) and entry.role != "second"
        if doubted and not self._notices().fault(self.records.response(entry), entry.role, entry.digest):
            return replace(entry, outcome="ok", error="")
        return entry

    def read(self, entry: Entry, ruled: Reading | None = None) -> Reading | None:
        """`ruled` is what the rules make of the page, if that is known already."""
        if entry.role in ("follow", "second", "style"):
            return None  # the first is read, and its failure logged, with its item
        if entry.outcome != "ok":
            return self._unserved(entry)
        if not holds_items(self.site, entry):
            return None
        redirected = self._led_astray(entry)
        reading = redirected or ruled or self.apply_rules(entry)
        if entry.final_url and not entry.moved and entry.listed and self.site.start:
            reading.replaced = False  # a list still shows it, and the shop says that the redirect will pass
        if redirected:
            return redirected
        if not reading.items and any(self._is_deferred(key) for key, _ in reading.followed):
            return Reading(entry.url, unread=True, listed=entry.listed)
        if not (reading.items or reading.gone or reading.empty):
            # A challenge page, or the other arm of an A/B test, is no better answer than one that came before it.
            earlier = map(self.apply_rules, reversed(self._capture.superseded.get(entry.key, [])))
            if stand_in := next((one for one in earlier if one.items), None):
                self.from_earlier_pass.append(entry.url)
                reading = stand_in
        reading.listed = entry.listed
        rowless = all(problem.kind == "no_content" for problem in reading.problems)
        if rowless and entry.role == "list" and (entry.lists or self._numbered):
            # A page that only leads to other lists, or the one after the last. The crawl plan says if it is amiss.
            reading.problems, reading.unread = [], False
        return reading

    def moved(self) -> dict[str, str]:
        """For an item page, the one address that redirects to it for good."""
        moved = [one for one in self.entries if one.role == "item" and one.moved and one.final_url in self._direct]
        times = Counter(one.final_url for one in moved)
        return {one.final_url: one.url for one in moved if times[one.final_url] == 1}

    def needs_rules(self, entry: Entry) -> bool:
        return entry.outcome == "ok" and holds_items(self.site, entry) and not self._led_astray(entry)

    def _unserved(self, entry: Entry) -> Reading | None:
        if self._numbered and entry.role == "list" and entry.status in PAST_THE_END:
            return None  # how the pages end; if this one had items, discovery says so
        notice = was_notice(entry)
        problems = [Problem("no_content" if notice else "server", entry.error)] if entry.error else []
        if not holds_items(self.site, entry):
            return Reading(entry.url, problems=problems, log_only=True)
        # A missing page of rows says nothing about its items, which may be on another page today.
        gone = entry.outcome == "gone" and not self.site.has_rows
        return Reading(
            entry.url,
            problems=problems,
            gone=gone,
            removal="page not found" if gone else None,
            unread=not gone,
            listed=entry.listed,
            digest=entry.digest * notice,
        )

    def _led_astray(self, entry: Entry) -> Reading | None:
        if not entry.final_url:
            return None
        if not self.site.key and entry.final_url in self._direct:
            problem = Problem("invalid", f"redirects to {entry.final_url}, which is an item of its own")
            return Reading(
                entry.url, problems=[problem], removal="page moved", listed=entry.listed, digest=entry.digest
            )
        sent_back = entry.final_url == f"{origin(entry.url)}/" or entry.final_url in self._lists
        if sent_back and not self.site.has_rows and entry.url not in self.site.pages:
            problem = Problem("no_content", f"redirects to {entry.final_url}, which is no item page")
            return Reading(
                entry.url, problems=[problem], unread=True, replaced=True, listed=entry.listed, digest=entry.digest
            )
        return None

    def apply_rules(self, entry: Entry) -> Reading:
        replies: list[tuple[str, str]] = []

        def followed(request: Request) -> Page | None:
            replies.append((key := entry_key("follow", request.id), self.identity_of(key)))
            return self.followed(request)

        if listed := self.listed(entry.url):
            replies.append((key := _LISTED + entry.url, self.identity_of(key)))
        with Page.of(self.records.response(entry)) as page:
            reading = self.reader.read(page, entry.url, self.day, followed, listed)
            if entry.url in self.witnessed:
                reading.second = second_reading(page, Hints.of(self.site), self.day)
        reading.digest, reading.followed = entry.digest, replies
        return reading

    def feed_readings(self, entry: Entry) -> Iterator[Reading]:
        """As with a page, a file that gives no item is no better answer than one from earlier in the day."""
        assert self.reader.feed
        if entry.outcome != "ok":
            yield from filter(None, [self._unserved(entry)])
            return
        answers = [entry, *reversed(self._capture.superseded.get(entry.key, []))]
        best = next((one for one in answers if self.apply_rules(one).items), entry) if answers[1:] else entry
        self.from_earlier_pass += [entry.url] * (best is not entry)
        page = Page.of(self.records.response(best))
        for reading in self.reader.feed.readings(page, entry.url, self.day, cut=best.ending == "cut"):
            reading.digest = best.digest
            yield reading

    def listed(self, url: str) -> Listed | None:
        """An item whose list could not be read keeps all its values, since one of them is unknown."""
        if not self.site.reads_lists or self.site.rows:
            return None
        with self._lock:
            if self._from_lists is None:
                lists = (one for one in self.entries if one.role == "list" and one.outcome == "ok")
                pages = (Page.of(self.records.response(one)) for one in lists)
                self._from_lists = self._list_fields.of_links(pages, self.day)
        outcomes = self._from_lists.get(url) or self._list_fields.joined([], self.day)
        return Listed(outcomes, "a field comes from its list, which did not show it" * (url in self._lost))

    def _is_deferred(self, key: str) -> bool:
        return key in self._capture.best and self._capture.best[key].outcome == "deferred"

    def identity_of(self, key: str) -> str:
        if key.startswith(_LISTED) and (listed := self.listed(key.removeprefix(_LISTED))):
            return digest(fingerprint(listed.outcomes) + listed.outage.encode())
        return identity(entry) if (entry := self._capture.best.get(key)) else ""

    def followed(self, request: Request) -> Page | None:
        entry = self._capture.best.get(entry_key("follow", request.id))
        if entry and entry.outcome == "deferred":
            raise UnreadableError(f"follow: {request.url} was left for another day")
        if entry is None or not entry.good:
            raise UnreadableError(f"follow: {request.url} ({entry.error if entry else 'it was not fetched'})")
        return Page.of(self.records.response(entry)) if entry.outcome == "ok" else None
