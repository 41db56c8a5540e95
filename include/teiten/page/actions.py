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
_PERSONAL = re.compile(
    r"(?:/|[?&](?:route|controller)=)"
    r"(?:cart|basket|checkout|wish[-_]?lists?|compare|(?:my-?)?accounts?|mypage|customer|log[-_]?in|sign[-_]?in|wp-login)"
    r"(?:[/?&]|\.\w+(?:[?&]|$)|$)",
    re.I,
)


def acts(url: str) -> bool:
    return _ACTS.search(_after_the_host(url)) is not None


def is_personal(url: str) -> bool:
    """A visitor's own pages, which hold no catalogue. A golf shop may still have a category /cart/."""
    return acts(url) or _PERSONAL.search(_after_the_host(url)) is not None


def _after_the_host(url: str) -> str:
    return unquote("/" + url.split("/", 3)[-1][:2000])
