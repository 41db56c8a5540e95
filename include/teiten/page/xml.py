"""Replies that are XML. No DTD is read, and no entity that one declares is expanded."""

import re
from collections.abc import Collection
from html.entities import html5

from lxml import etree
from lxml.html.defs import tags as html_tags

from teiten.errors import UnreadableError
from teiten.page.markup import Element

_PROLOGUE = re.compile(
    r"""(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\["']++|"[^"]*+"|'[^']*+'|\[.*?\](?=\s*+>))*+>)*+"""
    r"(?=<([^\W\d][\w.:-]*+)([^<>]*+))",
    re.S | re.I,
)
_DECLARED = re.compile(r"<!ENTITY\s+([\w.:-]+)")
_AMPERSAND = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(?:([\w.:-]{1,60});|#(\d{1,7}|x[\da-fA-F]{1,6});)?", re.S
)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FEED_ROOTS = ("rss", "feed", "rdf:RDF", "urlset", "sitemapindex")


class Prologue:
    """What a text begins with, up to its root's tag."""

    def __init__(self, text: str) -> None:
        found = _PROLOGUE.match(text)
        self.text, self.root, self._attributes = (found[0], found[1], found[2]) if found else ("", "", "")
        self.entities = frozenset(_DECLARED.findall(self.text))

    def is_xml(self, content_type: str) -> bool:
        """XHTML, and a piece of HTML that a server calls XML, are HTML."""
        root, kind = self.root.lower(), content_type.partition(";")[0].strip().lower()
        if not root or (root in html_tags and root not in ("source", "menu", "data")) or root in ("main", "template"):
            return False
        said = self.text.lstrip().startswith("<?xml") or (kind.endswith("xml") and "xhtml" not in kind)
        return "doctype html" not in self.text.lower() and (
            said or self.root in _FEED_ROOTS or ("xmlns" in self._attributes and root != "svg")
        )


def parse_xml(text: str) -> Element:
    """With no default namespace. Raises UnreadableError unless it is whole: a cut one could end in half a price."""
    prologue = Prologue(text)
    closing = text.rfind(f"</{prologue.root}")
    end = text.find(">", closing) + 1 if closing >= 0 else 0
    # Line numbers stay, for the message.
    body = "\n" * prologue.text.count("\n") + text[len(prologue.text) : end or None]
    root, fault = parse_element(body, prologue.entities)
    if root is None or fault:
        raise UnreadableError(f"the XML is not well formed: {fault}" if end else "the XML is cut short")
    for element in root.iter("*"):
        if element.prefix is None and str(element.tag)[0] == "{":
            element.tag = str(element.tag).partition("}")[2]
    return root


def parse_element(text: str, declared: Collection[str] = ()) -> tuple[Element | None, str]:
    """As much as can be read, and the first fault. A bare &, HTML's entities and unknown prefixes are none."""
    used = list[str]()

    def mended(found: re.Match[str]) -> str:
        name, code = found.groups()
        if found[0].startswith("<"):
            return found[0]
        if code:
            number = int(code[1:], 16) if code[0] == "x" else int(code)
            return found[0] if number <= 0x10FFFF and not _CONTROLS.match(chr(number)) else " "
        if name and (characters := html5.get(f"{name};")):
            return "".join(f"&#{ord(one)};" for one in characters)
        used.extend([name] * (name in declared))
        return f"&amp;{found[0][1:]}"

    text = _CONTROLS.sub(" ", _AMPERSAND.sub(mended, text) if "&" in text else text)
    parser = etree.XMLParser(recover=True, resolve_entities=False, huge_tree=True, remove_comments=True)
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        return None, error.msg
    if used:
        return root, f"it uses the entity &{used[0]}; of its DTD, which is not expanded"
    fatal = next(iter(parser.error_log.filter_from_fatals()), None)
    return root, f"{fatal.message.strip()} (line {fatal.line})" if fatal else ""


def name_of(element: Element) -> str:
    """As it is written, with its prefix."""
    local = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{local}" if element.prefix else local
