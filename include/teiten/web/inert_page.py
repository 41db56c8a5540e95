"""Writes a crawled page again so that it runs nothing, loads nothing and leads nowhere.

Only listed tags and attributes are written, and all text is escaped. With no SVG, MathML, comments or raw text other
than style sheets, which hold no "<", a browser cannot parse the result into anything that was not written.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from fastapi.responses import HTMLResponse

from teiten.errors import UnreadableError
from teiten.page.data import whole_json
from teiten.page.document import Page
from teiten.page.feed.packing import GZIP, ZIP
from teiten.page.feed.rows import beginning_of
from teiten.page.feed.workbooks import XLS
from teiten.page.markup import Element
from teiten.page.styles import imported_by, linked_sheets
from teiten.web.context import templates

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:;"
    " form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
MOST_TEXT = 2_000_000

_KEPT = re.compile(
    "a|abbr|address|article|aside|b|bdi|bdo|big|blockquote|body|br|button|caption|center|cite|code|col|colgroup|data|dd"
    "|del|details|dfn|dialog|div|dl|dt|em|fieldset|figcaption|figure|font|footer|h[1-6]|head|header|hgroup|hr|html|i"
    "|ins|kbd|label|legend|li|main|mark|menu|nav|ol|optgroup|option|p|picture|pre|q|rp|rt|ruby|s|samp|section|select"
    "|small|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|time|tr|tt|u|ul|var|wbr"
    "|[a-z][a-z0-9]*(-[a-z0-9]+)+"
)
_ATTRIBUTES = re.compile(
    "align|alt|bgcolor|border|cellpadding|cellspacing|class|color|colspan|dir|height|hidden|id|lang|open|role|rowspan"
    "|selected|size|span|start|title|valign|width|aria-[a-z]+|data-(?!teiten|stands-for|label)[a-z][a-z0-9-]*"
)
_DROPPED = frozenset({"script", "template", "meta", "link", "base", "source", "track", "param", "area"})
_STOOD_IN_FOR = frozenset({"img", "svg", "iframe", "frame", "object", "embed", "video", "audio", "canvas", "input"})
_RENAMED = {"form": "div", "textarea": "pre", "xmp": "pre", "plaintext": "pre"}
_VOID = frozenset({"br", "col", "hr", "img", "wbr"})
_BITMAP = re.compile(r"data:image/(png|jpeg|gif|webp|avif);base64,[\w+/=]{200,}", re.A)  # a shorter one is a spacer
_CSS_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})[ \t\n]?|(.)|\Z)|<", re.S)
_CSS_LOADING = re.compile(r"url(?=\((?!\s*[\"']?data:image/))|(?:image-set|image|src)(?=\()|(?<=@)import", re.I)


@dataclass(frozen=True, slots=True)
class Piece:
    """A part of a page's source, for showing it in colour."""

    kind: Literal["open", "close", "text", "css"]
    text: str
    attributes: dict[str, str] = field(default_factory=dict)


def inert_page(page: Page, sheets: Mapping[str, Page] | None, marked: Mapping[str, str]) -> HTMLResponse:
    """Each element that is shown has `data-teiten`, its index in `page.tree.iter("*")`, by which it may be `marked`.

    The archived `sheets` stand in for the page's links to them. With None, the page loses its own style too.
    """
    if _is_markup(page):
        html = templates.get_template("frozen.html").render(pieces=_pieces(page, sheets, marked))
    else:
        html = templates.get_template("frozen_text.html").render(text=source_of(page))
    return HTMLResponse(html.encode(errors="replace"), headers={"Content-Security-Policy": POLICY})


def source_of(page: Page) -> str:
    if page.content.startswith((GZIP, ZIP, XLS)):
        try:
            return beginning_of(page, MOST_TEXT)
        except UnreadableError as error:
            return f"It cannot be shown: {error}."
    text = page.text
    if len(text) <= MOST_TEXT and whole_json(text):
        with suppress(ValueError, RecursionError):  # JSONP and the like are shown as they came
            text = json.dumps(json.loads(text), indent=2, ensure_ascii=False).encode(errors="replace").decode()
    return text if len(text) <= MOST_TEXT else f"{text[:MOST_TEXT]}\n… and {len(text) - MOST_TEXT:,} more characters"


def _is_markup(page: Page) -> bool:
    kind = page.content_type.partition(";")[0].lower()
    if page.content.startswith((GZIP, ZIP, XLS)) or page.is_xml:
        return False
    return not whole_json(page.text) and ("html" in kind or (not kind and page.text.lstrip().startswith("<")))


def _pieces(page: Page, sheets: Mapping[str, Page] | None, marked: Mapping[str, str]) -> Iterator[Piece]:
    root, linked, unwritten = page.tree, linked_sheets(page), dict(sheets or {})
    numbers = {element: str(number) for number, element in enumerate(root.iter("*"))}
    waiting: list[Element | Piece] = [root]  # pages nest deeper than Python recurses
    while waiting:
        node = waiting.pop()
        if isinstance(node, Piece):
            yield node
            continue
        if node.tail:
            waiting.append(Piece("text", node.tail))
        for css in _sheets_from(linked.get(node, ""), unwritten):
            media = {"media": "all" if node.get("onload") else node.get("media", "all")}
            yield from (Piece("open", "style", media), Piece("css", _inert_css(css)), Piece("close", "style"))
        hidden = (node.tag == "input" and node.get("type") == "hidden") or (node.tag == "style" and sheets is None)
        if node not in numbers or node.tag in _DROPPED or hidden:
            continue
        tag, attributes, content = _disarmed(node)
        if sheets is None:
            attributes = {name: value for name, value in attributes.items() if name not in ("style", "hidden")}
        mark = {"data-teiten-mark": marked[numbers[node]]} if numbers[node] in marked else {}
        yield Piece("open", tag, attributes | mark | {"data-teiten": numbers[node]})
        if tag not in _VOID:
            waiting.append(Piece("close", tag))
        waiting += reversed(content)


def _sheets_from(url: str, unwritten: dict[str, Page]) -> Iterator[str]:
    """What a sheet imports comes before it. Each is written once."""
    if (sheet := unwritten.pop(url, None)) and "css" in sheet.content_type:
        for imported in imported_by(sheet):
            yield from _sheets_from(imported, unwritten)
        yield sheet.text[:MOST_TEXT]


def _disarmed(element: Element) -> tuple[str, dict[str, str], list[Element | Piece]]:
    tag = str(element.tag)
    attributes = {str(name): str(value) for name, value in element.items() if _ATTRIBUTES.fullmatch(str(name))}
    if style := element.get("style"):
        attributes["style"] = _inert_css(style)
    if tag == "title":  # a browser shows it on its tab, and a rule may read it
        return "div", {"data-teiten-title": ""}, [Piece("text", element.text or "")]
    if tag == "style":
        return tag, {"media": element.get("media", "all")}, [Piece("css", _inert_css(element.text or ""))]
    if tag == "img" and _BITMAP.fullmatch(source := element.get("src", "")):
        return tag, attributes | {"src": source}, []
    content: list[Element | Piece] = [Piece("text", element.text or ""), *element]
    if tag in _STOOD_IN_FOR:
        label = element.get("alt") or element.get("value") or element.get("placeholder") or ""
        attributes |= {"data-stands-for": tag, "data-label": label}
        # libxml2 does not know that <embed> is empty, and puts what follows inside it.
        return "span", attributes, content if tag == "embed" else []
    return tag if _KEPT.fullmatch(tag) else _RENAMED.get(tag, "span"), attributes, content


def _inert_css(css: str) -> str:
    """Escapes are spelled out first, since `\\75rl(` also loads."""

    def plain(match: re.Match[str]) -> str:
        code = int(match[1], 16) if match[1] else ord(match[2] or match[0])
        return chr(code) if code < 128 and (chr(code).isalpha() or chr(code) == "-") else f"\\{code:06x} "

    return _CSS_LOADING.sub("disarmed", _CSS_ESCAPE.sub(plain, css))
