"""A product's offers and variants: which of them the address selects, and what a buyer pays."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

from teiten.errors import UnreadableError
from teiten.extract.structured.nodes import Node, children, first_text, held, plain_value, term, texts
from teiten.extract.types.currency import SIGN, currency_of
from teiten.extract.types.number import LIMIT
from teiten.extract.types.price import read_price
from teiten.extract.types.stock import read_stock
from teiten.model import Price
from teiten.page.address import resolve

_NOT_PAID = re.compile("list|strike|msrp|srp|rrp|regular|invoice|minimumadvertised|installment|downpayment|fee")
_GROUPED_BY_POINTS = frozenset({"CLP", "COP", "IDR", "VND", "ISK", "HUF", "ARS"})


@dataclass(frozen=True, slots=True)
class Offer:
    """One schema.org offer, with its prices and its stock."""

    nodes: tuple[Node, ...]  # the offer, then the variant that it is for
    prices: list[Price]
    in_stock: bool | None
    second_hand: bool


def offer_nodes(node: Node) -> list[Node]:
    """An AggregateOffer gives way to the offers that it lists, which inherit its currency and availability."""
    found: list[Node] = []
    for offer in children(node, "offers") or children(node, "offer") or children(node, "offerDetails"):
        shared = {name: held(offer, name) for name in ("priceCurrency", "availability") if held(offer, name)}
        inner = [{k: v for k, v in shared.items() if not held(one, k)} | one for one in children(offer, "offers")]
        found += inner if any(map(_prices, inner)) else [offer]
    return found


def offers_of(node: Node, url: str = "") -> tuple[list[Offer], bool]:
    """Best first, and whether the address selected them. A node with a price of its own counts as an offer."""
    chains: list[tuple[Node, ...]] = [
        (offer, variant) for variant in children(node, "hasVariant") for offer in offer_nodes(variant) or [variant]
    ]
    offers = [_offer(chain, node) for chain in chains]
    if not any(offer.prices for offer in offers):
        offers += [_offer((offer,), node) for offer in offer_nodes(node)]
    if not any(offer.prices for offer in offers):
        offers.append(_offer((node,), offers[0].nodes[0] if offers else node))
    fits = [_fit(offer, url) for offer in offers] if url and len(offers) > 1 else [0]
    selected = max(fits) > min(fits) and max(fits) > 0
    if selected:
        offers = [offer for offer, fit in zip(offers, fits, strict=True) if fit == max(fits)]
    currency = next((offer.prices[0]["currency"] for offer in offers if offer.prices), None)

    def rank(offer: Offer) -> tuple[bool, bool, bool, bool, Decimal]:
        amount = offer.prices[0]["amount"] if offer.prices else Decimal(0)
        foreign = bool(offer.prices) and offer.prices[0]["currency"] != currency
        return not amount, foreign, offer.in_stock is False, offer.second_hand, amount

    return sorted(offers, key=rank), selected


def _offer(nodes: tuple[Node, ...], product: Node) -> Offer:
    stock = (stock_in(value) for node in nodes for value in held(node, "availability"))
    used = re.search("used|refurbished|damaged", first_text(nodes[0], "itemCondition").lower())
    prices = _prices(nodes[0], _currency(product))
    return Offer(nodes, prices, next((known for known in stock if known is not None), None), bool(used))


def stock_in(value: Any) -> bool | None:
    text = str(plain_value(value))
    try:
        return read_stock(term(text) if "schema" in text.lower() else text)
    except UnreadableError:
        return None


def _fit(offer: Offer, url: str) -> int:
    """How much of the page's address speaks for this offer."""
    path, _, query = unquote(url).partition("?")
    pairs = set(query.split("&"))
    best = 0
    for node in offer.nodes:
        if (own := first_text(node, "url")) and (absolute := resolve(url, own)):
            own_path, _, own_query = unquote(absolute).partition("?")
            own_pairs = set(own_query.split("&")) - {""}
            if own_pairs <= pairs and (own_pairs or (own_path.rstrip("/") == path.rstrip("/") and "#" not in own)):
                best = max(best, 1 + 2 * len(own_pairs))
        parts = {*path.split("/")[-2:], *(pair.partition("=")[2] for pair in pairs)}
        if any(len(code) > 2 and code in parts for code in texts(node, "sku")):
            best = max(best, 2)
    return best


def _currency(node: Node) -> str | None:
    given = first_text(node, "priceCurrency", "currency", "hasCurrency")
    if SIGN.fullmatch(given):
        return currency_of([given], None)
    return given.upper() if re.fullmatch("[A-Za-z]{3}", given) else None


def _prices(offer: Node, currency: str | None = None) -> list[Price]:
    specifications = children(offer, "priceSpecification") + children(offer, "hasPriceSpecification")
    # WooCommerce nests its specifications under their index.
    specifications += [one for outer in specifications for one in children(outer, "0")]
    currency = _currency(offer) or next(filter(None, map(_currency, specifications)), currency)
    paid = [one for one in specifications if _is_paid(one)]
    taxed = [one for one in paid if str(held(one, "valueAddedTaxIncluded")).lower() in ("[true]", "['true']")]
    sale = [one for one in paid if "sale" in first_text(one, "priceType").lower()]
    for node in (*sale, *(taxed if len(paid) > len(taxed) else ()), offer, *paid):
        for name in ("price", "lowPrice", "minPrice", "hasCurrencyValue"):
            if prices := [
                price for value in held(node, name) if (price := price_in(value, _currency(node) or currency))
            ]:
                return prices
    return []


def _is_paid(specification: Node) -> bool:
    kind = term(first_text(specification, "priceType", "priceComponentType"))
    conditional = any(held(specification, name) for name in ("validForMemberTier", "billingDuration"))
    quantity = next(iter(children(specification, "referenceQuantity")), {})
    by_measure = first_text(quantity, "unitCode", "unitText").upper() not in ("", "C62", "EA", "H87")
    in_bulk = any(first_text(q, "minValue") not in ("", "0", "1") for q in children(specification, "eligibleQuantity"))
    shipping = "delivery" in first_text(specification, "@type").lower()
    return not (_NOT_PAID.search(kind) or conditional or by_measure or in_bulk or shipping)


def price_in(value: Any, currency: str | None) -> Price | None:
    """In data a point is a decimal mark, except in the 1.299 that a shop copied from its page."""
    if isinstance(value, dict) and isinstance(sales := value.get("sales"), dict):  # Salesforce Commerce Cloud
        value, currency = sales, _currency(sales) or currency
    value = plain_value(value)
    if type(value) in (int, float):
        amount = Decimal(str(value))
        return {"amount": amount, "currency": currency} if amount.is_finite() and 0 <= amount < LIMIT else None
    if not isinstance(value, str):
        return None
    decimal = re.fullmatch(r"\d+\.\d\d0", value) and currency not in _GROUPED_BY_POINTS
    try:
        return read_price(value, "." if decimal else None, currency)
    except UnreadableError:
        return None
