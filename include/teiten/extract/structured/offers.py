"""A product's offers and variants: which of them the address selects, and what a buyer pays."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import unquote

from teiten.errors import UnreadableError
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.structured.nodes import Node, VisibleText, children, first_text, held, plain_value, term, texts
from teiten.extract.types.currency import SIGN, currencies_of
from teiten.extract.types.figures import figures_in
from teiten.extract.types.locale import TWO_WAYS, precision, whole_text
from teiten.extract.types.number import LIMIT
from teiten.extract.types.price import read_price, without_noise
from teiten.extract.types.stock import stock_said
from teiten.model import Price
from teiten.page.address import resolve
from teiten.page.document import Page

_REGULAR = re.compile("list|strike|msrp|srp|rrp|regular")
_NOT_PAID = re.compile(f"{_REGULAR.pattern}|invoice|minimumadvertised|installment|downpayment|fee|subscription")
_GROUPED_BY_POINTS = frozenset({"COP", "IDR", "HUF", "ARS"})  # they have cents only in name


class Buyer(NamedTuple):
    """Who an offer is chosen for: anyone who wants one new piece."""

    url: str = ""  # which may name a variant
    day: date = date.max
    hints: Hints = NO_HINTS
    decimal: str | None = None
    page: Page | None = None


ANYONE = Buyer()


@dataclass(frozen=True, slots=True)
class Offer:
    """One schema.org offer, with its prices and its stock."""

    nodes: tuple[Node, ...]  # the offer, then the variant that it is for
    prices: list[Price]
    in_stock: bool | None

    @property
    def currency(self) -> str | None:
        return self.prices[0]["currency"] if self.prices else None


def offer_nodes(node: Node) -> list[Node]:
    """An AggregateOffer gives way to the offers that it lists, which inherit its currency and availability."""
    found: list[Node] = []
    for offer in children(node, "offers") or children(node, "offer") or children(node, "offerDetails"):
        shared = {name: held(offer, name) for name in ("priceCurrency", "availability") if held(offer, name)}
        inner = [{k: v for k, v in shared.items() if not held(one, k)} | one for one in children(offer, "offers")]
        found += inner if any(_prices(one, None, ANYONE) for one in inner) else [offer]
    return found


def offers_of(node: Node, buyer: Buyer) -> tuple[list[Offer], bool]:
    """Those that are for the buyer, best first, and whether the address selected them.

    A node with a price of its own counts as an offer.
    """
    chains: list[tuple[Node, ...]] = [
        (offer, variant) for variant in children(node, "hasVariant") for offer in offer_nodes(variant) or [variant]
    ]
    offers = [_offer(chain, node, buyer) for chain in chains]
    if not any(offer.prices for offer in offers):
        offers += [_offer((offer,), node, buyer) for offer in offer_nodes(node)]
    if not any(offer.prices for offer in offers):
        offers.append(_offer((node,), offers[0].nodes[0] if offers else node, buyer))
    fits = [_fit(offer, buyer.url) for offer in offers] if buyer.url and len(offers) > 1 else [0]
    best = max(fits)
    if selected := best > max(min(fits), 0):
        offers = [offer for offer, fit in zip(offers, fits, strict=True) if fit == best]

    def rank(offer: Offer) -> tuple[bool, bool, Decimal]:
        amount = offer.prices[0]["amount"] if offer.prices else Decimal(0)
        return not amount, offer.in_stock is False, amount

    return sorted(_for_buyer(offers, buyer), key=rank), selected


def _for_buyer(offers: list[Offer], buyer: Buyer) -> list[Offer]:
    """A condition that no offer meets rules none out: a shop may sell only what is used, or let its dates go stale."""
    if len(offers) < 2:
        return offers
    least = min(_least_quantity(offer.nodes[0]) for offer in offers)
    wishes: tuple[Callable[[Offer], bool], ...] = (
        lambda one: (
            not re.search("used|refurb|damaged", "".join(first_text(n, "itemCondition") for n in one.nodes).lower())
        ),
        lambda one: not _is_for_some(one.nodes[0]),
        lambda one: _least_quantity(one.nodes[0]) == least,
        lambda one: _holds_on(one.nodes[0], buyer.day),
    )
    for wish in wishes:
        offers = list(filter(wish, offers)) or offers
    if len(currencies := dict.fromkeys(offer.currency for offer in offers if offer.currency)) > 1:
        wanted = buyer.hints.currency if buyer.hints.currency in currencies else _shown_currency(offers, buyer.page)
        offers = [offer for offer in offers if offer.currency == (wanted or next(iter(currencies)))]
    return offers


def _shown_currency(offers: list[Offer], page: Page | None) -> str | None:
    """That of the first amount on the page that is one of the offers."""
    stated = {(int(offer.prices[0]["amount"]), offer.currency) for offer in offers if offer.prices}
    for figure in figures_in(page.memo(whole_text)[:50_000]) if page else ():
        whole = re.sub(r"\D", "", re.sub(r"[.,]\d\d?$", "", figure.digits))
        for code in sorted(currencies_of(figure.signs)[1]) if figure.signs and 0 < len(whole) < 16 else ():
            if (int(whole), code) in stated:
                return code
    return None


def _least_quantity(node: Node) -> int:
    stated = (first_text(one, "minValue", "value") for one in children(node, "eligibleQuantity"))
    return max((int(found[0]) for text in stated if (found := re.match("[1-9][0-9]{0,8}", text))), default=1)


def _is_for_some(node: Node) -> bool:
    return bool(held(node, "validForMemberTier") or "lease" in first_text(node, "businessFunction").lower())


def _holds_on(node: Node, day: date) -> bool:
    begins, ends = first_text(node, "validFrom")[:10], first_text(node, "validThrough", "priceValidUntil")[:10]
    dated = re.compile(r"\d{4}-\d\d-\d\d").fullmatch
    return not (dated(begins) and begins > day.isoformat()) and not (dated(ends) and ends < day.isoformat())


def _offer(nodes: tuple[Node, ...], product: Node, buyer: Buyer) -> Offer:
    stock = (stock_in(value) for node in nodes for value in held(node, "availability"))
    in_stock = next((known for known in stock if known is not None), None)
    prices = _prices(nodes[0], _currency(product), buyer)
    return Offer(nodes, [price for price in prices if price["amount"] or in_stock is not False], in_stock)


def stock_in(value: Any) -> bool | None:
    text = str(plain_value(value))
    return stock_said(term(text) if "schema" in text.lower() else text)


def _fit(offer: Offer, url: str) -> int:
    """How much of the page's address speaks for this offer; negative if it names another."""
    path, _, query = unquote(url).partition("?")
    given = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
    best = 0
    for node in offer.nodes:
        if (own := first_text(node, "url")) and (absolute := resolve(url, own)):
            own_path, _, own_query = unquote(absolute).partition("?")
            pairs = dict(pair.partition("=")[::2] for pair in own_query.split("&") if pair)
            shared = pairs.keys() & given.keys()
            if any(pairs[key] != given[key] for key in shared):
                return -1
            if shared or (not pairs and own_path.rstrip("/") == path.rstrip("/") and "#" not in own):
                best = max(best, 1 + 2 * len(shared))
        parts = {*path.split("/")[-2:], *given.values()}
        if any(len(code) > 2 and code in parts for code in texts(node, "sku")):
            best = max(best, 2)
    return best


def _currency(node: Node) -> str | None:
    given = first_text(node, "priceCurrency", "currency", "hasCurrency")
    if SIGN.fullmatch(given):
        return currencies_of([given])[0]
    return given.upper() if re.fullmatch("[A-Za-z]{3}", given) else None


def _specifications(offer: Node) -> list[Node]:
    found = children(offer, "priceSpecification") + children(offer, "hasPriceSpecification")
    # WooCommerce nests its specifications under their index.
    return found + [one for outer in found for index in "01" for one in children(outer, index)]


def _prices(offer: Node, currency: str | None, buyer: Buyer) -> list[Price]:
    specifications = _specifications(offer)
    currency = _currency(offer) or next(filter(None, map(_currency, specifications)), currency)
    paid = [one for one in specifications if _is_paid(one)]
    current = [one for one in paid if _holds_on(one, buyer.day)]
    taxed = [one for one in current if str(held(one, "valueAddedTaxIncluded")).lower() in ("[true]", "['true']")]
    sale = [one for one in current if "sale" in first_text(one, "priceType").lower()]
    own = [] if _is_for_some(offer) else [offer]
    for node in (*sale, *(taxed if len(current) > len(taxed) else ()), *own, *current, *paid):
        for name in ("price", "lowPrice", "minPrice", "hasCurrencyValue"):
            stated = (price_in(value, _currency(node) or currency, buyer) for value in held(node, name))
            if prices := list(filter(None, stated)):
                return prices
    return []


def regular_price(offer: Offer, buyer: Buyer) -> Price | None:
    regular = [one for one in _specifications(offer.nodes[0]) if _REGULAR.search(term(first_text(one, "priceType")))]
    stated = [*(value for one in regular for value in held(one, "price")), *held(offer.nodes[0], "regularPrice")]
    return next(filter(None, (price_in(value, offer.currency, buyer) for value in stated)), None)


def _is_paid(specification: Node) -> bool:
    kind = term(first_text(specification, "priceType", "priceComponentType"))
    conditional = _is_for_some(specification) or held(specification, "billingDuration")
    quantity = next(iter(children(specification, "referenceQuantity")), {})
    by_measure = first_text(quantity, "unitCode", "unitText").upper() not in ("", "C62", "EA", "H87")
    shipping = "delivery" in first_text(specification, "@type").lower()
    return not (_NOT_PAID.search(kind) or conditional or by_measure or _least_quantity(specification) > 1 or shipping)


def price_in(value: Any, currency: str | None, buyer: Buyer = ANYONE) -> Price | None:
    if isinstance(value, dict) and isinstance(sales := value.get("sales"), dict):  # Salesforce Commerce Cloud
        value, currency = sales, _currency(sales) or currency
    visible, value = isinstance(value, VisibleText), plain_value(value)
    if type(value) in (int, float):
        amount = Decimal(str(value))
        return (
            {"amount": without_noise(amount), "currency": currency}
            if amount.is_finite() and 0 <= amount < LIMIT
            else None
        )
    if not isinstance(value, str):
        return None
    decimal = buyer.decimal if visible and not re.fullmatch(r"\d+\.\d\d?", value) else None
    if not visible and "." in value and TWO_WAYS.fullmatch(value):
        decimal = _mark_in_data(value, currency, buyer)
    try:
        return read_price(value, decimal, buyer.hints._replace(currency=currency or buyer.hints.currency), buyer.page)
    except UnreadableError:
        return None


def _mark_in_data(figure: str, currency: str | None, buyer: Buyer) -> str | None:
    """In data a point is a decimal mark, except in the 1.299 that a shop copied from its page."""
    if currency and (currency in _GROUPED_BY_POINTS or not precision(currency)):
        return ","
    text, (whole, rest) = buyer.page.memo(whole_text) if buyer.page else "", figure.split(".")
    if re.search(rf"(?<![\d.,]){whole}[., ]?{rest}(?:[.,](?:\d\d|-))(?!\d)", text):
        return ","
    return buyer.decimal if re.search(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d)", text) else "."
