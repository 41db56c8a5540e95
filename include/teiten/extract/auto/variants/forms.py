"""Variants in the JSON that WooCommerce and Magento give a product's form."""

from typing import Any

from teiten.extract.auto import product
from teiten.extract.auto.state import form_variations, objects_in
from teiten.extract.auto.variants.variant import Variant, is_own
from teiten.extract.structured.offers import Buyer, price_in, stock_in
from teiten.extract.text import text_of
from teiten.page.document import Page


def in_woocommerce_form(page: Page, buyer: Buyer) -> list[Variant]:
    """WooCommerce names an attribute's value by a slug, and the form's options spell it out."""
    forms = (form for form in page.tree.iter("form") if form.get("data-product_variations"))
    if (form := next((one for one in forms if is_own(one, page)), None)) is None:
        return []
    spelt = {
        (select.get("name"), option.get("value")): text_of(option)
        for select in form.iter("select")
        for option in select.iter("option")
    }
    found: dict[str, Variant] = {}
    for one in form_variations(form):
        name = " / ".join(spelt.get((key, str(slug))) or str(slug) for key, slug in one["attributes"].items() if slug)
        price, regular = (price_in(one.get(key), None) for key in ("display_price", "display_regular_price"))
        image = one["image"].get("src") if isinstance(one.get("image"), dict) else None
        values = {"price": price, "list_price": regular, "in_stock": stock_in(one.get("is_in_stock")), "gtin": None}
        image = page.resolve(image) if image and isinstance(image, str) else None
        # Where two fit one choice, the shop sells the first.
        found.setdefault(name, Variant(name, values | _given(sku=str(one.get("sku") or ""), image=image)))
    return list(found.values())


def in_magento_tables(page: Page, buyer: Buyer) -> list[Variant]:
    """Magento's tables of children, of their options and of their prices, which are joined by ids."""
    own = _id_in_form(page)
    nodes = (node for node in objects_in(page) if {"index", "optionPrices", "attributes"} <= node.keys()) if own else ()
    if not (config := next((node for node in nodes if str(node.get("productId")) == own), None)):
        return []
    currency = (product(page, buyer.hints, buyer.day)["price"] or {}).get("currency")
    try:
        attributes = config["attributes"].items()
        labels = {(key, str(one["id"])): str(one["label"]) for key, some in attributes for one in some["options"]}
        salable = {str(n) for some in (config.get("salable") or {}).values() for ids in some.values() for n in ids}
        found = []
        for child, chosen in config["index"].items():
            amounts = (config["optionPrices"][child][kind]["amount"] for kind in ("finalPrice", "oldPrice"))
            price, regular = (price_in(amount, currency) for amount in amounts)
            values = {"price": price, "list_price": regular, "gtin": None}
            values |= _given(in_stock=child in salable if salable else None, sku=(config.get("sku") or {}).get(child))
            found.append(Variant(" / ".join(labels[key, str(chosen[key])] for key, _ in attributes), values))
    except (AttributeError, KeyError, TypeError):  # an extension has changed its shape
        return []
    return found


def _id_in_form(page: Page) -> str:
    form = next((one for one in page.tree.iter("form") if one.get("id") == "product_addtocart_form"), None)
    inputs = () if form is None else form.iter("input")
    return next((one.get("value", "") for one in inputs if one.get("name") == "product"), "")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}
