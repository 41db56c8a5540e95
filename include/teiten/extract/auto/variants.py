"""The sizes and colours of a page's product, from a form's JSON, from scripts, from structured data or from options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from itertools import product as combinations
from math import prod
from typing import Any

from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.auto.state import embedded_variants, objects_in
from teiten.extract.auto.view import VisiblePage
from teiten.extract.shown.names import is_aside
from teiten.extract.structured import values_in
from teiten.extract.structured.nodes import Node, children, first_text
from teiten.extract.structured.offers import Buyer, offer_nodes, offers_of, price_in, regular_price, stock_in
from teiten.extract.structured.subject import subject_of
from teiten.extract.text import text_of
from teiten.extract.types.gtin import gtins_in
from teiten.extract.types.price import read_price
from teiten.extract.types.stock import stock_said
from teiten.page.data import whole_json
from teiten.page.document import Page
from teiten.page.markup import Element

MAX_COMBINATIONS = 1000
_SURCHARGE = re.compile(r"[(（\[]\s*([-+＋−])\s*([^()（）\[\]]*\d[^()（）\[\]]*)[)）\]]")
_ADD_ON = re.compile(
    r"wrap|gift|warrant|protect|insur|shipping|deliver|engrav|add-?on|extra(?! ?(?:large|small|long|wide))"
    r"|^(?:none|no)\b|geschenk|garantie|versand|cadeau|ラッピング|包装|のし|熨斗|ギフト|名入れ|保証|配送|不要|なし|希望",
    re.I,
)
_PROPERTIES = ("size", "color", "material", "pattern")


@dataclass(frozen=True, slots=True)
class Variant:
    """`values` holds what is its own, by the names of an offer's fields. None there means that it has none."""

    name: str
    values: dict[str, Any] = field(default_factory=dict)
    surcharge: Decimal = Decimal(0)  # on the page's price and list price


def variants_on(page: Page, buyer: Buyer) -> list[Variant]:
    """From the first source that names them all, each differently."""
    for source in (_in_form, _configurable, _in_scripts, _in_structured_data, _in_options):
        found = source(page, buyer)
        if found and len({one.name for one in found} - {""}) == len(found):
            return found
    return []


def own_name(name: str, title: str) -> str:
    """What a variant's name adds to its product's title."""
    return name.removeprefix(title).strip(" -–—,/:") if title else name


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "")}


def _gtin(text: object) -> str | None:
    return next(iter(gtins_in(str(text or "")[:30])), None)


def _in_form(page: Page, buyer: Buyer) -> list[Variant]:
    """WooCommerce names an attribute's value by a slug, and the form's options spell it out."""
    forms = (form for form in page.tree.iter("form") if form.get("data-product_variations"))
    if (form := next((one for one in forms if _is_own(one, page)), None)) is None:
        return []
    spelt = {
        (select.get("name"), option.get("value")): text_of(option)
        for select in form.iter("select")
        for option in select.iter("option")
    }
    listed = next((one for one in whole_json(form.get("data-product_variations", "")) if isinstance(one, list)), [])
    found: dict[str, Variant] = {}
    for one in (one for one in listed if isinstance(one, dict) and isinstance(one.get("attributes"), dict)):
        name = " / ".join(spelt.get((key, str(slug))) or str(slug) for key, slug in one["attributes"].items() if slug)
        price, regular = (price_in(one.get(key), None) for key in ("display_price", "display_regular_price"))
        image = one["image"].get("src") if isinstance(one.get("image"), dict) else None
        values = {"price": price, "list_price": regular, "in_stock": stock_in(one.get("is_in_stock")), "gtin": None}
        image = page.resolve(image) if image and isinstance(image, str) else None
        # Where two fit one choice, the shop sells the first.
        found.setdefault(name, Variant(name, values | _given(sku=str(one.get("sku") or ""), image=image)))
    return list(found.values())


def _configurable(page: Page, buyer: Buyer) -> list[Variant]:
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


def _in_scripts(page: Page, buyer: Buyer) -> list[Variant]:
    found = embedded_variants(page)
    return [
        Variant(
            one.variant or "",
            {"price": one.price, "list_price": one.list_price, "in_stock": one.in_stock, "gtin": _gtin(one.gtin)}
            | {"sku": one.sku},
        )
        for one in found
        if all(other.price and other.in_stock is not None for other in found)
    ]


def _in_structured_data(page: Page, buyer: Buyer) -> list[Variant]:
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
    return Variant(name, values | {"sku": sku, "gtin": _gtin(stated("gtin"))})


def _is_own(element: Element, page: Page) -> bool:
    return not (is_aside(element) or page.memo(VisiblePage).in_card(element))


def _in_options(page: Page, buyer: Buyer) -> list[Variant]:
    """Elsewhere scripts may price a choice, so options count only where the page is known to print surcharges."""
    groups = [(name, [_option(one, page, buyer) for one in choices]) for name, choices in _required_choices(page)]
    if not groups or not all(name.startswith("option[") or any(one.surcharge for one in some) for name, some in groups):
        return []
    if (count := prod(len(some) for _, some in groups)) > MAX_COMBINATIONS:
        raise UnreadableError(f"the options make {count:,} combinations; the limit is {MAX_COMBINATIONS:,}")
    return [
        Variant(
            " / ".join(one.name for one in chosen),
            {"gtin": None} | {name: value for one in chosen for name, value in one.values.items()},
            sum((one.surcharge for one in chosen), Decimal(0)),
        )
        for chosen in combinations(*(some for _, some in groups))
    ]


def _required_choices(page: Page) -> Iterator[tuple[str, list[Element]]]:
    """A choice that may be left open, such as gift wrapping, makes no variant. Few shops mark a size as required."""
    groups: dict[str, list[Element]] = {}
    for control in page.tree.iter("select", "input"):
        if control.tag == "input" and control.get("type") != "radio":
            continue
        around = (one.get("class", "").split() for one in islice(control.iterancestors(), 4))
        required = control.get("required") is not None or any("required" in names for names in around)
        name = control.get("name", "")
        required = required or (not name.startswith("option[") and _is_priced_choice(control))
        if required and name and not re.search("rating|quantity|qty", name) and _is_own(control, page):
            choices = [control] if control.tag == "input" else list(control.iter("option"))
            groups.setdefault(name, []).extend(one for one in choices if one.get("value"))
    return ((name, choices) for name, choices in groups.items() if choices)


def _is_priced_choice(control: Element) -> bool:
    texts = [text_of(one) for one in control.iter("option") if one.get("value")]
    if len(texts) < 2 or not any(map(_SURCHARGE.search, texts)):
        return False
    before = (one for one in (control.getprevious(), next(control.iterancestors()).getprevious()) if one is not None)
    around = [control.get("name", ""), *(text_of(one)[-60:] for one in islice(before, 1))]
    return not any(map(_ADD_ON.search, [*texts, *around]))


def _option(choice: Element, page: Page, buyer: Buyer) -> Variant:
    text, surcharge = text_of(choice if choice.tag == "option" else _label_of(choice, page)), Decimal(0)
    if stated := _SURCHARGE.search(text):
        surcharge = read_price(stated[2], buyer.decimal, buyer.hints, page)["amount"] * (-1 if stated[1] in "-−" else 1)
        text = " ".join(text.replace(stated[0], " ").split())
    # The name is part of the key, so it must not change when the size sells out.
    remark = re.search(r"\s*(?:[(（\[]([^()（）\[\]]+)[)）\]]|\s[-–:]\s([^-–:]+))$", text)
    said = stock_said(remark[1] or remark[2], buyer.hints.words) if remark else None
    name = text[: remark.start()] if remark and said is not None else text
    return Variant(name, {"in_stock": False} if said is False or choice.get("disabled") is not None else {}, surcharge)


def _label_of(radio: Element, page: Page) -> Element:
    labels = page.memo(_labels)
    return labels[radio.get("id", "")] if radio.get("id") in labels else next(radio.iterancestors(), radio)


def _labels(page: Page) -> dict[str, Element]:
    return {target: label for label in page.tree.iter("label") if (target := label.get("for"))}
