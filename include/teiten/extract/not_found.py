"""Recognises a page that has stopped being its product's."""

import re
from datetime import date

from lxml import etree

from teiten.extract.auto import product
from teiten.extract.auto.view import VisiblePage
from teiten.extract.hints import Hints
from teiten.extract.shown.cards import first_heading, place_of
from teiten.extract.text import text_of
from teiten.page.document import Page

_NOT_FOUND = re.compile(
    r"(?:^|error |fehler |erreur )404\b|not (?:be )?found|n.t (?:be )?found|n.t find|(?:does not|doesn.t) exist"
    r"|no longer (?:exists|available)|nicht gefunden|introuvable|non trouvée?|n[oã]o? (?:se ha )?encontrad[oa]"
    r"|non trovat[oa]|niet gevonden|nie (?:została? )?(?:znalezion|odnalezion)|nie istnieje|nenalezen|neexistuje"
    r"|hittades inte|inte hitta|ikke fundet|ikke funnet|finnes ikke|ei löy|existiert nicht|n.existe (?:pas|plus)"
    r"|не найден|見つかりません|存在しません|不存在|找不到|찾을 수 없|존재하지 않"
)
_HOME = re.compile(r"(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:home|index\.\w+|default\.\w+)?(?:\?(?:route=common/home)?)?")
_TITLE = etree.XPath("descendant-or-self::title[1]")  # `iter` would look for a second one
_WORD = re.compile(r"\d+|[^\W\d_]{5,}")


def stands_in(page: Page, asked: str, hints: Hints, day: date) -> str:
    """What the shop has sent in place of the product at the address that was `asked` for, if anything.

    Most pages are cleared by their headings and address. Only the others are gone through.
    """
    if says_not_found(page):
        if product(page, hints, day)["price"] is None or product(page, hints, day)["title"] is None:
            return "a not-found page"
        return ""
    if "://" not in asked or (here := place_of(page.url)) == (there := place_of(asked)):
        return ""
    last_steps = (set(_WORD.findall(place.rpartition("/")[2])) for place in (here, there))
    moved = not there.startswith(here.rstrip("?") + "/") and set.intersection(*last_steps)
    if moved or product(page, hints, day)["title"] is not None:
        return ""
    if _HOME.fullmatch(here):
        return "the home page"
    view = page.memo(VisiblePage)
    cards = {card for link in page.tree.iter("a") if (card := view.card_around(link)) is not None}
    return "a list of other products" * (len(cards) > 1)


def says_not_found(page: Page) -> bool:
    headings = (*_TITLE(page.tree), *page.memo(first_heading))
    return any(_NOT_FOUND.search(text_of(heading)[:300].lower()) for heading in headings)


def canonical_address(page: Page) -> str | None:
    links = (one.get("href") for one in page.tree.iter("link") if one.get("rel", "").lower() == "canonical")
    return page.resolve(href) if (href := next(links, None)) else None
