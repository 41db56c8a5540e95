"""Addresses that do something when they are asked for, such as adding to a cart."""

import re
from urllib.parse import unquote

_THINGS = r"cart|basket|bag|wish[-_]?list|compare|product_compare|favou?rites?"
_ACTS = re.compile(
    rf"[?&](?:add[-_]?to[-_]?(?:{_THINGS})|remove[-_](?:item|from[-_]\w+)|buy[-_]?now|wc-ajax|mylogout|logout)(?:[=&]|$)"
    rf"|[?&](?:action|act|do|task|mode)=[\w-]*(?:add[-_]?(?:to|product)|add(?=&|$)|buy[-_]?now|log[-_]?out|sign[-_]?out)"
    rf"|[/=](?:{_THINGS})(?:/index)?[/.|](?:add|remove|delete|update|change|clear)\b"
    rf"|/(?:add[-_]?(?:to[-_]?)?(?:{_THINGS})|buy[-_]?now|(?:customer-)?log[-_]?(?:out|off)|sign[-_]?out)(?:[/?.&]|$)",
    re.I,
)
_PLACES = (
    r"cart|basket|wish[-_]?list|compare|(?:log|sign)[-_]?(?:in|out|off)|account|checkout|favou?rites?|bookmark"
    r"|warenkorb|merkzettel|merkliste|wunschliste|panier|carrito|carrello|carrinho|winkelwagen|koszyk|kosik|varukorg"
    r"|mypage|wp-login"
)
# A whole step of the address, since a wicker-basket is an item.
_PERSONAL = re.compile(
    rf"[/?&=](?:(?:my|shopping|product|products|customer)[-_]?)?(?:{_PLACES})"
    r"(?:[-_]?(?:add|in|insert|remove))?(?=[/?&=.]|$)"
    r"|(?<![a-z])add[-_]?(?:to|2)?[-_]?(?:cart|basket|bag|wish|compar|fav)|[?&](?:action|act|do)=(?:add|buy)(?![a-z])",
    re.I,
)


def acts(url: str) -> bool:
    return _ACTS.search(_after_the_host(url)) is not None


def is_personal(url: str) -> bool:
    """A visitor's own pages, which hold no catalogue. A golf shop may still have a category /cart/."""
    return acts(url) or bool(personal_parts(url))


def personal_parts(url: str) -> list[str]:
    return _PERSONAL.findall(_after_the_host(url))


def _after_the_host(url: str) -> str:
    return unquote("/" + url.split("/", 3)[-1][:2000])
