"""An element's text as a reader sees it."""

import re
from html import escape, unescape

from lxml import etree

from teiten.page.markup import Element

BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt fieldset figcaption "  # noqa: SIM905
    "figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section select summary table "
    "tbody td tfoot th thead title tr ul".split()
)
UNSEEN = frozenset({"script", "style", "template", "iframe"})
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,30});")
_KEEPS_LINES = re.compile(r"white-space:\s*pre")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")


def tidy(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def unescaped(text: str) -> str:
    """Without HTML's entities. They need their semicolon, or "?a=1&copy=2" would lose its parameter."""
    for _ in range(2):  # a template often escapes what was escaped already
        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    return text


def shortened(text: str) -> str:
    return text if len(text) <= 80 else text[:79] + "…"


def tidy_lines(text: str) -> str:
    """With its line breaks, and at most one empty line in a row."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(tidy, text.splitlines()))).strip()


def lines_of(element: Element) -> str:
    """As a browser breaks them: at blocks and at <br>, and inside <pre> where the markup does."""
    if element.tag in ("meta", "input"):
        return tidy_lines(element.get("content") or element.get("value", ""))
    parts: list[str] = []
    walk, verbatim = etree.iterwalk(element, events=("start", "end", "comment", "pi")), 0
    for event, node in walk:
        if node.tag in ("pre", "textarea") or _KEEPS_LINES.search(node.get("style") or ""):
            verbatim += 1 if event == "start" else -1
        if node.tag in BLOCKS:
            parts.append(" " if node.tag in ("td", "th") else "\n" * (event == "end") if node.tag == "br" else "\0")
        text = node.text if event == "start" else node.tail if node is not element else None
        if event == "start" and node is not element and node.tag in UNSEEN:
            walk.skip_subtree()
        elif text:
            parts.append(text if verbatim else re.sub(r"\s", " ", text))
    return tidy_lines(re.sub(r"\s*\0[\s\0]*", "\n", "".join(parts)))


def markup_in(element: Element) -> str:
    inside = (etree.tostring(one, encoding=str, method="html") for one in element)
    return escape(element.text or element.get("content", ""), quote=False) + "".join(inside)


def text_of(element: Element) -> str:
    if element.tag == "meta":
        return tidy(element.get("content", element.text or ""))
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
        elif node.text:
            parts.append(node.text)
    return tidy("".join(parts))
