"""The rule `auto`: a page's own product, from structured data, embedded state and the visible page together."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from teiten.extract.auto import codes, words
from teiten.extract.auto.final_price import final_price
from teiten.extract.auto.prices import LIKELY, SURE, Amount, amounts_on
from teiten.extract.auto.state import EmbeddedProduct, embedded_product
from teiten.extract.auto.stock import VisibleStock, visible_stock
from teiten.extract.auto.view import VisiblePage
from teiten.extract.structured import schema_values, values_in
from teiten.extract.structured.nodes import types_of
from teiten.extract.structured.offers import stock_in
from teiten.extract.structured.subject import likeness, subject_of, words_of
from teiten.extract.surroundings import names_of
from teiten.extract.text import text_of
from teiten.model import Price
from teiten.page.document import Page
from teiten.page.markup import Element

FIELDS = ("title", "price", "sku", "brand", "in_stock", "image")
_ORNAMENT = re.compile(r"logo|icon|sprite|banner|badge|spacer|placeholder|loading|btn|\.svg|\.gif|^data:", re.I)


def product(page: Page, currency: str | None = None) -> dict[str, Any]:
    """`currency` decides where the page does not say, or has a sign that several currencies share."""
    view = page.memo(VisiblePage)
    currency = _stated(page, "priceCurrency") or currency
    declared = _declared_prices(page, currency)
    amounts, stock = amounts_on(view, currency), visible_stock(view)
    labelled = codes.labelled_codes(view, words.SKU)
    complete = declared and (labelled or _stated(page, "sku")) and (stock.plainly or _stated(page, "availability"))
    state = EmbeddedProduct() if complete else embedded_product(page, currency)
    price = final_price(declared, state.price, amounts)
    if not _is_product_page(page, view, amounts, stock, bool(declared or state.price), bool(labelled)):
        return dict.fromkeys(FIELDS)
    title = _title(page, view, state)
    in_stock = _in_stock(stock_in(_stated(page, "availability")), stock, state)
    if in_stock is False and not (declared or state.price) and amounts and amounts[0].score < SURE:
        price = None  # what is left near a sold-out product is the price of something else
    return {
        "title": title,
        "price": price,
        "sku": next(filter(codes.is_code, filter(None, _skus(page, view, state, labelled))), None),
        "brand": _stated(page, "brand") or codes.labelled_brand(view) or state.brand or _stated(page, "manufacturer"),
        "in_stock": in_stock,
        "image": next(filter(None, map(page.resolve, filter(None, _images(page, view, state, title)))), None),
    }


def visible_price(page: Page) -> tuple[Element, Price] | None:
    """The price that a visitor sees, and the smallest element that holds all of it."""
    view = page.memo(VisiblePage)
    amounts = amounts_on(view, None)
    if not amounts or amounts[0].score < LIKELY or amounts[0].in_card:
        return None
    best = amounts[0]
    around = (one for one in (best.element, *best.element.iterancestors()) if view.spans[one][0] <= best.start)
    return next((one for one in around if view.spans[one][1] >= best.end), best.element), best.price


def _stated(page: Page, name: str) -> str | None:
    return next((str(value) for value in schema_values(page, name) if type(value) in (str, int, bool)), None)


def _is_product_page(
    page: Page, view: VisiblePage, amounts: list[Amount], stock: VisibleStock, priced_in_data: bool, has_code: bool
) -> bool:
    subject = page.memo(subject_of)
    names = [text_of(one) for one in (page.tree.find(".//title"), view.heading) if one is not None]
    best = amounts[0].score if amounts else 0
    cards = sum(amount.in_card for amount in amounts)
    if subject.is_product and priced_in_data and (best >= LIKELY or cards < 6 or view.buttons or _stated(page, "sku")):
        return True
    if any(map(words.NOT_A_PRODUCT.search, names)):
        return False
    declared = subject.is_product or bool(types_of(subject.open_graph) & {"product", "product.item"})
    listing = subject.is_list or cards >= 4 or "product.group" in types_of(subject.open_graph)
    signs = (
        2 * declared
        + 2 * priced_in_data
        + (best >= LIKELY)
        + (best >= SURE)
        + bool(view.buttons)
        + (stock.stated is not None)
        + stock.plainly
        + has_code
    )
    own = best >= SURE or (best >= LIKELY and bool(view.buttons)) or stock.plainly or has_code
    return signs >= 2 and (own or not listing) and (view.heading is not None or signs >= 3 or priced_in_data)


def _title(page: Page, view: VisiblePage, state: EmbeddedProduct) -> str | None:
    """OpenGraph's title comes after the heading, since it often carries the shop's name."""
    stated = _stated(page, "name")
    if stated and page.memo(subject_of).nodes:
        return stated
    return text_of(view.heading) if view.heading is not None else state.title or stated


def _declared_prices(page: Page, currency: str | None) -> list[Price]:
    subject = page.memo(subject_of)
    nodes = () if subject.is_list else (*subject.nodes, subject.open_graph)
    prices = (price for node in nodes for price in values_in(node, "price", page.url) if price["amount"])
    return [{"amount": price["amount"], "currency": price["currency"] or currency} for price in prices]


def _in_stock(declared: bool | None, visible: VisibleStock, state: EmbeddedProduct) -> bool | None:
    """Themes print InStock whatever the stock, so plain wording that the buy button bears out wins over data."""
    if visible.firmly:
        return visible.stated
    if declared is not None:
        return declared
    if visible.stated is not None and (visible.stated or not visible.can_buy):
        return visible.stated
    if state.in_stock is not None:
        return state.in_stock
    return visible.stated if visible.plainly else visible.can_buy or None


def _skus(page: Page, view: VisiblePage, state: EmbeddedProduct, labelled: list[str]) -> Iterator[str | None]:
    """The code that the shop shows its buyers comes before one that only its data has."""
    stated = _stated(page, "sku")
    if stated and any(stated.casefold().startswith(code.casefold()) for code in labelled):
        yield stated
    yield from chain(labelled, (stated, state.sku), codes.marked_codes(view))
    yield re.sub(r"^sku:", "", _stated(page, "productID") or "")
    yield codes.code_in_address(page)
    yield from codes.labelled_codes(view, words.MODEL)
    yield codes.code_in_form(page)


def _images(page: Page, view: VisiblePage, state: EmbeddedProduct, title: str | None) -> Iterator[str | None]:
    stated = _stated(page, "image")
    yield from (None if "logo" in (stated or "").lower() else stated, state.image)
    ranked, name = [], [words_of(title or "")]
    for image in page.tree.iter("img"):
        source = next(filter(None, map(image.get, ("data-zoom-image", "data-src", "data-original", "src"))), "")
        small = (width := image.get("width", "")).isdecimal() and len(width) < 3
        if image in view.spans and source and not small and not _ORNAMENT.search(source):
            names = " ".join(map(names_of, view.close_around(image, 200)))
            score = 2 * likeness(image.get("alt", ""), name) + bool(re.search("main|product|gallery|zoom|item", names))
            ranked.append((score - view.remoteness(view.spans[image][0]) / 2000, source, image))
    ranked.sort(key=lambda one: -one[0])
    yield from (source for score, source, image in ranked if score > -0.2 and not view.in_card(image))
    yield stated
