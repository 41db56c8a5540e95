"""The rule `schema`: schema.org properties of a page's own product, in whichever syntax the page has them."""

from typing import Any

from teiten.extract.structured.nodes import Node, children, first_text, held, plain_value, term, texts
from teiten.extract.structured.offers import Offer, offer_nodes, offers_of, price_in
from teiten.extract.structured.subject import subject_of
from teiten.page.document import Page

_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8")
_ALSO_CALLED = {"gtin": _GTINS, "sku": ("sku", "productGroupID"), "name": ("name", "headline", "title")}
_OF_THE_OFFER = ("price", "pricecurrency", "availability")


def schema_values(page: Page, name: str) -> list[Any]:
    subject = page.memo(subject_of)
    nodes = subject.nodes if subject.is_list else [*subject.nodes, subject.open_graph]
    return next((values for node in nodes if (values := values_in(node, name, page.url))), [])


def values_in(node: Node, name: str, url: str = "") -> list[Any]:
    """`url` is the page's address, which may select a variant."""
    *steps, last = map(term, name.split("/")[-1].split("."))
    if steps == ["offers"] and last in _OF_THE_OFFER:
        steps = []
    if steps:
        inner = _things(node, steps[0], url)
        return [value for one in inner for value in values_in(one, ".".join([*steps[1:], last]))]
    if last == "offers":
        return offer_nodes(node) or [offer for one in children(node, "hasVariant") for offer in offer_nodes(one)]
    if last == "hasvariant":
        return children(node, last)
    offers, selected = offers_of(node, url)
    if last in _OF_THE_OFFER:
        return _of_the_offers(offers, last, node)
    sources = _sources(node, offers, selected)
    for source, other in ((source, other) for source in sources for other in _ALSO_CALLED.get(last, (last,))):
        if last in ("lowprice", "highprice"):
            currency = first_text(source, "priceCurrency") or None
            values: list[Any] = [price for value in held(source, last) if (price := price_in(value, currency))]
        else:
            values = [value for value in map(plain_value, held(source, other)) if value != ""]
        if values:
            return values
    return []


def _sources(node: Node, offers: list[Offer], selected: bool) -> list[Node]:
    """With no variant selected, the first stands in and not the cheapest: a SKU must not change with the prices."""
    if selected:
        *_, variant = chosen = offers[0].nodes
        codes = {key: value for key, value in variant.items() if term(key) in ("sku", "mpn", *_GTINS)}
        return [variant if len(chosen) > 1 else codes, node, *chosen]
    offered = offer_nodes(node)[:1] + children(node, "offers")[:1]
    variants = children(node, "hasVariant")[:1]
    items = [item for offer in offered for item in children(offer, "itemOffered")]
    return [node, *offered, *variants, *(offer for variant in variants for offer in offer_nodes(variant)), *items]


def _things(node: Node, name: str, url: str) -> list[Node]:
    if name == "offers":
        return values_in(node, name) + [one for one in children(node, name) if held(one, "offers")]
    sources = _sources(node, *offers_of(node, url))
    return children(node, name) or next((found for source in sources if (found := children(source, name))), [])


def _of_the_offers(offers: list[Offer], name: str, node: Node) -> list[Any]:
    prices = [price for offer in offers for price in offer.prices]
    if name == "price":
        return list({(price["amount"], price["currency"]): price for price in prices}.values())
    if name == "pricecurrency":
        given = [text for one in (*offers[0].nodes, node) for text in texts(one, name)]
        return ([price["currency"] for price in prices if price["currency"]] or given)[:1]
    stated = sorted((offer for offer in offers if offer.in_stock is not None), key=lambda offer: not offer.in_stock)
    sources = (*(stated or offers)[0].nodes, node)
    values = (plain_value(value) for source in sources for value in held(source, name))
    return [_without_vocabulary(str(value)) for value in values][:1]


def _without_vocabulary(text: str) -> str:
    return text.rstrip("/").rpartition("/")[2].rpartition(":")[2] if "schema" in text.lower() else text
