"""Finds a page's links: to item pages, to more list pages, and to what `follow` asks for."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Any, TypeVar

from teiten.config.rule import FieldRule, LinkRule, Rule
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.field import Field, key_text
from teiten.extract.hints import Hints
from teiten.extract.paging import paging_links, total_in
from teiten.extract.pattern import Pattern, kept
from teiten.extract.presence import PresenceRule, says_empty
from teiten.extract.rows import Rows, row_text
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option, applying, options
from teiten.extract.sitemaps import read_sitemap
from teiten.extract.text import shortened
from teiten.extract.witness import witnessed
from teiten.keys import joined_key
from teiten.model import ROW_WITHOUT_KEY, Request, Role, digest
from teiten.page.actions import acts
from teiten.page.address import normalise, resolve, with_only_params, without_params
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.template import into_address, into_body
from teiten.text import storable

log = logging.getLogger(__name__)
T = TypeVar("T")
MAX_TIMEOUTS = 10  # of item_pattern on one page


@dataclass(frozen=True, slots=True)
class PageLinks:
    """What a list page or a sitemap leads to."""

    items: Sequence[Request] = ()
    lists: Sequence[Request] = ()  # or, in a sitemap, more sitemaps
    paging: Sequence[Request] = ()  # those of `lists` that are marked as turning the page
    rows: Sequence[str] = ()  # a digest of each
    marks: Sequence[str] = ()  # the items' addresses, or a digest of each row's key
    cursor: str | None = None
    total: int | None = None
    is_json: bool = False
    error: str = ""  # that a JSON reply reports
    fault: str = ""  # why the page may hold more than this
    own_pages: Sequence[str] = ()  # of the rows, for the second witness
    empty: bool = False  # it says that it has no items today


class LinkFinder:
    """Applies a site's link rules.

    Safe to share between threads. A rule that fails on a page finds nothing there, and says why.
    """

    def __init__(self, site: Site, day: date = date.max) -> None:
        links, self._day = site.links, day
        self._cleaner, self._item_params = _Cleaner(site), links.item_params
        self._wanted = Pattern(links.item_pattern) if links.item_pattern else None
        self._never = Pattern(links.never) if links.never else None
        self._items = LinkReader(links.items, self._cleaner) if links.items else None
        self._lists = LinkReader(links.lists, self._cleaner) if links.lists else None
        self._cursor = _text_field(links.cursor)
        self._total = None if links.total and links.total.header else _text_field(links.total)
        self._rows = Rows(site.rows) if site.rows else None
        self._empty = PresenceRule(site.empty) if site.empty else None
        keys = [site.fields[name] for name in site.key] if site.rows else []
        on_the_page = all(rule.from_ == "page" for rule in keys)
        self._keys = [Field(rule, in_row=True, hints=Hints.of(site)) for rule in keys] if on_the_page else []
        self._own_page = Field(site.fields["url"], in_row=True) if site.rows and witnessed(site) else None
        self._follow, self._variants = follow_links(site), variant_links(site)
        self.links_digest = self.fingerprint = digest(str(links.model_dump(exclude_defaults=True)))
        if site.rows:
            rules = [one.model_dump(exclude_defaults=True) for one in (site.rows, *keys)]
            self.fingerprint = digest(f"{self.links_digest} {rules}")
        if site.empty:
            self.fingerprint = digest(f"{self.fingerprint} {site.empty.model_dump(exclude_defaults=True)}")

    def on(self, page: Page, role: Role) -> PageLinks:
        return self.in_sitemap(page) if role == "sitemap" else self.find(page)

    def find(self, page: Page) -> PageLinks:
        try:
            page.must_be_readable()
        except UnreadableError as error:
            return PageLinks(fault=str(error))
        scope, faults, item_rule, list_rule = RuleScope(page, None, self._day), list[str](), self._items, self._lists
        items = self.only_items(_tried("links.items", faults, lambda: item_rule.on(scope) if item_rule else []), faults)
        lists = _tried("links.lists", faults, lambda: self._harmless(list_rule.on(scope)) if list_rule else [])
        rows = _tried("rows", faults, lambda: self._rows.of(scope) if self._rows else [])
        texts = [digest(ascii(row_text(row))) for row in rows]
        marks = [self._mark(row, text) for row, text in zip(rows, texts, strict=True)] or [one.url for one in items]
        if self._empty and not items and says_empty(self._empty, self._rows, scope):
            return PageLinks(lists=lists, total=0, empty=True)
        is_json = page.is_json
        turning = set(self.cleaned(map(page.resolve, paging_links(page)))) if lists and not is_json else set()
        return PageLinks(
            items,
            lists,
            [link for link in lists if link in turning],
            texts,
            list(dict.fromkeys(marks)),
            self._cursor.read(scope).value if self._cursor else None,
            total_in(self._total.read(scope).value or "") if self._total else None,
            is_json,
            _error_in(page.data) if is_json and not marks else "",
            next(iter(faults), ""),
            [url for row in rows if (url := self._own_page.read(row).value)] if self._own_page else (),
        )

    def in_sitemap(self, page: Page) -> PageLinks:
        sitemap = read_sitemap(page)
        pages, faults = (resolve(page.url, address) for address in sitemap.pages), list(filter(None, [sitemap.fault]))
        items = self.only_items(_tried("links.rewrite", faults, lambda: self.cleaned(pages)), faults)
        parts = dict.fromkeys(resolve(page.url, address) for address in sitemap.sitemaps)
        lists = _tried("links.never", faults, lambda: self._harmless([Request(url) for url in parts if url]))
        marks = [one.url for one in items]
        return PageLinks(items, lists, marks=marks, fault=next(iter(faults), ""))

    def follows(self, page: Page) -> list[Request]:
        """A row on which the rule fails costs the other rows nothing."""
        whole, faults, variants, rows = RuleScope(page, None, self._day), list[str](), self._variants, self._rows
        found = _tried("variants.pages", faults, lambda: variants.on(whole) if variants else [])
        if follow := self._follow:
            for scope in _tried("rows", faults, lambda: rows.of(whole) if rows else [whole]):
                found += _tried("follow", faults, partial(follow.on, scope))[:1]
        if faults:
            log.warning("follow fails on %s: %s", page.url, faults[0])
        return found

    def cleaned(self, urls: Iterable[str | None]) -> list[Request]:
        return [Request(url) for url in dict.fromkeys(map(self._cleaner, urls)) if url]

    def only_items(self, links: list[Request], faults: list[str]) -> list[Request]:
        """A link on which item_pattern runs out of time is left out, and added to `faults`."""
        kept_links = []
        harmless = _tried("links.never", faults, lambda: self._harmless(links))
        for link in map(Request, dict.fromkeys(with_only_params(link.url, self._item_params) for link in harmless)):
            try:
                if self._wanted is None or self._wanted.search(link.url):
                    kept_links.append(link)
            except UnreadableError as error:
                faults.append(f"links.item_pattern on {shortened(link.url)}: {error}")
                if len(faults) >= MAX_TIMEOUTS:
                    break
        return kept_links

    def _harmless(self, links: list[Request]) -> list[Request]:
        return [link for link in links if not (acts(link.url) or (self._never and self._never.search(link.url)))]

    def _mark(self, row: RuleScope, text: str) -> str:
        parts = [key_text(one.read(row).value) for one in self._keys]
        return digest(storable(joined_key(parts))) if parts and all(parts) else ROW_WITHOUT_KEY + text


def _text_field(rule: Rule | None) -> Field | None:
    if rule is None:
        return None
    return Field(FieldRule(**rule.model_dump(by_alias=True, exclude_none=True)), in_row=False)


def _error_in(documents: list[Any]) -> str:
    said = (one.get("error") or one.get("errors") for one in documents if isinstance(one, dict))
    return str(next(filter(None, said), ""))


def _tried(name: str, faults: list[str], find: Callable[[], list[T]]) -> list[T]:
    try:
        return find()
    except UnreadableError as error:
        faults.append(f"{name}: {error}")
        return []


class _Cleaner:
    """Takes sessions and tracking off an address."""

    def __init__(self, site: Site) -> None:
        self._dropped = [*site.links.drop_params, *site.fetch.params]
        self._rewrites = [(Pattern(one.regex), one.replacement) for one in site.links.rewrite]

    def __call__(self, url: str | None) -> str | None:
        for pattern, replacement in self._rewrites:
            url = url and normalise(pattern.replace(url, replacement, 0))
        return url and without_params(url, self._dropped)


def follow_links(site: Site) -> "LinkReader | None":
    if not site.follow:
        return None
    return LinkReader(site.follow, _Cleaner(site), site.follow.body, in_row=site.rows is not None)


def variant_links(site: Site) -> "LinkReader | None":
    return LinkReader(site.variants.pages, _Cleaner(site)) if site.variants and site.variants.pages else None


class LinkReader:
    """Applies one link rule."""

    def __init__(self, rule: LinkRule, clean: _Cleaner, body: str | None = None, *, in_row: bool = False) -> None:
        self._address, self._body, self._clean = rule.address, body, clean
        self._options = options(rule, in_row=in_row)

    def on(self, scope: RuleScope) -> list[Request]:
        found = (list(dict.fromkeys(self._requests(option, scope))) for option in applying(self._options, scope))
        return next(filter(None, found), [])

    def first(self, scope: RuleScope) -> Request | None:
        return next(iter(self.on(scope)), None)

    def _requests(self, option: Option, scope: RuleScope) -> Iterator[Request]:
        for value in dict.fromkeys(
            value for match in option.select(scope) for value in self._values(match, option.pattern, scope)
        ):
            href = into_address(self._address, "{value}", value.strip()) if self._address else value
            if value.strip() and _leads_away(href) and (url := self._clean(scope.page.resolve(href))):
                body = into_body(self._body, "{value}", value.strip()).encode() if self._body else b""
                yield Request(url, "POST" if body else "GET", body)

    def _values(self, match: Match, pattern: Pattern | None, scope: RuleScope) -> Iterator[str]:
        if isinstance(match, Element):
            written = _written_in(match)
            if not written and (pattern or self._address or scope.page.is_xml):
                written = ["".join(match.itertext()) if len(match) else match.text or ""]
        else:
            written = [str(match)] if type(match) in (str, int) else []
        for text in written:
            yield from map(kept, pattern.search_all(text)) if pattern else [text]


def _leads_away(href: str) -> bool:
    return href.strip()[:1] not in ("", "#")


def _written_in(element: Element) -> list[str]:
    """The element's own link, or else the links inside it, or else the one around it."""
    own = element.get("href") or (element.get("value") if element.tag in ("option", "input") else None)
    if own:
        return [own]
    inside = [href for link in element.iter("a", "area") if (href := link.get("href"))]
    return inside or [href for link in element.iterancestors("a") if (href := link.get("href"))][:1]
