"""The page's product in the JSON that its scripts start from."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from teiten.extract.shown.names import is_aside
from teiten.extract.structured.nodes import Node, plain_value
from teiten.extract.structured.offers import price_in, stock_in
from teiten.extract.structured.subject import headings_of, likeness
from teiten.model import Price
from teiten.page.data import whole_json
from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_NODES = 30_000
_NAMES = ("name", "title", "productName", "product_name", "item_name", "displayName", "productTitle")
_OTHERS = re.compile(
    "relat|recommend|similar|upsell|cross|recent|impression|(?<!addto)cart|basket|menu|nav|breadcrumb", re.I
)
_PAID = "saleprice finalprice currentprice specialprice sellingprice offerprice price prices pricing pricerange"
_REGULAR = "compareatprice listprice regularprice originalprice wasprice oldprice"
_AMOUNT = "sale sales current final now selling gross finalprice minimumprice minvariantprice value amount centamount"
_STOCK = "instock isinstock available isavailable availableforsale availability stockstatus"
_GTIN = "gtin gtin13 barcode ean upc jan"
_SOLD_OUT = "soldout issoldout outofstock isoutofstock"


@dataclass(frozen=True, slots=True)
class EmbeddedProduct:
    title: str | None = None
    price: Price | None = None
    sku: str | None = None
    brand: str | None = None
    in_stock: bool | None = None
    image: str | None = None
    list_price: Price | None = None
    gtin: str | None = None
    variant: str | None = None  # if the address names one, whose values these then are


def embedded_product(page: Page, currency: str | None) -> EmbeddedProduct:
    """Of the objects that bear the page's title, the one that says most."""
    if chosen := _chosen_in_form(page, currency):
        return chosen
    found = [
        (alike + 0.2 * bool(state.price) + 0.05 * bool(state.sku), state)
        for node, name, alike in _bearing_the_title(page)
        if (state := _read(node, name, currency, page.url)).price or state.sku
    ]
    return max(found, key=lambda pair: pair[0])[1] if found else EmbeddedProduct()


def embedded_variants(page: Page) -> list[EmbeddedProduct]:
    """Of a product that lists several."""
    for raw, _, _ in sorted(_bearing_the_title(page), key=lambda found: -found[2]):
        node = _folded(raw)
        if len(variants := _variants_of(node)) > 1:
            return [_variant(one, "handle" in node or "publictitle" in one) for one in variants]
    return []


def _variant(node: Node, in_cents: bool) -> EmbeddedProduct:
    return EmbeddedProduct(
        price=_price(node, _PAID, None, in_cents, 0),
        sku=_text(node.get("sku")),
        in_stock=_stock(node),
        list_price=_price(node, _REGULAR, None, in_cents, 0),
        gtin=_text(_first(node, _GTIN)),
        variant=_text(_first(node, "publictitle title name")),
    )


def _variants_of(node: Node) -> list[Node]:
    listed = node.get("variants")
    return [_folded(one) for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []


def _bearing_the_title(page: Page) -> Iterator[tuple[Node, str, float]]:
    headings = page.memo(headings_of)
    for value in objects_in(page):
        name = next((name for key in _NAMES if isinstance(name := value.get(key), str)), "")
        if name and len(value) > 1 and "@type" not in value and (alike := likeness(name, headings)) >= 0.7:
            yield value, name, alike


def objects_in(page: Page) -> Iterator[Node]:
    """Those in its scripts, outermost first, but for what is said of other products."""
    pending: deque[Any] = deque(page.all_data())
    seen: set[int] = set()
    while pending and len(seen) < _MOST_NODES:
        value = pending.popleft()
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, list):
            pending += value
            continue
        pending += [inner for key, inner in value.items() if isinstance(inner, dict | list) and not _OTHERS.search(key)]
        yield value


def form_variations(form: Element) -> list[Node]:
    """Those that WooCommerce writes into a product's form."""
    listed = next((one for one in whole_json(form.get("data-product_variations", "")) if isinstance(one, list)), [])
    return [one for one in listed if isinstance(one, dict) and isinstance(one.get("attributes"), dict)]


def _chosen_in_form(page: Page, currency: str | None) -> EmbeddedProduct | None:
    """WooCommerce's form holds every variation, and the address names one by its attributes."""
    named = {key: value for key, value in parse_qsl(page.url.partition("?")[2]) if key.startswith("attribute_")}
    forms = (form for form in page.tree.iter("form") if named and not is_aside(form))
    variations = next(filter(None, map(form_variations, forms)), list[Node]())
    fitting = [one for one in variations if all(own in ("", named.get(key)) for key, own in one["attributes"].items())]
    if not fitting:
        return None
    price, regular = (price_in(fitting[0].get(key), currency) for key in ("display_price", "display_regular_price"))
    sku, in_stock = _text(fitting[0].get("sku")), _stock(_folded(fitting[0]))
    return EmbeddedProduct(None, price, sku, None, in_stock, None, regular, None, " / ".join(named.values()))


def _folded(node: Node) -> Node:
    return {key.lower().replace("_", ""): value for key, value in node.items()}


def _first(node: Node, keys: str) -> Any:
    return next((node[key] for key in keys.split() if node.get(key) not in (None, "", [], {})), None)


def _text(value: Any) -> str | None:
    value = value[0] if isinstance(value, list) and value else value
    value = plain_value(value.get("src", value) if isinstance(value, dict) else value)
    return str(value) if type(value) in (str, int) and value != "" else None


def _read(raw: Node, name: str, currency: str | None, url: str) -> EmbeddedProduct:
    node = _folded(raw)
    variants = _variants_of(node)
    chosen = [one for one in variants if re.search(rf"[?&]variant={re.escape(str(one.get('id')))}(?:&|$)", url)]
    sources = [*chosen, node, *variants[:1]]
    # Shopify counts in hundredths, whatever the currency.
    in_cents = "publictitle" in node or ("handle" in node and bool(variants))
    prices = (_price(one, _PAID, currency, in_cents, 0) for one in sources)
    stock = [known for one in chosen or [node, *variants] if (known := _stock(one)) is not None]
    return EmbeddedProduct(
        plain_value(name),
        next((price for price in prices if price and price["amount"]), None),
        next(
            filter(None, (_text(_first(one, "sku skucode productcode articlenumber itemnumber")) for one in sources)),
            None,
        ),
        _text(_first(node, "brand brandname itembrand vendor manufacturer")),
        any(stock) if stock else None,
        _text(_first(node, "featuredimage image imageurl images")),
        _price(sources[0], _REGULAR, currency, in_cents, 0),
        _text(_first((chosen or (variants if len(variants) == 1 else [node]))[0], _GTIN)),
        _text(_first(chosen[0], "publictitle title name")) if chosen and len(variants) > 1 else None,
    )


def _price(node: Node, keys: str, currency: str | None, in_cents: bool, depth: int) -> Price | None:
    if re.fullmatch("[A-Z]{3}", code := str(_first(node, "currency currencycode"))):
        currency = code
    for key in keys.split():
        value = node.get(key)
        if isinstance(value, dict):
            price = _price(_folded(value), f"{_AMOUNT} {_PAID}", currency, False, depth + 1) if depth < 3 else None
        elif (price := price_in(value, currency)) and type(value) is int:
            digits = node.get("fractiondigits", 2) if key == "centamount" else 2 * in_cents
            if digits in (1, 2, 3):
                price["amount"] /= 10 ** int(digits)
        if price and price["amount"]:
            return price
    return None


def _stock(node: Node) -> bool | None:
    if isinstance(sold_out := _first(node, _SOLD_OUT), bool):
        return not sold_out
    return None if isinstance(value := _first(node, _STOCK), dict | list | None) else stock_in(value)
