"""Variants as the combinations of a form's options, with their surcharges."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from itertools import product as combinations
from math import prod

from teiten.errors import UnreadableError
from teiten.extract.auto.variants.variant import Variant, is_own
from teiten.extract.structured.offers import Buyer
from teiten.extract.text import text_of
from teiten.extract.types.price import read_price
from teiten.extract.types.stock import stock_said
from teiten.page.document import Page
from teiten.page.markup import Element

MAX_COMBINATIONS = 1000
_SURCHARGE = re.compile(r"[(（\[]\s*([-+＋−])\s*([^()（）\[\]]*\d[^()（）\[\]]*)[)）\]]")
_ADD_ON = re.compile(
    r"wrap|gift|warrant|protect|insur|shipping|deliver|engrav|add-?on|extra(?! ?(?:large|small|long|wide))"
    r"|^(?:none|no)\b|geschenk|garantie|versand|cadeau|ラッピング|包装|のし|熨斗|ギフト|名入れ|保証|配送|不要|なし|希望",
    re.I,
)


def in_options(page: Page, buyer: Buyer) -> list[Variant]:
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
        if required and name and not re.search("rating|quantity|qty", name) and is_own(control, page):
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
