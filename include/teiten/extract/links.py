"""Finds a list page's links to item pages and to more list pages."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from teiten.config.rule import Rule
from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern, kept
from teiten.extract.rows import Rows
from teiten.extract.selector import Match, selector
from teiten.model import Request
from teiten.page.document import Page
from teiten.page.markup import Element

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Found:
    items: list[Request]
    lists: list[Request]
    rows: int


class LinkFinder:
    """Safe to share between threads. A rule that fails on a page finds nothing there, with a warning."""

    def __init__(self, site: Site) -> None:
        links = site.links
        self._items = _Links("links.items", links.items, links.item_pattern) if links.items else None
        self._lists = _Links("links.lists", links.lists, None) if links.lists else None
        self._rows = Rows(site.rows) if site.rows else None

    def find(self, page: Page) -> Found:
        return Found(
            items=self._items.on(page) if self._items else [],
            lists=self._lists.on(page) if self._lists else [],
            rows=self._count_rows(page),
        )

    def _count_rows(self, page: Page) -> int:
        try:
            return len(self._rows.of(page)) if self._rows else 0
        except UnreadableError as error:
            log.warning("rows fails on %s: %s", page.url, error)
            return 0


class _Links:
    def __init__(self, name: str, rule: Rule, wanted: str | None) -> None:
        self._name = name
        self._select = selector(rule)
        self._pattern = Pattern(rule.regex) if rule.regex is not None else None
        self._wanted = Pattern(wanted) if wanted is not None else None

    def on(self, page: Page) -> list[Request]:
        try:
            hrefs = dict.fromkeys(href for match in self._select(page.tree) for href in self._hrefs(match))
            urls = dict.fromkeys(page.resolve(href) for href in hrefs if _leads_away(href))
            return [Request(url) for url in urls if url and (self._wanted is None or self._wanted.search(url))]
        except UnreadableError as error:
            log.warning("%s fails on %s: %s", self._name, page.url, error)
            return []

    def _hrefs(self, match: Match) -> Iterator[str]:
        written = [match] if isinstance(match, str) else _written_in(match) if isinstance(match, Element) else []
        if self._pattern is None:
            yield from written
            return
        if isinstance(match, Element) and not written:
            written = ["".join(match.itertext()) if len(match) else match.text or ""]
        for text in written:
            yield from map(kept, self._pattern.search_all(text))


def _leads_away(href: str) -> bool:
    return href.strip()[:1] not in ("", "#")


def _written_in(element: Element) -> list[str]:
    """The element's own link, or else the links inside it, or else the one around it."""
    own = element.get("href") or (element.get("value") if element.tag == "option" else None)
    if own:
        return [own]
    inside = [href for link in element.iter("a", "area") if (href := link.get("href"))]
    return inside or [href for link in element.iterancestors("a") if (href := link.get("href"))][:1]
