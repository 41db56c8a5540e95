"""Bounds the memory that parsing one page can take. Each node costs a few hundred bytes, however short its markup."""

import re

from teiten.errors import UnreadableError

MAX_NODES = 2_000_000
MAX_VALUES = 8_000_000
_TAG = re.compile(rb"<[a-zA-Z][^<>]*")
_ATTRIBUTE = re.compile(rb"""[^\s/"'=]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|\S*))?""")


def check_size(content: bytes) -> None:
    if len(content) <= 2 * MAX_NODES:
        return
    if sum(map(content.count, (b",", b"{", b"["))) > MAX_VALUES:
        raise UnreadableError(f"the page has more than the limit of {MAX_VALUES:,} JSON values")
    nodes = content.count(b"<!") + content.count(b"<?")
    if content.count(b"<") - content.count(b"</") > MAX_NODES:
        raise _too_many_nodes()
    for tag in _TAG.finditer(content):
        for _ in _ATTRIBUTE.finditer(content, *tag.span()):  # the first is the tag's name
            if (nodes := nodes + 1) > MAX_NODES:
                raise _too_many_nodes()


def _too_many_nodes() -> UnreadableError:
    return UnreadableError(f"the page has more than the limit of {MAX_NODES:,} tags and attributes")
