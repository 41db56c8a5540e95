"""The rule `schema`: schema.org properties of a page's own product, in whichever syntax the page has them."""

from datetime import date
from typing import Any

from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.structured.nodes import Node, children, first_text, held, plain_value, term, texts, types_of
from teiten.extract.structured.offers import ANYONE, Buyer, Offer, offer_nodes, offers_of, price_in, regular_price
from teiten.extract.structured.subject import described, likeness, subject_of, words_of
from teiten.model import Price
from teiten.page.document import Page

_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8")
_ALSO_CALLED = {"gtin": _GTINS, "sku": ("sku", "productGroupID"), "name": ("name", "headline", "title")}
_OF_THE_OFFER = ("price", "pricecurrency", "availability")


def schema_values(
    page: Page, name: str, day: date = date.max, hints: Hints = NO_HINTS, decimal: str | None = None
) -> list[Any]:
    return page.memo(_schema_values, name, Buyer(page.url, day, hints, decimal, page))


def _schema_values(page: Page, name: str, buyer: Buyer) -> list[Any]:
    subject = page.memo(subject_of)
    nodes = subject.nodes if subject.is_list else [*subject.nodes, subject.open_graph]
    return next((values for node in nodes if (values := values_in(node, name, buyer))), [])


def variant_of(page: Page, buyer: Buyer) -> str | None:
    """The name of the variant that the address selects."""
    for node in page.memo(subject_of).nodes if "?" in buyer.url else ():
        offers, selected = offers_of(node, buyer)
        if selected:
            own = offers[0].nodes[-1]
            name = first_text(own, "name").removeprefix(first_text(node, "name")).strip(" -–,/()")
            return " / ".join(filter(None, (first_text(own, "size"), first_text(own, "color")))) or name or None
    return None


def regular_price_of(page: Page, buyer: Buyer) -> Price | None:
    subject = page.memo(subject_of)
    nodes = () if subject.is_list else (*subject.nodes, subject.open_graph)
    return next(filter(None, (regular_price(offers_of(node, buyer)[0][0], buyer) for node in nodes)), None)


def category_of(page: Page, title: str | None) -> str | None:
    """As the product's data has it, or else the last step of the breadcrumbs before the product."""
    if stated := next(
        (one for one in schema_values(page, "category") if isinstance(one, str) and "://" not in one), None
    ):
        return stated
    trail = next((one.node for one in page.memo(described) if "breadcrumblist" in types_of(one.node)), {})
    steps = [first_text(step, "name", "item") for step in children(trail, "itemListElement")]
    steps = steps[:-1] if steps and likeness(steps[-1], [words_of(title or "")]) > 0.7 else steps
    return steps[-1] if len(steps) > 1 and steps[-1] and "://" not in steps[-1] else None


def values_in(node: Node, name: str, buyer: Buyer = ANYONE) -> list[Any]:
    *steps, last = map(term, name.split("/")[-1].split("."))
    if steps == ["offers"] and last in _OF_THE_OFFER:
        steps = []
    if steps:
        inner = _things(node, steps[0], buyer)
        return [
            value for one in inner for value in values_in(one, ".".join([*steps[1:], last]), buyer._replace(url=""))
        ]
    if last == "offers":
        return offer_nodes(node) or [offer for one in children(node, "hasVariant") for offer in offer_nodes(one)]
    if last == "hasvariant":
        return children(node, last)
    offers, selected = offers_of(node, buyer)
    if last in _OF_THE_OFFER:
        return _of_the_offers(offers, last, node)
    sources = _sources(node, offers, selected)
    for source, other in ((source, other) for source in sources for other in _ALSO_CALLED.get(last, (last,))):
        if last in ("lowprice", "highprice"):
            currency = first_text(source, "priceCurrency") or None
            values: list[Any] = [price for value in held(source, last) if (price := price_in(value, currency, buyer))]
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


def _things(node: Node, name: str, buyer: Buyer) -> list[Node]:
    if name == "offers":
        return values_in(node, name) + [one for one in children(node, name) if held(one, "offers")]
    sources = _sources(node, *offers_of(node, buyer))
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
