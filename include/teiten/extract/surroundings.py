"""Tells the parts of a page that are about other things: menus, baskets and recommendations."""

import re
from functools import lru_cache

from teiten.page.markup import Element

_OTHERS = re.compile(
    r"relat(?:ed|ion)|recomm[ae]nd|\brecos?\b|\brecs\b|up ?sell|cross ?sell|\bxsell|similar|recently|also (?:bought|like|view)"
    r"|suggest|sponsored|bought together|ranking|best ?sellers|mini ?(?:cart|basket|bag)|cart (?:drawer|dropdown)"
    r"|\baccessories\b|last (?:viewed|seen)|you may|other products|more products|mega ?menu|breadcrumb"
)


@lru_cache(maxsize=8192)
def spaced(name: str) -> str:
    """`product__oldPrice` as `product old price`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()


def names_of(element: Element) -> str:
    """The words in an element's class and id."""
    return spaced(f"{element.get('class', '')[:300]} {element.get('id', '')[:100]}")


@lru_cache(maxsize=8192)
def _names_others(names: str) -> bool:
    return bool(_OTHERS.search(names))


def holds_others(element: Element) -> bool:
    """A wrapper of the page's heading is the product's own, whatever its class says."""
    named = element.tag in ("nav", "footer") or _names_others(names_of(element))
    return named and element.tag not in ("html", "body") and next(element.iter("h1"), None) is None


def is_aside(element: Element, within: Element | None = None) -> bool:
    for outer in element.iterancestors():
        if outer is within:
            break
        if holds_others(outer):
            return True
    return False
