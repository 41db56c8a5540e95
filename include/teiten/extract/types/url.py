"""The type `url`."""

import re

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.page.document import Page
from teiten.page.markup import Element

# Images that load lazily keep a placeholder in src.
ADDRESS_ATTRIBUTES = ("href", "data-src", "data-original", "data-lazy-src", "src")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# An address may hold commas. It ends at white space, or at a comma before that.
_IN_SET = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s)|\s*(?:(\d+(?:\.\d+)?)[wx])?[^,]*)")
_LIKE_AN_ADDRESS = re.compile(r"[/?]|\.\w{2,5}$|^[\w%~=-]+$", re.A)


def address_in(element: Element) -> str | None:
    """What the element points to, or else the first link or image inside it, or else the link around it."""
    for candidate in (element, *element.iterdescendants("a", "img"), *element.iterancestors("a")):
        if largest := next(filter(None, (_largest(candidate.get(name, "")) for name in _SETS)), None):
            return largest
        for name in ADDRESS_ATTRIBUTES:
            if (address := candidate.get(name)) and not address.startswith("data:"):
                return address
    return "" if element.tag == "a" or (element.tag in ("img", "link") and not element.text) else None


def _largest(srcset: str) -> str:
    pictures = [
        (float(size or 1), url) for url, size in _IN_SET.findall(srcset[:20_000]) if not url.startswith("data:")
    ]
    return max(pictures, key=lambda picture: picture[0])[1] if pictures else ""


def read_url(text: str, page: Page) -> str:
    url = page.resolve(text) if _LIKE_AN_ADDRESS.search(text) and not text.startswith("#") else None
    if url is None:
        raise UnreadableError(f'"{shortened(text)}" is not an http or https address')
    return url
