"""An element's text as a reader sees it."""

import re

from lxml import etree

from teiten.extract.surroundings import names_old_price
from teiten.page.markup import Element

BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section select summary table "
    "tbody td tfoot th thead title tr ul".split()
)
UNSEEN = frozenset({"script", "style", "template", "iframe"})
STRUCK = frozenset({"del", "s", "strike"})
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_AMOUNT = re.compile(r"\d(?:[\d.,']|\s\d{3})*+(?!\s?%)")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])(\d+|\d{1,3}(?:[.,]\d{3})+)\s*\Z")


def tidy(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def shortened(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"


def text_of(element: Element, *, as_price: bool = False) -> str:
    """`as_price` leaves struck-out parts out, and reads raised cents as decimals."""
    if element.tag == "meta":
        return tidy(element.get("content", ""))
    if element.tag == "input":
        return tidy(element.get("value", ""))
    if len(element) == 0:
        return tidy(element.text or "")
    parts: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        if node.tag in BLOCKS:
            parts.append(" ")
        if event != "start":
            if node is not element and node.tail:
                parts.append(node.tail)
        elif node is not element and node.tag in UNSEEN:
            walk.skip_subtree()
        elif as_price and node is not element and is_struck(node):
            parts.append(" ")
            walk.skip_subtree()
        elif node.text:
            if as_price and _is_cents(node):
                parts = [with_decimal_mark("".join(parts))]
            parts.append(node.text)
    return tidy("".join(parts))


def is_struck(element: Element) -> bool:
    if element.tag in STRUCK or "line-through" in element.get("style", ""):
        return True
    # A class such as price--compare also marks the wrapper of both prices.
    return names_old_price(element.get("class", "")) and len(_AMOUNT.findall("".join(element.itertext()))) < 2


def _is_cents(element: Element) -> bool:
    small = element.tag == "sup" or bool(re.search("cents|fraction|decimal", element.get("class", "")))
    return small and bool(re.match(r"\d\d(?![\d.,])", element.text or ""))


def with_decimal_mark(before: str) -> str:
    whole = _WHOLE_AMOUNT.search(before[-40:])
    return before.rstrip() + ("," if "." in whole[1] else ".") if whole else before
