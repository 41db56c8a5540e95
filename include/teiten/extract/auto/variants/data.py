"""Variants in a product's JSON in a script, and in its structured data."""

from typing import Any

from teiten.extract.auto.state import embedded_variants
from teiten.extract.auto.variants.variant import Variant, own_name
from teiten.extract.structured import values_in
from teiten.extract.structured.nodes import Node, children, first_text
from teiten.extract.structured.offers import Buyer, offer_nodes, offers_of, regular_price, stock_in
from teiten.extract.structured.subject import subject_of
from teiten.extract.types.gtin import stated_gtin
from teiten.page.document import Page

_PROPERTIES = ("size", "color", "material", "pattern")


def in_scripts(page: Page, buyer: Buyer) -> list[Variant]:
    found = embedded_variants(page)
    return [
        Variant(
            one.variant or "",
            {"price": one.price, "list_price": one.list_price, "in_stock": one.in_stock, "gtin": stated_gtin(one.gtin)}
            | {"sku": one.sku},
        )
        for one in found
        if all(other.price and other.in_stock is not None for other in found)
    ]


def in_structured_data(page: Page, buyer: Buyer) -> list[Variant]:
    subject, buyer = page.memo(subject_of), buyer._replace(url="")
    for node in () if subject.is_list else subject.nodes:
        members = children(node, "hasVariant")
        if not members and len({first_text(offer, "sku") for offer in offer_nodes(node)} - {""}) > 1:
            members = offer_nodes(node)  # offers with one code, or none, are those of several sellers
        found = [_described(member, first_text(node, "name"), buyer) for member in members]
        if len(found) > 1 and any(one.values["price"] for one in found):
            return found
    return []


def _described(node: Node, title: str, buyer: Buyer) -> Variant:
    def stated(name: str) -> Any:
        return next(iter(values_in(node, name, buyer)), None)

    sku = None if stated("sku") is None else str(stated("sku"))
    name = " / ".join(filter(None, (first_text(node, one) for one in _PROPERTIES)))
    name = own_name(first_text(node, "name"), title) or name or sku or ""
    regular = regular_price(offers_of(node, buyer)[0][0], buyer)
    values = {"price": stated("price"), "list_price": regular, "in_stock": stock_in(stated("availability"))}
    return Variant(name, values | {"sku": sku, "gtin": stated_gtin(stated("gtin"))})
