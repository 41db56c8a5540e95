"""A part of a page as one run of text, with the element behind each piece of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from lxml import etree

from teiten.extract.shown import names
from teiten.extract.text import BLOCKS, UNSEEN, tidy
from teiten.extract.types.currency import SIGN
from teiten.extract.types.number import plain
from teiten.page.markup import Element

MOST_TEXT = 300_000
_CENTS = re.compile(r"(?:([.,]) ?|€ ?)?(\d\d)(?: ?(\D{1,3}))?")
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])(\d+|\d{1,3}(?:[.,]\d{3})+)\s*\Z")
_SIZE = re.compile(r"\b[A-Z]\Z")
_THOUSANDS = re.compile(r"\D{0,3}\d\d? \d{3}(?:[.,]\d\d| ?,-)?(?: ?[^\d%]{1,3})?")


class ShownText:
    """Blocks are lines of `text`. What is said again for screen readers stands once.

    Unless it is `as_written`, full-width forms are folded, and elements' words are kept apart.
    """

    def __init__(self, roots: Iterable[Element], left_out: Callable[[Element], bool], as_written: bool = False) -> None:
        self._left_out, self._as_written = left_out, as_written
        self._parts: list[str] = []
        self._length, self._gap, self._broken = 0, "", False
        self._starts: list[int] = []
        self._owners: list[Element] = []
        self.spans: dict[Element, tuple[int, int]] = {}
        self.around_heading: set[Element] = set()
        for root in roots:
            self._walk(root)
        self.text = "".join(self._parts)
        self.lower = self.text.replace("İ", "i").lower()  # the one letter whose lower case is longer

    def _walk(self, root: Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
        for event, node in walk:
            if event == "start":
                self._broken = True
                skipped = node.tag in UNSEEN or self._left_out(node) or (node.attrib and _is_repeat(node))
                if self._length > MOST_TEXT or (skipped and node is not root):
                    walk.skip_subtree()
                    continue
                if node.tag in BLOCKS:
                    self._gap = "\n"
                self.spans[node] = (self._length, 0)
                if node.text:
                    self._add(node.text, node)
                continue
            if node in self.spans:
                self.spans[node] = (self.spans[node][0], self._length)
                if node.tag in BLOCKS:
                    self._gap = "\n"
            if node.tail and node is not root and (parent := node.getparent()) is not None:
                self._add(node.tail, parent)

    def _add(self, raw: str, owner: Element) -> None:
        if raw[0].isspace():
            self._gap = self._gap or " "
        if raw.isspace() or not (text := tidy(raw[:MOST_TEXT] if self._as_written else plain(raw[:MOST_TEXT]))):
            return
        if self._parts and (self._gap or self._broken or owner is not self._owners[-1]):  # or else a comment split it
            text = self._joined(text, owner)
        self._starts.append(self._length)
        self._owners.append(owner)
        self._parts.append(text)
        self._length += len(text)
        self._gap, self._broken = " " if raw[-1].isspace() else "", False

    def _joined(self, text: str, owner: Element) -> str:
        """Shops set a price's sign, whole part and cents in separate elements. Other figures must stay apart."""
        last = self._parts[-1].strip()
        if (
            len(text) < 11
            and (last[-1].isdecimal() or last[-1] in ".,")
            and (rest := self._rest_of_figure(text, owner))
        ):
            return rest
        if text[0].isdecimal() and last[-1].isdecimal() and self._gap != "\n":
            return "  " + text
        if text[0] == "€" and text[1:].strip()[:1].isdecimal() and last[-1].isdecimal():
            return (self._gap or " ") + text
        if self._as_written:
            return self._gap + text
        if text[0] == "$" and _SIZE.search(last[-2:]):  # the size S and $20 are no S$20
            return (self._gap or " ") + text
        if last[-1].isdecimal() and len(text) < 9 and SIGN.fullmatch(text) and text not in "$£¥":
            return " " + text
        after_a_sign = len(last) < 6 and SIGN.fullmatch(last) and not "".join(self._parts[-2:-1])[-1:].isdecimal()
        if text[0].isdecimal() and after_a_sign:
            return text
        return (self._gap or " " * (last[-1].isalnum() and text[0].isalnum() and text[0].isascii())) + text

    def _rest_of_figure(self, text: str, owner: Element) -> str:
        """The text as it goes on with the figure before it, if it does."""
        last, before = self._parts[-1].strip(), "".join(self._parts[-3:])
        if (cents := _CENTS.fullmatch(text)) and (
            not cents[3] or SIGN.fullmatch(cents[3].rstrip("*")) or cents[3] == "*"
        ):
            sign = " €" if "€" in text else f" {cents[3]}" if cents[3] else ""
            if re.search(r"\d[.,]\Z", before) and not cents[1]:
                return cents[2] + sign
            whole = _WHOLE_AMOUNT.search(before[-40:])
            # 19€99 is one amount, and €19 €24 are two.
            signed_twice = whole and text[0] == "€" and "€" in before[: -len(whole[0])][-2:]
            if whole and not signed_twice and (cents[1] or self._holds_cents(owner)):
                return (cents[1] or ("," if "." in whole[1] else ".")) + cents[2] + sign
        if not last[-1].isdecimal() or self._gap == "\n" or _is_raised(owner) or names.is_struck(self._owners[-1]):
            return ""
        if text in ".," or (len(text) == len(last) == 1 and not self._gap):
            return text
        return f" {text}" if _THOUSANDS.fullmatch(f"{last} {text}") and owner.tag == self._owners[-1].tag else ""

    def _holds_cents(self, element: Element) -> bool:
        own, previous, parent = names.names_of(element), self._owners[-1], element.getparent()
        if element.tag == "a" or re.search(r"note|count|rating|review|badge|percent|qty|point", own):
            return False
        if _is_raised(element) or re.search(r"\bcents?\b|fraction|decimal|penn", own):
            return True
        together = parent is not None and parent in (previous, previous.getparent()) and not names.is_struck(previous)
        around = " ".join(map(names.names_of, islice(element.iterancestors(), 2)))
        return together and bool(names.PRICE.search(around)) and not names.CURRENT.search(own)

    def element_at(self, position: int) -> Element:
        return self._owners[bisect_right(self._starts, position) - 1]

    def text_in(self, element: Element) -> str:
        start, end = self.spans.get(element, (0, 0))
        return self.text[start:end].strip()

    def size_of(self, element: Element) -> int:
        start, end = self.spans.get(element, (0, 0))
        return end - start

    def line_at(self, position: int) -> tuple[int, int]:
        end = self.text.find("\n", position)
        return self.text.rfind("\n", 0, position) + 1, len(self.text) if end < 0 else end

    def close_around(self, element: Element, most: int) -> Iterator[Element]:
        """The element, and those around it that hold little else."""
        yield element
        for outer in islice(element.iterancestors(), 5):
            if outer not in self.spans or self.size_of(outer) > most or outer in self.around_heading:
                return
            yield outer


def without_struck(element: Element) -> str:
    """As it is written, for a regex or a reader of plain text."""
    return tidy(ShownText([element], lambda one: names.hides_itself(one) or names.is_struck(one), as_written=True).text)


def brief_text(element: Element, most: int) -> str | None:
    """None if there is more than that, which is found out without reading it all."""
    parts, size = [], 0
    for count, node in enumerate(element.iter()):
        own = node.text if isinstance(node.tag, str) and node.tag not in UNSEEN else None
        for raw in (own, None if node is element else node.tail):
            if raw and not raw.isspace():
                parts.append(" ".join(raw[: 20 * most].split()))
                size += len(parts[-1])
        if size > most or count > most:
            return None
    return " ".join(parts)


def _is_raised(element: Element) -> bool:
    parent = element.getparent()
    wrapped = parent is not None and parent.tag in ("sup", "small") and not (parent.text or "").strip()
    return element.tag in ("sup", "small") or (wrapped and element.getprevious() is None)


def _is_repeat(element: Element) -> bool:
    """Of a figure that is both shown and spoken, the spoken one counts only if it is the same figure, in one piece."""
    if names.names_spoken(element.get("class", "")):
        parent, own = element.getparent(), _digits(element)
        if not own or parent is None or _spoken_twin(element.getnext(), element.getprevious(), of=element):
            return False
        shown = (one for one in islice(parent.iterchildren("*"), 12) if not names.names_spoken(one.get("class", "")))
        return bool(re.search(r"\d", f"{parent.text} {element.tail}")) or any(map(_digits, shown))
    if element.get("aria-hidden") != "true":
        return False
    beside = (one for one in (element.getprevious(), element.getnext()) if one is not None)
    return any(names.names_spoken(one.get("class") or "") and _spoken_twin(element, of=one) for one in beside)


def _spoken_twin(*shown: Element | None, of: Element) -> bool:
    said = brief_text(of, 20) or ""
    hidden = (one for one in shown if one is not None and one.get("aria-hidden") == "true" and not names.is_struck(one))
    return sum(map(str.isalpha, said)) < 4 and any(_digits(one) == re.sub(r"\D", "", said) != "" for one in hidden)


def _digits(element: Element) -> str:
    return re.sub(r"\D", "", brief_text(element, 200) or "")
