"""Finds the value beside a label: in a table, a <dl>, a neighbouring element, or running text."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from itertools import islice

from lxml import etree

from teiten.config.maps import folded
from teiten.extract.scope import RuleScope
from teiten.extract.shown.text import brief_text
from teiten.extract.table import CELLS, Tables
from teiten.extract.text import BLOCKS, UNSEEN, text_of, tidy
from teiten.page.markup import Element

# How surely a place is a label. A menu entry "Brand" must not win over the table further down.
_TABULAR, _PUNCTUATED, _BARE = range(3)
_Candidate = tuple[int, Callable[[], Element]]  # only the best is worked out

_NEVER_LABELS = UNSEEN | {"title", "option", "textarea"}
_CONTROLS = ("a", "button", "nav")
_ORNAMENTS = ":*※■□●○◆◇▼▶★☆・•【】[]"
_BREAK = r"[\n|｜/／、。;；\u3000■□●◆◇★・•(（]|[,.]\s|\s[-–]\s|\s(?=[ぁ-鿿])"
_BREAKS = re.compile(_BREAK)
_MARKS = re.compile(r"[【\[［]([^【\[［】\]］]{1,60})[】\]］]\s*[:：]?|[:：]")
_NEXT_LABEL = re.compile(rf"【|(?:{_BREAK})(?:(?!{_BREAK})[^:：]){{1,30}}(?:(?<!\d)[:：]|[:：](?!\d))(?!//)")
_LABELLED = re.compile(r"[^\d:：]{1,30}(?:: |：)")
_LONGEST = 200


def _key(text: str) -> str:
    return folded(text).strip(_ORNAMENTS)


class Label:
    def __init__(self, label: str) -> None:
        self._key = _key(label) or folded(label)

    def __call__(self, scope: RuleScope) -> list[Element]:
        within, tables = scope.element, scope.page.memo(Tables)
        if within.tag == "tr" and (cell := tables.cell_under_heading(within, self._is_label)) is not None:
            return [cell]
        best: _Candidate | None = None
        for candidate in self._candidates(within, tables):
            if best is None or candidate[0] < best[0]:
                best = candidate
            if best[0] == _TABULAR:
                break
        return [best[1]()] if best else []

    def _is_label(self, element: Element) -> bool:
        return _key(text_of(element)) == self._key

    def _candidates(self, scope: Element, tables: Tables) -> Iterator[_Candidate]:
        for node in scope.iter():
            text, tail = node.text, node.tail
            if text and not text.isspace() and isinstance(node.tag, str) and node.tag not in _NEVER_LABELS:
                yield from self._in_text(text, node, None, scope, tables)
            if tail and not tail.isspace() and node is not scope and (parent := node.getparent()) is not None:
                yield from self._in_text(tail, parent, node, scope, tables)

    def _in_text(
        self, text: str, parent: Element, after: Element | None, scope: Element, tables: Tables
    ) -> Iterator[_Candidate]:
        whole = folded(text)
        key = whole.strip(_ORNAMENTS)
        if key and self._key.startswith(key) and (label := self._whole_label(parent, scope)) is not None:
            yield from _beside(label, scope, tables)
        elif self._key in whole and (start := self._value_start(text)) is not None:
            following = parent.iterchildren() if after is None else after.itersiblings()
            yield _PUNCTUATED, partial(_rest_of_line, text[start:], following, None)

    def _whole_label(self, element: Element, scope: Element) -> Element | None:
        """The outermost element around this one that holds the label and nothing else."""
        label = None
        for outer in (element, *element.iterancestors()):
            if (
                outer is scope
                or brief_text(outer, _LONGEST) is None
                or not self._key.startswith(key := _key(text_of(outer)))
            ):
                break
            if key == self._key:
                label = outer
            if outer.tag in (*CELLS, "dt"):
                break
        return label

    def _value_start(self, text: str) -> int | None:
        for mark in _MARKS.finditer(text):
            if mark[1]:
                names = [mark[1]]
            else:
                before = text[max(mark.start() - _LONGEST, 0) : mark.start()]
                names = [before, *(before[gap.end() :] for gap in _BREAKS.finditer(before))]
            if any(_key(name) == self._key for name in names):
                return mark.end()
        return None


def _beside(label: Element, scope: Element, tables: Tables) -> Iterator[_Candidate]:
    if label.tag in CELLS or label.tag == "dt":
        value = tables.cell_beside(label) if label.tag in CELLS else next(label.itersiblings("dd"), None)
        if value is not None and scope in value.iterancestors():
            yield _TABULAR, lambda: value
        return
    tail = (label.tail or "").lstrip()
    punctuated = tail.startswith((":", "：")) or text_of(label).endswith((":", "：", "】"))
    in_menu = next(label.iter(*_CONTROLS), None) is not None or next(label.iterancestors(*_CONTROLS), None) is not None
    if punctuated or not in_menu:
        yield (
            _PUNCTUATED if punctuated else _BARE,
            partial(_rest_of_line, tail.lstrip(":："), label.itersiblings(), label),
        )


def _rest_of_line(text: str, following: Iterator[Element], label: Element | None) -> Element:
    """What follows a label up to the next line or label. It is an element, so that links and strike-outs survive."""
    line = etree.Element("span")
    text, ended = _up_to_next_label(text)
    line.text = text
    started = bool(text.strip())
    for node in () if ended else islice(following, _LONGEST):
        own = text_of(node) if isinstance(node.tag, str) and node.tag not in UNSEEN else ""
        twin = label is not None and (node.tag, node.get("class")) == (label.tag, label.get("class"))
        if own[:-1] and own.endswith((":", "：")):
            break
        if (started and (twin or node.tag in BLOCKS)) or (twin and node.get("class")):
            break
        if node.tag in BLOCKS and node.tag != "br":
            return line if twin and _LABELLED.match(own) else node  # this label has no value, and the next line has
        tail, ended = _up_to_next_label(("\n" if node.tag == "br" else "") + (node.tail or ""))
        copy = etree.Element("span") if own in (":", "：") and not started else deepcopy(node)
        copy.tail = tail
        line.append(copy)
        started = started or bool(tail.strip() or text_of(copy)) or next(copy.iter("img"), None) is not None
        if ended:
            break
    return line


def _up_to_next_label(text: str) -> tuple[str, bool]:
    end = _NEXT_LABEL.search(text)
    part = text[: end.start()].rstrip().rstrip("/／|｜、,;") if end else text
    return " " * part[:1].isspace() + tidy(part) + " " * part[-1:].isspace(), end is not None
