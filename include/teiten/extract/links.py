"""Finds a page's links: to item pages, to more list pages, and to what `follow` asks for."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from teiten.config.rule import FieldRule, LinkRule
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.field import Field
from teiten.extract.pattern import Pattern, kept
from teiten.extract.rows import Rows, row_text
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option, applying, options
from teiten.extract.sitemaps import read_sitemap
from teiten.model import Request, digest
from teiten.page.address import normalise, resolve, without_params
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.template import into_address, into_body

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PageLinks:
    """What a list page or a sitemap leads to."""

    items: Sequence[Request] = ()
    lists: Sequence[Request] = ()  # or, in a sitemap, more sitemaps
    rows: Sequence[str] = ()  # a digest of each
    cursor: str | None = None
    fault: str = ""  # why the page may hold more than this


class LinkFinder:
    """Applies a site's link rules.

    Safe to share between threads. A rule that fails on a page finds nothing there, with a warning.
    """

    def __init__(self, site: Site) -> None:
        links = site.links
        self._cleaner = _Cleaner(site)
        self._wanted = Pattern(links.item_pattern) if links.item_pattern else None
        self._items = LinkReader(links.items, self._cleaner) if links.items else None
        self._lists = LinkReader(links.lists, self._cleaner) if links.lists else None
        self._cursor = links.cursor and Field(
            FieldRule(**links.cursor.model_dump(by_alias=True, exclude_none=True)), in_row=False
        )
        self._rows = Rows(site.rows) if site.rows else None
        self._follow = follow_links(site)
        self.fingerprint = digest(str(links.model_dump(exclude_defaults=True)))

    def find(self, page: Page) -> PageLinks:
        scope, items, lists = RuleScope(page), self._items, self._lists
        return PageLinks(
            items=_tried("links.items", page, lambda: self.only_items(items.on(scope))) if items else (),
            lists=_tried("links.lists", page, lambda: lists.on(scope)) if lists else (),
            rows=[digest(ascii(row_text(row))) for row in self._rows_of(page)],
            cursor=self._cursor.read(scope).value if self._cursor else None,
        )

    def in_sitemap(self, page: Page) -> PageLinks:
        sitemap = read_sitemap(page)
        pages = (resolve(page.url, address) for address in sitemap.pages)
        items = _tried("links.item_pattern", page, lambda: self.only_items(self.cleaned(pages)))
        parts = dict.fromkeys(resolve(page.url, address) for address in sitemap.sitemaps)
        return PageLinks(items, [Request(url) for url in parts if url], fault=sitemap.fault)

    def follows(self, page: Page) -> list[Request]:
        if not (follow := self._follow):
            return []
        scopes = self._rows_of(page) if self._rows else [RuleScope(page)]
        return _tried("follow", page, lambda: [request for scope in scopes if (request := follow.first(scope))])

    def cleaned(self, urls: Iterable[str | None]) -> list[Request]:
        return [Request(url) for url in dict.fromkeys(map(self._cleaner, urls)) if url]

    def only_items(self, links: list[Request]) -> list[Request]:
        return [link for link in links if self._wanted is None or self._wanted.search(link.url)]

    def _rows_of(self, page: Page) -> list[RuleScope]:
        return _tried("rows", page, lambda: self._rows.of(RuleScope(page)) if self._rows else [])


def _tried(name: str, page: Page, find: Callable[[], list[T]]) -> list[T]:
    try:
        return find()
    except UnreadableError as error:
        log.warning("%s fails on %s: %s", name, page.url, error)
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
            value for match in option.select(scope) for value in self._values(match, option.pattern)
        ):
            href = into_address(self._address, "{value}", value.strip()) if self._address else value
            if value.strip() and _leads_away(href) and (url := self._clean(scope.page.resolve(href))):
                body = into_body(self._body, "{value}", value.strip()).encode() if self._body else b""
                yield Request(url, "POST" if body else "GET", body)

    def _values(self, match: Match, pattern: Pattern | None) -> Iterator[str]:
        if isinstance(match, Element):
            written = _written_in(match)
            if not written and (pattern or self._address):
                written = ["".join(match.itertext()) if len(match) else match.text or ""]
        else:
            written = [str(match)] if type(match) in (str, int) else []
        for text in written:
            yield from map(kept, pattern.search_all(text)) if pattern else [text]


def _leads_away(href: str) -> bool:
    return href.strip()[:1] not in ("", "#")


def _written_in(element: Element) -> list[str]:
    """The element's own link, or else the links inside it, or else the one around it."""
    own = element.get("href") or (element.get("value") if element.tag == "option" else None)
    if own:
        return [own]
    inside = [href for link in element.iter("a", "area") if (href := link.get("href"))]
    return inside or [href for link in element.iterancestors("a") if (href := link.get("href"))][:1]
