"""Parses HTML with lxml, and makes up for the places where libxml2 drops what a browser shows."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from lxml import etree

Element = etree._Element

_DEPTH = 1500  # libxml2 gives up at 2,048
_RAW_TEXT = frozenset({"script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext"})
_OF_THE_BODY = frozenset({"main", "header", "nav", "section", "article", "aside", "footer", "figure"})
_EARLY_END = re.compile(
    rb"(<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\2|\Z))|</(?:body|html)\b[^<>]*>", re.I | re.S
)


def parse(markup: bytes) -> Element:
    """The root of UTF-8 markup. Sound pages are parsed once; the repairs run only where that lost something."""
    if b"\0" in markup:
        markup = markup.replace(b"\0", b"")
    root, too_deep = _parsed(markup)
    if too_deep or _ended_early(root):
        markup = _EARLY_END.sub(lambda match: match[1] or b"", markup)
        root, too_deep = _parsed(markup)
    if too_deep:
        shallow: Any = _Shallow()  # the stubs ask for callbacks that lxml treats as optional
        root, _ = _parsed(etree.fromstring(markup, etree.HTMLParser(encoding="utf-8", huge_tree=True, target=shallow)))
    _out_of_the_head(root)
    return root


def _out_of_the_head(root: Element) -> None:
    """With no <body> tag, libxml2 leaves HTML5's elements in the head, where a browser would have begun the body."""
    head = root.find("head")
    first = None if head is None else next((one for one in head.iterchildren("*") if one.tag in _OF_THE_BODY), None)
    if first is not None:
        body = root.find("body")
        body = etree.SubElement(root, "body") if body is None else body
        strays = [first, *first.itersiblings()]
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays


def _parsed(markup: bytes) -> tuple[Element, bool]:
    # A parser that is shared lets one thread in at a time.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, collect_ids=False)
    root: Element | None = etree.fromstring(markup, parser)
    too_deep = any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)
    return etree.Element("html") if root is None else root, too_deep


def _ended_early(root: Element) -> bool:
    """Whether content follows </body> or </html>, which a browser puts back into the body."""
    if next(root.itersiblings("*"), None) is not None:
        return True
    body = root.find("body")
    if body is None:
        return False
    return bool((body.tail or "").strip()) or any(after.tag != "script" for after in body.itersiblings("*"))


class _Shallow:
    """A parser target that writes the markup again, closing half of the open elements whenever there are too many."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._open: list[tuple[str, int]] = []  # with the depth that each has in the original
        self._depth = 0

    def start(self, tag: str, attrib: Mapping[str, str]) -> None:
        if len(self._open) >= _DEPTH:
            self._close_down_to(_DEPTH // 2)
        self._depth += 1
        self._open.append((tag, self._depth))
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in attrib.items())
        self._parts.append(f"<{tag}{attributes}>")

    def end(self, tag: str) -> None:
        if self._open and self._open[-1][1] == self._depth:
            self._close_down_to(len(self._open) - 1)
        self._depth -= 1

    def data(self, data: str) -> None:
        self._parts.append(data if self._open and self._open[-1][0] in _RAW_TEXT else escape(data))

    def close(self) -> bytes:
        return "".join(self._parts).encode()

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            self._parts.append(f"</{self._open.pop()[0]}>")
