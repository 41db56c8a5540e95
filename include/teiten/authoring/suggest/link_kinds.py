"""Which links act, such as by filling a cart, and which stand beside a page's own content."""

import re
from collections import defaultdict
from typing import Literal
from urllib.parse import urlsplit

from teiten.authoring.suggest.names import ASIDE_TAGS, ASIDE_WORDS, names_of
from teiten.extract.text import text_of
from teiten.page.actions import personal_parts
from teiten.page.document import Page
from teiten.page.markup import Element

Place = Literal["main", "aside", "promoted"]

_ACTING_NAME = re.compile(r"add[-_]?(?:to|2)[-_]?(?:cart|basket|bag|wish|compar|fav)|link-(?:wishlist|compare)", re.I)
_ACTING_WORDS = re.compile(
    r"\W*(?:add to (?:my )?(?:cart|basket|bag|wish ?list|compare|favou?rites)|compare|(?:log|sign) ?(?:out|off)"
    r"|in den warenkorb|auf den merkzettel|merken|vergleichen|abmelden|ajouter au panier|déconnexion"
    r"|(?:añadir|agregar) (?:al carrito|a la cesta)|aggiungi al carrello|adicionar ao carrinho|in winkelwagen"
    r"|(?:dodaj )?do koszyka|do košíku|lägg i varukorg(?:en)?|в корзину|в избранное|сравнить|加入购物车|加入購物車"
    r"|장바구니(?: 담기)?|(?:カート|かご|カゴ|お気に入り)[にへ](?:入れる|追加|登録)(?:する)?|ログアウト)\W*",
    re.I,
)
_HEADINGS = ("h2", "h3", "h4", "h5")
_SIDE = re.compile(r"(?:^| )(?:l-)?(?:side[-_]?(?:bar|menu|nav|col)|mega[-_]?menu|footer(?: |$))", re.I)
_CAROUSEL = re.compile(r"carousel|slider|swiper|slick|splide|flickity|(?<![a-z])(?:glide|owl)(?![a-z])", re.I)
_PAID_NAME = re.compile(r"(?<!non-)(?<!not-)sponsor|(?<![a-z])ad[-_]?(?:holder|slot|unit)", re.I)
_PAID_ADDRESS = re.compile(r"/(?:ad[-_]?)?(?:click|clk|aclk|redirect|redir)(?:\.\w+)?/?\?", re.I)


def addresses_on(page: Page) -> dict[Element, str]:
    """Each link, and where it leads."""
    return page.memo(_addresses)


def acting_on(page: Page) -> set[str]:
    """The addresses that a crawl must not ask for. An "Add to cart" that leads to the item's own page is not one."""
    return page.memo(_acting)


def place_of(link: Element, page: Page) -> Place:
    """Carousels and paid places are "promoted"."""
    if "sponsored" in link.get("rel", "") or _PAID_ADDRESS.search(link.get("href", "")):
        return "promoted"
    places = page.memo(_places)
    return next((places[outer] for outer in link.iterancestors() if outer in places), "main")


def is_pictured(element: Element) -> bool:
    return next(element.iter("img", "picture"), None) is not None


def is_leading(link: Element) -> bool:
    """Whether it is a picture or a heading, which a card has even when it shows no price and no reviews."""
    return is_pictured(link) or bool([*link.iter(*_HEADINGS), *link.iterancestors(*_HEADINGS)])


def _addresses(page: Page) -> dict[Element, str]:
    links = (one for one in page.tree.iter("a", "link") if one.tag == "a" or "next" in one.get("rel", "").split())
    written = ((link, link.get("href", "").strip()) for link in links)
    return {link: url for link, href in written if href[:1] not in ("", "#") and (url := page.resolve(href))}


def _acting(page: Page) -> set[str]:
    own = set(personal_parts(page.url))  # a whole shop may live under /cart/
    addresses = addresses_on(page)
    quiet = {url for link, url in addresses.items() if not _says_it_acts(link)}
    return {url for url in set(addresses.values()) if url not in quiet or not own.issuperset(personal_parts(url))}


def _says_it_acts(link: Element) -> bool:
    words = (text_of(link), link.get("title", ""), link.get("aria-label", ""))
    return bool(_ACTING_NAME.search(names_of(link))) or any(map(_ACTING_WORDS.fullmatch, words))


def _places(page: Page) -> dict[Element, Place]:
    """A wrapper of the whole content is no aside, whatever its name, and a slider of one item's photos no carousel."""
    leads: dict[Element, set[str]] = defaultdict(set)
    for link, url in addresses_on(page).items():
        for outer in link.iterancestors():
            leads[outer].add(url)
    whole = {outer for one in page.tree.iter("h1", "main") for outer in (one, *one.iterancestors())}
    places: dict[Element, Place] = {}
    for outer, urls in leads.items():
        names = "" if outer in whole or outer.tag in ("body", "html") else names_of(outer)
        if outer.tag in ASIDE_TAGS or (len(urls) > 1 and (ASIDE_WORDS.search(names) or _SIDE.search(names))):
            places[outer] = "aside"
        elif _PAID_NAME.search(names) or (_CAROUSEL.search(names) and len(set(map(_page_of, urls))) > 1):
            places[outer] = "promoted"
    return places


def _page_of(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.path, parts.query.partition("&")[0] if re.search(r"/$|\.(?:php|aspx?|cgi)$", parts.path) else ""
