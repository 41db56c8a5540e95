"""The words beside an element that could be its label."""

import re
from collections.abc import Iterator
from itertools import islice

from teiten.authoring.suggest.outline import element_before
from teiten.extract.table import CELLS
from teiten.extract.text import text_of, tidy
from teiten.page.markup import Element

_LONGEST = 30
_PUNCTUATED = re.compile(r"([^:：|｜/／、。;,【】\d]{1,30})[:：]|【([^【】]{1,30})】")
_LABEL_CLASS = re.compile(r"label|key|term|caption|heading", re.I)
_USUAL = re.compile(
    r"price|sku|brand|maker|manufacturer|model|material|colou?r|size|weight|availability|stock|upc|ean|isbn|mpn"
    r"|item (?:no\.?|number|code)|product code|preis|marke|hersteller|artikelnummer|prix|marque|référence|precio|marca"
    r"|(?:販売)?価格|品番|型番|商品(?:コード|番号|名)|ブランド|メーカー|素材|在庫(?:状況)?",
    re.I,
)


def labels_beside(element: Element) -> list[str]:
    """Unverified. Bare words count only where they look like a label, or an item's name would pass for one."""
    texts = (text for holder in (element, *islice(element.iterancestors(), 2)) for text in _before(holder))
    return _usable(texts)


def labels_within(text: str) -> list[str]:
    """Of "label: value" text."""
    return _usable(match[1] or match[2] for match in _PUNCTUATED.finditer(text))


def _usable(texts: Iterator[str]) -> list[str]:
    labels = (tidy(text).strip(":：【】■●・ ") for text in texts)
    return [label for label in dict.fromkeys(labels) if 0 < len(label) <= _LONGEST and not re.search(r"\d\d", label)]


def _before(element: Element) -> Iterator[str]:
    before, parent = element_before(element), element.getparent()
    if parent is None:
        return
    if element.tag in CELLS:
        cells = (text_of(cell) for cell in element.itersiblings(*CELLS, preceding=True))
        yield from islice((text for text in cells if text not in (":", "：")), 1)
        table = next(element.iterancestors("table"), None)
        if table is not None and (top := next(table.iter("tr"), parent)) is not parent and top.find("td") is None:
            yield from map(text_of, top[parent.index(element) :][:1])
    elif element.tag == "dd":
        yield from map(text_of, islice(element.itersiblings("dt", preceding=True), 1))
    elif loose := tidy((parent.text if before is None else before.tail) or "").lstrip(":："):
        yield from labels_within(loose)[-1:]
    elif before is not None and len(before) < 4:
        text = text_of(before)
        marked = before.tag == "label" or bool(_LABEL_CLASS.search(before.get("class", "")))
        # One of several pairs that are built alike is a row of a table in all but name.
        twins = (other for other in (parent.getprevious(), parent.getnext()) if other is not None)
        marked = marked or (len(parent) == 2 and any(other.tag == parent.tag and len(other) == 2 for other in twins))
        if marked or f"{text}{tidy(before.tail or '')}".endswith((":", "：", "】")) or _USUAL.fullmatch(text):
            yield text
