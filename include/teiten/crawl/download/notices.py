"""Answers that call themselves a success and are not the page: maintenance notices, challenges, and parts of a page."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from urllib.parse import urlsplit

from teiten.archive.manifest import Entry
from teiten.archive.records import RecordReader
from teiten.config.site import Site
from teiten.errors import DamageError, UnreadableError
from teiten.extract.auto import product
from teiten.extract.links import LinkFinder
from teiten.extract.reader import page_reader
from teiten.extract.text import shortened, text_of
from teiten.large import large_list
from teiten.model import Response, Role
from teiten.page.document import Page
from teiten.page.encodings import decode

ACCEPTED, PARTIAL_CONTENT = 202, 206
# In bytes. All of a small page is searched, the headings of others, and none of a large one.
SMALL, LARGEST = 2000, 100_000
LONGEST_TEXT = 2000
_HEADINGS = re.compile(rb"<(?:title|h1|h2|TITLE|H1|H2)\b[^>]*(>[^<]{1,300}<)")
# Phrases, since "maintenance" alone also names products, and "back soon" their stock.
_NOTICE = re.compile(
    r"(?:under|undergoing|(?:down|closed|offline) for|scheduled|site|en) maintenance|maintenance (?:mode|in progress)"
    r"|(?:^|(?<=>))\s*(?:maintenance|just a moment)[.…!\s]*(?=<|$)|we(?:.{1,7}ll) be (?:right )?back"
    r"|(?:service|temporarily) unavailable|checking your browser|too many requests"
    r"|メンテナンス(?:中|を|のお知らせ|のため|作業)|アクセスが集中"
    r"|wartungs(?:arbeiten|modus)|en mantenimiento|in manutenzione|em manutenção|in onderhoud|[维維][护護]中|점검 ?중",
    re.IGNORECASE,
)


class Notices:
    """Recognises notices, for any thread. A page is one only if the site's rules find nothing else on it."""

    def __init__(self, site: Site, day: date) -> None:
        self._day, self._finder, self._reader = day, LinkFinder(site, day), page_reader(site)
        self._last_digest = ""
        self._repeated: dict[str, bool] = {}  # for content that came twice in a row, whether it holds nothing

    def fault(self, response: Response, role: Role, digest: str) -> str:
        """Why a 2xx answer counts as a failure, if it does. Few pages get as far as the rules."""
        page = Page.of(response)
        if response.status == PARTIAL_CONTENT and not _is_whole(response):
            return "HTTP 206, a part of the page"
        if response.status == ACCEPTED and self._finds(page, role) is not None:
            return "HTTP 202, with no content"
        if (phrase := _notice_on(page)) and self._finds(page, role) is not None:
            return f'a notice in place of the page: "{phrase}"'
        if digest == self._last_digest and digest not in self._repeated and role != "follow":
            self._repeated[digest] = self._finds(page, role) is not None
        self._last_digest = digest
        return ""

    def is_blank(self, entry: Entry) -> bool:
        """Whether other addresses gave the same bytes, and they hold nothing: a notice, in whatever words."""
        return self._repeated.get(entry.digest, False)

    def to_ask_again(self, entries: Iterable[Entry], records: RecordReader, *, past: bool) -> set[str]:
        """The keys of archived pages that held no content.

        A page that gives no item, but shows values that no other page has, only needs a mended rule. On a `past` day
        a page has to be the same as another, since an answer of today would replace it.
        """
        served = large_list(
            Entry, (one for one in entries if one.outcome == "ok" and one.role not in ("second", "style"))
        )
        copies, found = Counter(entry.digest for entry in served), dict[str, frozenset[str]]()
        for entry in served:
            if entry.role == "follow" or (past and copies[entry.digest] < 2):
                continue
            try:
                page = Page.of(records.response(entry))
            except DamageError:
                continue  # it is asked for again in any case
            links = self._finder.find(page) if entry.role == "list" else None
            ends_a_series = links and links.is_json and not (links.fault or links.error)
            if not ends_a_series and (values := self._finds(page, entry.role)) is not None:
                found[entry.key] = values
        alike = Counter(found.values())
        alone = sum(entry.role == "item" for entry in served) == 1
        leading_on = {entry.key for entry in served if entry.lists and copies[entry.digest] < 2}
        again = {key for key, values in found.items() if not values or alike[values] > 1 or alone} - leading_on
        return again | {entry.key for entry in served if entry.status in (ACCEPTED, PARTIAL_CONTENT) and not past}

    def _finds(self, page: Page, role: Role) -> frozenset[str] | None:
        """The texts that the rules find on a page that gives no item and leads to none. None for any other page."""
        if role in ("list", "sitemap"):
            links = self._finder.on(page, role)
            return (
                None if links.items or links.rows or links.empty or (role == "sitemap" and links.lists) else frozenset()
            )
        if role == "follow" or not self._reader:
            return None if page.data else frozenset()
        reading = self._reader.read(page, page.url, self._day)
        if reading.gone or reading.empty:
            return None
        if reading.items:
            values = [value for item in reading.items for value in item.fields.values() if value is not None]
            return frozenset() if values and all(_NOTICE.search(str(value)) for value in values) else None
        try:
            candidates = list(self._reader.candidates(page, page.url, self._day, lambda _: None))
        except UnreadableError:
            return frozenset()
        texts = (one.raw for row in candidates for one in row.outcomes.values() if one.raw and not one.computed)
        return frozenset(text.replace(urlsplit(page.url).path, "") for text in texts)  # a notice may name the address


def was_notice(entry: Entry) -> bool:
    return entry.outcome == "failed" and bool(entry.record) and entry.status < 300 and entry.status != PARTIAL_CONTENT


def _is_whole(response: Response) -> bool:
    span = re.fullmatch(r"bytes 0-(\d+)/(\d+)", response.headers.get("content-range", "").strip())
    return span is not None and int(span[1]) + 1 == int(span[2])


def _notice_on(page: Page) -> str:
    if len(page.content) > LARGEST:
        return ""
    part = page.content if len(page.content) < SMALL else b"".join(_HEADINGS.findall(page.content))
    found = _NOTICE.search(part.decode() if part.isascii() else decode(part, page.encoding))
    if not found or len(text := text_of(page.tree)) > LONGEST_TEXT or product(page)["price"]:
        return ""
    return shortened(text if len(text) < 80 else found[0].strip())
