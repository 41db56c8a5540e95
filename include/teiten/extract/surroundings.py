"""What class names and ids say of a part of a page: that it is about other things, or holds an old price."""

import re
from functools import lru_cache

from teiten.page.markup import Element

_OTHERS = re.compile(
    r"related|recomm[ae]nd(?!ed (?:retail )?price)|\brec(?:os?|s)\b|\bup ?sell|cross ?sell|\bxsell|similar|recently"
    r"|also (?:bought|like|view)|osusume|kanren"
    r"|suggest|sponsored|bought together|ranking|best ?sellers\b|mini ?(?:cart|basket|bag)|cart (?:drawer|dropdown)"
    r"|\baccessories\b|last (?:viewed|seen)|you may|other products|more products|mega ?menu|breadcrumb"
)

_OLD = r"(?:old|was|compare(?: at)?|original|previous|prev|former|before|list|retail)"
_OLD_PRICE = re.compile(
    rf"\b(?:{_OLD} ?(?:price|amount)|prices? (?:\w+ )?(?!list|retail){_OLD}\b(?! tax)|price(?:old|was)"
    r"|compare ?at|rrp|msrp|uvp"
    r"|strike(?:d|through|out)?\b|struck|crossed|line ?through|streichpreis|prix barre)|^(?:old|was)$"
)
_A_STATE = re.compile(r"\b(?:has|with|no|not|without|show|hide|hover)\b")


@lru_cache(maxsize=8192)
def spaced(name: str) -> str:
    """`product__oldPrice` as `product old price`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()


def names_of(element: Element) -> str:
    """The words in an element's class and id."""
    return spaced(f"{element.get('class', '')[:300]} {element.get('id', '')[:100]}")


@lru_cache(maxsize=8192)
def names_old_price(classes: str) -> bool:
    """Not regular-price, which is what several platforms call the price of an item that is not on sale."""
    return any(_OLD_PRICE.search(name) and not _A_STATE.search(name) for name in map(spaced, classes[:300].split()))


@lru_cache(maxsize=8192)
def names_others(classes: str, id_: str) -> bool:
    return bool(_OTHERS.search(spaced(f"{classes} {id_}")))


def holds_others(element: Element) -> bool:
    """A wrapper of the page's heading is the product's own, whatever its class says."""
    named = element.tag in ("nav", "footer") or names_others(
        element.get("class", "")[:300], element.get("id", "")[:100]
    )
    return named and element.tag not in ("html", "body") and next(element.iter("h1"), None) is None


def is_aside(element: Element, within: Element | None = None) -> bool:
    for outer in element.iterancestors():
        if outer is within:
            break
        if holds_others(outer):
            return True
    return False
