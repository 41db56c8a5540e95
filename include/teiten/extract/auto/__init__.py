"""The rule `auto`: a page's own product, from structured data, embedded state and the visible page together."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import chain
from typing import Any, NamedTuple, get_args

from teiten.config.rule import Auto
from teiten.extract.auto import codes, words
from teiten.extract.auto.final_price import final_price, is_without_tax, list_price
from teiten.extract.auto.prices import LIKELY, SURE, Amount, amounts_on
from teiten.extract.auto.state import EmbeddedProduct, embedded_product
from teiten.extract.auto.stock import VisibleStock, visible_stock
from teiten.extract.auto.view import VisiblePage
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.shapes import shown
from teiten.extract.shown.names import names_of
from teiten.extract.structured import category_of, regular_price_of, schema_values, values_in, variant_of
from teiten.extract.structured.nodes import types_of
from teiten.extract.structured.offers import Buyer, stock_in
from teiten.extract.structured.subject import likeness, subject_of, words_of
from teiten.extract.text import text_of
from teiten.extract.types.gtin import stated_gtin
from teiten.extract.types.roles import ROLES
from teiten.model import Price
from teiten.page.document import Page
from teiten.page.markup import Element

FIELDS: tuple[str, ...] = get_args(Auto)
_ORNAMENT = re.compile(r"logo|icon|sprite|banner|badge|spacer|placeholder|loading|btn|\.svg|\.gif|^data:", re.I)
_EXPLAINED = 12


class _Product(NamedTuple):
    """A page's product, and the amounts that its price was chosen from."""

    fields: dict[str, Any]
    amounts: list[Amount]
    in_data: list[Price]


def product(page: Page, hints: Hints = NO_HINTS, day: date = date.max) -> dict[str, Any]:
    return page.memo(_product, hints, day).fields


def why_this_price(page: Page, hints: Hints = NO_HINTS, day: date = date.max) -> list[str]:
    """The amounts that were seen, the likeliest first, each with its role."""
    found, lines = page.memo(_product, hints, day), dict[str, None]()
    taken = found.fields["price"] and found.fields["price"]["amount"]
    roles = [(one.price, _role_of(one), not one.in_card and not one.former) for one in found.amounts]
    for price, role, may_be_taken in (
        *roles[:_EXPLAINED],
        *((one, "in the page's data", True) for one in found.in_data[:3]),
    ):
        chosen = may_be_taken and price["amount"] == taken
        taken = None if chosen else taken
        if f"{shown(price)} is {role} (taken)" not in lines:
            lines[f"{shown(price)} is {role}{' (taken)' * chosen}"] = None
    return list(lines)


def _role_of(amount: Amount) -> str:
    figure = amount.figure
    if amount.in_card:
        return "another product's"
    if figure.role == "paid" and (amount.undercut or amount.score < LIKELY):
        return "above a lower price beside it" if amount.undercut else "too far from the product, or in running text"
    return ROLES[figure.role].replace("the price", "a price") + (
        " without tax" * figure.untaxed or " with tax" * figure.taxed
    )


def _product(page: Page, hints: Hints, day: date) -> _Product:
    view, buyer = page.memo(VisiblePage), Buyer(page.url, day, hints, None, page)

    def stated(name: str) -> str | None:
        return _stated(page, name, day, hints)

    currency = stated("priceCurrency") or hints.currency
    declared = _declared_prices(page, buyer, currency)
    if len({one["currency"] for one in declared if one["amount"] == declared[0]["amount"]}) < 2:
        hints = hints._replace(currency=hints.currency or currency)
    amounts, stock = amounts_on(view, hints), visible_stock(view, hints.words)
    labelled, variant = codes.labelled_codes(view, words.SKU), variant_of(page, buyer)
    complete = declared and (labelled or stated("sku")) and (stock.plainly or stated("availability"))
    state = EmbeddedProduct() if complete and (variant or "?" not in page.url) else embedded_product(page, currency)
    of_variant = state if state.variant and not variant else EmbeddedProduct()
    in_data = [*declared, *filter(None, [state.price])]
    if not _is_product_page(page, view, amounts, stock, bool(in_data), bool(labelled)):
        return _Product(dict.fromkeys(FIELDS), amounts, in_data)
    title, price = _title(page, view, state), final_price(declared, state.price, amounts)
    in_stock = _in_stock(stock_in(stated("availability")), stock, state)
    if in_stock is False and not in_data and amounts and amounts[0].score < SURE - amounts[0].figure.labelled:
        price = None  # what is left near a sold-out product is the price of something else
    if of_variant.price:  # scripts would show it in place of what the page does
        currency = of_variant.price["currency"] or (price and price["currency"])
        price, in_stock = {"amount": of_variant.price["amount"], "currency": currency}, of_variant.in_stock
    regular = state.list_price if of_variant.price else regular_price_of(page, buyer) or state.list_price
    codes_in_data = (of_variant.gtin, stated("gtin"), stated("isbn"))
    fields = {
        "title": title,
        "price": price and price | ({"without_tax": True} if is_without_tax(price, amounts) else {}),
        "sku": next(
            filter(codes.is_code, filter(None, chain([of_variant.sku], _skus(page, view, state, labelled)))), None
        ),
        "brand": stated("brand") or codes.labelled_brand(view) or state.brand or stated("manufacturer"),
        "in_stock": in_stock,
        "image": next(filter(None, map(page.resolve, filter(None, _images(page, view, state, title)))), None),
        "list_price": price and list_price(price, regular, [] if of_variant.price else amounts),
        "gtin": stated_gtin(*codes_in_data) or codes.labelled_gtin(view) or stated_gtin(state.gtin),
        "mpn": stated("mpn") or next(iter(codes.labelled_codes(view, words.MPN)), None),
        "category": category_of(page, title),
        "variant": variant or state.variant,
    }
    return _Product(fields, amounts, in_data)


def visible_price(page: Page) -> tuple[Element, Price] | None:
    """The price that a visitor sees, and the smallest element that holds all of it."""
    view = page.memo(VisiblePage)
    amounts = amounts_on(view, NO_HINTS)
    if not amounts or amounts[0].score < LIKELY or amounts[0].in_card:
        return None
    best, start, end = amounts[0], amounts[0].figure.start, amounts[0].figure.end
    around = (one for one in (best.element, *best.element.iterancestors()) if view.spans[one][0] <= start)
    return next((one for one in around if view.spans[one][1] >= end), best.element), best.price


def _stated(page: Page, name: str, day: date = date.max, hints: Hints = NO_HINTS) -> str | None:
    return next(
        (str(value) for value in schema_values(page, name, day, hints) if type(value) in (str, int, bool)), None
    )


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
    if view.heading is None:
        return state.title or stated
    whole, name = text_of(view.heading), view.name_in(view.heading)
    return whole if name == " ".join(view.text_in(view.heading).split()) or not whole.startswith(name) else name


def _declared_prices(page: Page, buyer: Buyer, currency: str | None) -> list[Price]:
    subject = page.memo(subject_of)
    nodes = () if subject.is_list else (*subject.nodes, subject.open_graph)
    prices = (price for node in nodes for price in values_in(node, "price", buyer) if price["amount"])
    return [{"amount": price["amount"], "currency": price["currency"] or currency} for price in prices]


def _in_stock(declared: bool | None, visible: VisibleStock, state: EmbeddedProduct) -> bool | None:
    """Themes print InStock whatever the stock, so plain wording that the buy button bears out wins over data."""
    if visible.firmly:
        return visible.stated
    if declared is False and visible.stated is None and visible.can_buy and visible.has_choices:
        return None  # the data may be of one size alone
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
    in_address = (code for code in labelled if len(code) > 5 and code in page.url)
    yield from chain(in_address, labelled, (stated, state.sku), codes.marked_codes(view))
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


def warm_up() -> None:
    """Compiles the phrases about prices and stock, which takes a quarter of a second in each process."""
    markup = b"<h1>Tea</h1><p>Price: $2.50 incl. VAT</p><p>In stock</p><button>Add to cart</button>"
    product(Page("https://shop.invalid/", markup))
