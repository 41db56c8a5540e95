"""What tags, class names and ids say of a part of a page."""

import re
from functools import lru_cache

from teiten.page.markup import Element

STRUCK = frozenset({"del", "s", "strike"})
PRICE = re.compile(r"price|preis|\bprix|precio|prezzo|prijs|preco|\bcena|\bpris\b|kakaku|\bmoney|\bcost\b|\bamount")
CURRENT = re.compile(r"\b(?:sales?|current|final|special|now|our|new|actual|deal|offer|promo|selling|reduced|main)")
REGULAR = re.compile(r"\b(?:regular|standard|normal|base|full)\b")
BADGE = re.compile(r"badge|\b(?:flag|ribbon|sticker|chip|tag|pill|icon|usp)s?\b")
_OTHERS = re.compile(
    r"related|recomm[ae]nd(?!ed (?:retail )?price)|\brec(?:os?|s)\b|\bup ?sell|cross ?sell|\bxsell|similar|recently"
    r"|also (?:bought|like|view)|osusume|kanren|suggest(?!ed (?:retail )?price)|sponsored|bought together|ranking"
    r"|best ?sellers\b|(?:mini|header|top) ?(?:cart|basket|bag)|cart (?:drawer|dropdown|totals?|contents)\b"
    r"|\baccessories\b|last (?:viewed|seen)|you may|other products|more products|mega ?menu|breadcrumb"
)
_OVERLAY = re.compile(
    r"\b(?:modal|popup|popover|tooltip|cookies?|consent|gdpr|drawer|newsletter|filters?|facets?)\b|cookiebot|onetrust"
)
_OLD = r"(?:old|was|compare(?: at)?|original|previous|prev|former|before|list|retail)"
_OLD_PRICE = re.compile(
    rf"\b(?:{_OLD} ?(?:price|amount)|prices? (?:\w+ )?(?!list|retail){_OLD}\b(?! tax)|price(?:old|was)"
    r"|compare ?at|rrp|msrp|uvp|strike(?:d|through|out)?\b|struck|crossed|line ?through|streichpreis|prix barre)"
    r"|^(?:old|was)$"
)
_ROLES = {
    "members": r"\b(?:members?(?:hip)?|club|loyalty|vip|subscription|kaiin) ?price|\bprice (?:members?|club|vip)\b",
    "instalment": r"instal+ment|financ|monthly|klarna|afterpay|affirm|parcela|splatk",
    "per_unit": r"\bunit price|price unit\b|per unit|\bppu\b|price per|grundpreis",
    "bulk": r"\btier|\bbulk",
    "add_on": r"warranty|protection|insurance|\badd ?on",
    "lowest": r"omnibus",
    "without_tax": r"\bexcl?\b|excluding|without tax|\bex (?:vat|tax|gst)|\bnetto\b|\bnet price|\bprice net\b",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items()))
_A_STATE = re.compile(r"\b(?:has|with|no|non|not|without(?! tax)|show|hide|hover)\b")
_OF_THE_PRODUCT = re.compile(r"\b(?:has|with|no|without)\b|^(?:product )?(?:cat|category|tag)\b")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HIDING = re.compile(r"(?:^|\s)(?:(?!sr-|over)(?:\w{1,4}-{1,2})?(?:hidden|hide)|d-none|invisible)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):)(?:block|flex|inline|grid|table)")
_SPOKEN = re.compile(r"\bsr (?:only|hid|text)|screen ?reader|visually ?hid|off ?screen|a11y|assistive|show for sr")
_AMOUNT = re.compile(r"\d(?:[\d.,']|\s\d{3})*+(?!\s?%)")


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
def role_named(classes: str) -> str:
    """The role that these names give an amount, if any."""
    found = (_ROLE.search(name) for name in map(spaced, classes[:300].split()) if not _A_STATE.search(name))
    return next((str(one.lastgroup) for one in found if one), "")


@lru_cache(maxsize=8192)
def names_others(classes: str, id_: str = "") -> bool:
    own = (name for name in map(spaced, f"{classes} {id_}".split()) if not _OF_THE_PRODUCT.search(name))
    return bool(_OTHERS.search(" ".join(own)))


@lru_cache(maxsize=8192)
def _names_overlay(classes: str, id_: str) -> bool:
    return bool(_OVERLAY.search(spaced(f"{classes} {id_}")))


@lru_cache(maxsize=8192)
def _names_hide(classes: str) -> bool:
    return bool(_HIDING.search(classes) and not _SHOWN_WHEN_WIDE.search(classes))


@lru_cache(maxsize=8192)
def names_spoken(classes: str) -> bool:
    """For screen readers alone."""
    return bool(_SPOKEN.search(spaced(classes[:300])))


def is_struck(element: Element) -> bool:
    if element.tag in STRUCK or "line-through" in element.get("style", ""):
        return True
    # A class such as price--compare also marks the wrapper of both prices.
    return names_old_price(element.get("class", "")) and len(_AMOUNT.findall("".join(element.itertext()))) < 2


def hides_itself(element: Element) -> bool:
    """By its own attributes, and not by a style sheet."""
    if element.get("hidden") is not None or _names_hide(element.get("class", "")[:300]):
        return True
    return bool((style := element.get("style")) and _HIDING_STYLE.search(style))


def is_overlay(element: Element) -> bool:
    if element.tag not in ("div", "aside", "section"):
        return element.tag == "dialog"
    return element.get("role") == "dialog" or _names_overlay(
        element.get("class", "")[:300], element.get("id", "")[:100]
    )


def holds_heading(element: Element) -> bool:
    """Such a wrapper is the product's own, whatever its class says, and scripts show it if it is hidden."""
    if element.tag in ("html", "body") or next(element.iter("h1", "main"), None) is not None:
        return True
    if (first := next(element.iter("h2"), None)) is None or len(
        name := " ".join("".join(first.itertext()).split())
    ) < 12:
        return False
    return name in " ".join((element.getroottree().findtext("head/title") or "").split())


def holds_others(element: Element) -> bool:
    named = element.tag in ("nav", "footer") or names_others(
        element.get("class", "")[:300], element.get("id", "")[:100]
    )
    return named and not holds_heading(element)


def is_aside(element: Element, within: Element | None = None) -> bool:
    for outer in element.iterancestors():
        if outer is within:
            break
        if holds_others(outer):
            return True
    return False
