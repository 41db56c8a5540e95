"""Tells the boxes that advertise other products from the page's own."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from teiten.extract.shown.names import names_of
from teiten.extract.shown.text import brief_text
from teiten.extract.types.number import plain
from teiten.page.document import Page
from teiten.page.markup import Element

_LONGEST = 700
_SLIDE = re.compile(r"carousel|\bslide\b|\bowl item|\bproduct (?:card|tile|teaser|thumb)\b")
_OFFER = re.compile(r"\b(?:offers?|sellers?|merchants?|dealers?)\b")
_MONEY = re.compile(r"\d[.,]\d\d\b|\d ?(?:[€円元₽원]|zł|kr|Kč|Ft|,-)|[$£€¥₹₩\\] ?\d")
_ABOUT_OTHERS = re.compile(
    r"related|similar|recommend|(?:also|may|might) (?:like|love|need|bought|viewed)|recently viewed|bought together"
    r"|ähnliche|kauften auch|auch (?:gefallen|interess)|zubehör|aimerez|similaires|relacionad|te puede|correlati|simili"
    r"|gerelateerd|vergelijkbare|semelhantes|podobn|polecane|liknande|lignende|関連商品|おすすめ|こちらも|推荐|推薦|추천",
    re.I,
)


def declared_addresses(page: Page) -> list[str]:
    """As they are written."""
    canonical = [link.get("href", "") for link in page.tree.iter("link") if link.get("rel", "").lower() == "canonical"]
    return canonical + [meta.get("content", "") for meta in page.tree.iter("meta") if meta.get("property") == "og:url"]


def addresses_of(page: Page) -> list[str]:
    """The page's address, and those that it declares."""
    return [url for href in (page.url, *declared_addresses(page)) if href and (url := page.resolve(href))]


def first_heading(page: Page) -> list[Element]:
    return list(islice(page.tree.iter("h1"), 1))


def place_of(url: str) -> str:
    """An address without what varies between links to one page. A script's query names the page, so it stays."""
    path, _, query = unquote(url).lower().split("/", 3)[-1].partition("?")
    return f"{path}?{query}" if not path or re.search(r"\.(?:php|aspx?|cgi|jsp)$", path) else path.rstrip("/")


class Cards:
    """A card is one of several like boxes, each with a price and a link to another product. Sellers' offers are not."""

    def __init__(self, page: Page, heading: Element | None = None) -> None:
        self._page = page
        headings = [heading] if heading is not None else page.memo(first_heading)
        self.own = {outer for one in headings for outer in (one, *one.iterancestors())}
        """The page's heading, and what is around it."""
        self._texts: dict[Element, str | None] = {}
        self._cards: dict[Element, bool] = {}

    def around(self, element: Element) -> Element | None:
        for outer in (element, *element.iterancestors()):
            if outer not in self.own and next(outer.iter("a"), None) is None:
                continue
            if outer in self.own or self._text(outer) is None:
                break
            if outer not in self._cards:
                self._cards[outer] = self._is_card(outer)
            if self._cards[outer]:
                return outer
        return None

    def links_away(self, link: Element) -> bool:
        href = link.get("href", "").strip()
        if not href or href.startswith(("#", "?")) or re.search(r"^javascript|\.(?:jpe?g|png|webp)\b", href, re.I):
            return False
        url = self._page.resolve(href)
        return url is None or all(place_of(url) != place_of(own) for own in self._page.memo(addresses_of))

    def _text(self, element: Element) -> str | None:
        if element not in self._texts:
            self._texts[element] = brief_text(element, _LONGEST)
        return self._texts[element]

    def _is_card(self, box: Element) -> bool:
        if not (targets := self._advertised(box)) or _OFFER.search(names_of(box)):
            return False
        if _SLIDE.search(names_of(box)) or any(map(_ABOUT_OTHERS.search, self._titles_over(box))):
            return True
        tag, kind = str(box.tag), box.get("class", "").split()[:1]
        near = (*islice(box.itersiblings(tag), 3), *islice(box.itersiblings(tag, preceding=True), 3))
        alike = (self._advertised(other) for other in near if other.get("class", "").split()[:1] == kind)
        twins = sum(bool(others) and others != targets for others in alike)
        pictured = any(link.find(".//img") is not None and self.links_away(link) for link in islice(box.iter("a"), 4))
        listed = box.tag in ("li", "article", "tr") or pictured or next(box.iter("img", "h2", "h3"), None) is not None
        return twins >= 2 or (twins == 1 and listed) or (pictured and box.tag in ("li", "article", "a"))

    def _advertised(self, box: Element) -> set[str]:
        """The other pages of the shop that a box with a price links to."""
        links = [link for link in islice(box.iter("a"), 4) if not self._is_outside(link)]
        if not links or box in self.own or not _MONEY.search(plain(self._text(box) or "")):
            return set()
        return {link.get("href", "") for link in links if self.links_away(link)}

    def _is_outside(self, link: Element) -> bool:
        if not (href := link.get("href", "")).startswith(("http", "//")) or not self._page.url.startswith("http"):
            return False
        hosts = (url.split("/")[2].removeprefix("www.") for url in self._page.memo(addresses_of))
        return href.partition("//")[2].partition("/")[0].removeprefix("www.") not in hosts

    def _titles_over(self, box: Element) -> Iterator[str]:
        for outer in (box, *islice(box.iterancestors(), 2)):
            if outer in self.own:
                return
            for title in islice(outer.itersiblings("*", preceding=True), 1):
                yield (self._text(title) or "")[:80] if title.tag in ("h2", "h3", "h4", "h5", "header") else ""
