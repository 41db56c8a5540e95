"""XML and JSON Lines feeds. Each row is parsed by itself, so that a broken one costs no other."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from html import escape
from itertools import chain
from typing import Any

from lxml import etree

from teiten.errors import UnreadableError
from teiten.page.feed.row import MAX_ROW, Cells, FeedRow, Number, Score
from teiten.page.markup import Element
from teiten.page.xml import Prologue, name_of, parse_element

_DEEPEST = 6
_NEWS_ROWS = ("item", "entry")
_MARKUP = frozenset({"p", "br", "b", "i", "em", "strong", "ul", "ol", "div", "span", "a", "table", "h2", "h3"})


def xml_rows(head: str, blocks: Iterator[str], score: Score) -> Iterator[FeedRow]:
    prologue = Prologue(head)
    head = head[len(prologue.text) :]
    name, nests = _row_element(head, prologue.root, score)
    for number, text in enumerate(_elements(chain([head], blocks), name, nests, prologue.root), 1):
        element, fault = parse_element(text, prologue.entities)
        cells = {} if element is None else _cells_of(element)
        yield FeedRow(number, cells, fault and f"its XML is not well formed: {fault.rpartition(' (line')[0] or fault}")


def _row_element(head: str, root_name: str, score: Score) -> tuple[str, bool]:
    """The name of the element that holds the most telling columns, and whether some stand inside others."""
    root, scores = parse_element(head)[0], Counter[str]()
    elements = [] if root is None else list(root.iterdescendants("*"))
    for element in elements:
        found = score([*map(name_of, element.iterchildren("*")), *map(str, element.attrib)])
        scores[name_of(element)] = max(scores[name_of(element)], found)
    news = next((name for name in _NEWS_ROWS if name in scores and root_name in ("rss", "rdf:RDF", "feed")), None)
    name = news or ("item" if root_name == "rss" else "") or max(scores, key=scores.__getitem__, default="item")
    # In a row that is not well formed, the rows after it seem to stand inside it.
    own = [one for one in elements if name_of(one) == name]
    inside = sum(any(name_of(outer) == name for outer in one.iterancestors()) for one in own)
    return name, bool(inside) and len(re.findall(rf"</{re.escape(name)}\s*>\s*</(?!{root_name})", head)) > 1


def _elements(blocks: Iterator[str], name: str, nests: bool, root: str) -> Iterator[str]:
    tags = re.compile(
        rf"""<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(/?){re.escape(name)}(?:\s(?:[^<>"']|"[^"]*"|'[^']*')*?)?(/?)>""",
        re.S,
    )
    text = ""
    for block in blocks:
        text, depth, start, done = text + block, 0, 0, 0
        for tag in (tag for tag in tags.finditer(text) if tag[1] is not None):
            if not tag[1]:
                if depth and not nests:  # the row before lacks its closing tag
                    yield text[start : (done := tag.start())]
                    depth = 0
                start = start if depth else tag.start()
                depth += 1
            if (tag[1] or tag[2]) and depth and not (depth := depth - 1):
                yield text[start : (done := tag.end())]
        text = text[done:]
        if len(text) > 8 * MAX_ROW:
            raise UnreadableError(f"no <{name}> ends within the limit of {8 * MAX_ROW:,} characters")
    if not re.search(rf"</{re.escape(root)}\s*>", text) and not re.match(rf"<{re.escape(root)}\b[^<>]*/>", text):
        raise UnreadableError("the XML is cut short")
    if unclosed := next((tag for tag in tags.finditer(text) if tag[1] == ""), None):
        yield text[unclosed.start() :]


def _cells_of(row: Element) -> Cells:
    """A nested element is named by its path, as in shipping.price, and an attribute as in link@href."""
    cells: Cells = defaultdict(list)

    def add(element: Element, path: str, depth: int) -> None:
        attributes = element.attrib
        if name_of(element).endswith("link") and attributes.get("rel", "alternate") != "alternate":
            path += f"[{attributes['rel']}]"
        for name, value in attributes.items():
            cells[f"{path}@{str(name).rpartition('}')[2]}".removeprefix("@")].append(str(value))
        if not path or (len(element) and depth < _DEEPEST and not _is_html(element)):
            for child in element.iterchildren("*"):
                add(child, f"{path}.{name_of(child)}".removeprefix("."), depth + 1)
        elif len(element):
            cells[path].append(
                escape(element.text or "") + "".join(etree.tostring(one, encoding=str) for one in element)
            )
        elif element.text or not attributes:
            cells[path].append(element.text or "")
            if "name" in attributes:  # as in <param name="Colour">
                cells[f"{path}.{attributes['name']}"].append(element.text or "")

    add(row, "", 0)
    return dict(cells)


def _is_html(element: Element) -> bool:
    return any(name_of(child) in _MARKUP for child in element.iterchildren("*"))


def json_rows(lines: Iterator[str]) -> Iterator[FeedRow]:
    whole = "it is one JSON document, and a feed has one on each line; read it with start and rows"
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, parse_float=Number, parse_int=Number, strict=False)
        except (ValueError, RecursionError) as error:
            if line.strip() in ("{", "[", "[{") and whole:
                raise UnreadableError(whole) from None
            if not line.endswith(("\n", "\r")):
                raise UnreadableError(f"the file is cut short in row {number:,}") from None
            yield FeedRow(number, {}, f"it is not JSON ({getattr(error, 'msg', 'nested too deeply')})")
            continue
        if isinstance(record, list) and whole:
            raise UnreadableError(whole)
        cells: Cells = defaultdict(list)
        _flatten(record, "", cells, 0)
        whole = ""
        yield FeedRow(number, dict(cells), "" if isinstance(record, dict) else "it is not a JSON object")


def _flatten(value: Any, path: str, into: Cells, depth: int) -> None:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else (("", one) for one in value):
            if depth < _DEEPEST:
                _flatten(inner, f"{path}.{name}".strip("."), into, depth + 1)
    else:
        into[path].append(value if isinstance(value, str) else "" if value is None else str(value).lower())
