"""A page as a visitor sees it: one run of text, with the element behind each part, and where the product's name is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from lxml import etree

from teiten.extract.auto import words
from teiten.extract.structured import schema_values
from teiten.extract.structured.subject import addresses_of, likeness, place_of, words_of
from teiten.extract.surroundings import names_of, names_others, spaced
from teiten.extract.text import BLOCKS, UNSEEN, is_struck, text_of, tidy, with_decimal_mark
from teiten.extract.types.currency import SIGN
from teiten.extract.types.number import plain
from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_TEXT = 300_000
_LONGEST_CARD = 700
_SKIPPED = UNSEEN | {"head", "svg", "select", "noscript", "textarea", "dialog"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_HIDING_CLASS = re.compile(r"(?:^|\s)(?:(?:\w{1,4}-{1,2})?(?:hidden|hide)|d-none|invisible)(?:\s|$)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):)(?:block|flex|inline|grid|table)")
_OVERLAY = re.compile(
    r"\b(?:modal|popup|popover|tooltip|cookies?|consent|gdpr|drawer|newsletter|filters?|facets?)\b"
    r"|cookiebot|onetrust"
)
_SLIDE = re.compile(r"carousel|\bslide\b|\bowl item|\bproduct (?:card|tile|teaser|thumb)\b")
_CENTS = re.compile(r"(?:([.,]) ?|€ ?)?(\d\d)(?: ?(\D{1,3}))?")
_MONEY = re.compile(r"\d[.,]\d\d\b|\d ?(?:[€円元₽원]|zł|kr|Kč|,-)|[$£€¥₹\\] ?\d")


@lru_cache(maxsize=8192)
def _names_hide(classes: str, id_: str) -> bool:
    hidden = _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes)
    return bool(hidden and not re.search(r"\b(?:sr|visually)-hid", classes)) or names_others(classes, id_)


@lru_cache(maxsize=8192)
def _names_overlay(classes: str, id_: str) -> bool:
    return bool(_OVERLAY.search(spaced(f"{classes} {id_}")))


def _is_left_out(element: Element) -> bool:
    """Pages hide their whole body until scripts have run, so what holds the heading stays."""
    tag, attributes = element.tag, dict(element.items())
    if tag in _SKIPPED:
        return True
    names = attributes.get("class", "")[:300], attributes.get("id", "")[:100]
    suspect = (
        tag in ("nav", "footer")
        or "hidden" in attributes
        or _names_hide(*names)
        or ("style" in attributes and _HIDING_STYLE.search(attributes["style"]))
        or (tag in ("div", "aside", "section") and (attributes.get("role") == "dialog" or _names_overlay(*names)))
    )
    return bool(suspect) and tag not in ("html", "body") and next(element.iter("h1", "main"), None) is None


class VisiblePage:
    """A page as one run of text. Blocks are lines of `text`. Hidden parts, menus and recommendations are left out."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self._starts: list[int] = []
        self._owners: list[Element] = []
        self._cards: dict[Element, bool] = {}
        self.spans: dict[Element, tuple[int, int]] = {}
        self._walk(page.tree)
        self.text = "".join(self._parts)
        self.lower = self.text.replace("İ", "i").lower()  # the one letter whose lower case is longer
        self.heading = self._heading()
        self.anchor = self.spans[self.heading][1] if self.heading is not None else 0
        self._around_heading = set() if self.heading is None else {self.heading, *self.heading.iterancestors()}
        controls = (one for one in page.tree.iter("button", "input", "a") if one in self.spans)
        buttons = (one for one in controls if self._buys(one) and not self.in_card(one))
        self.buttons = sorted(buttons, key=lambda one: abs(self.spans[one][0] - self.anchor))

    def _walk(self, tree: Element) -> None:
        walk = etree.iterwalk(tree, events=("start", "end", "comment", "pi"))
        for event, node in walk:
            if event == "start":
                if self._length > _MOST_TEXT or _is_left_out(node):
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
            if node.tail and (parent := node.getparent()) is not None:
                self._add(node.tail, parent)

    def _add(self, raw: str, owner: Element) -> None:
        if raw[0].isspace():
            self._gap = self._gap or " "
        if raw.isspace() or not (text := tidy(plain(raw[:_MOST_TEXT]))):
            return
        text = self._joined(text, owner) if self._parts else text
        self._starts.append(self._length)
        self._owners.append(owner)
        self._parts.append(text)
        self._length += len(text)
        self._gap = " " if raw[-1].isspace() else ""

    def _joined(self, text: str, owner: Element) -> str:
        """Shops set a price's sign, whole part and cents in separate elements. Other figures must stay apart."""
        last = self._parts[-1]
        if len(text) < 9 and (last[-1].isdecimal() or last[-1] in ".,"):
            before = "".join(self._parts[-3:])
            if (cents := _CENTS.fullmatch(text)) and (not cents[3] or SIGN.fullmatch(cents[3].rstrip("*"))):
                small = self._holds_cents(owner)
                sign = " €" if "€" in text else f" {cents[3]}" if cents[3] else ""
                if re.search(r"\d[.,]\Z", before) and not cents[1]:
                    return cents[2] + sign
                if (mark := with_decimal_mark(before)[len(before) :]) and (cents[1] or small or text[0] == "€"):
                    return (cents[1] or mark) + cents[2] + sign
            if last[-1].isdecimal() and text in ".,":
                return text
            if last[-1].isdecimal() and SIGN.fullmatch(text) and text not in "$£¥":
                return " " + text
        if text[0].isdecimal():
            if len(last) < 6 and SIGN.fullmatch(last.strip()) and not "".join(self._parts[-2:-1])[-1:].isdecimal():
                return text
            if last[-1].isdecimal() and self._gap != "\n":
                return "  " + text
        return (self._gap or " " * (last[-1].isalnum() and text[0].isalnum() and text[0].isascii())) + text

    def _holds_cents(self, element: Element) -> bool:
        if element.tag in ("sup", "small") or re.search(r"\bcents?\b|fraction|decimal|penn", names_of(element)):
            return True
        previous, parent = self._owners[-1], element.getparent()
        together = parent is not None and parent in (previous, previous.getparent()) and not is_struck(previous)
        names = " ".join(map(names_of, islice(element.iterancestors(), 2)))
        return together and bool(words.NAMES_PRICE.search(names)) and not words.NAMES_CURRENT.search(names_of(element))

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
            if self.size_of(outer) > most or outer in self._around_heading:
                return
            yield outer

    def _heading(self) -> Element | None:
        tree = self._page.tree
        titles = [*schema_values(self._page, "name")[:1], *(text_of(title) for title in islice(tree.iter("title"), 1))]
        known = [words_of(str(title)) for title in titles]
        best, heading = 0.55, None
        for element in self.spans:
            if not 1 < self.size_of(element) < 320:
                continue
            weight = 0.6 if element.tag == "h1" else 0.1 if element.tag in ("h2", "h3") else 0.0
            if element.tag != "h1" and element.attrib and words.NAMES_TITLE.search(names_of(element)):
                weight = 0.3
            if weight or (
                best < 0.8 and element.tag in ("b", "strong", "font", "div", "p", "td") and len(element) == 0
            ):
                name = self.text_in(element)
                score = weight + likeness(name, known) * min(1.0, 0.5 + len(name) / 30)
                if score > best + 0.05 * (heading is not None):
                    score -= 0.5 * (self._leads_away(element) or "logo" in names_of(element))
                    if score > best:
                        best, heading = score, element
        return heading

    def _leads_away(self, element: Element) -> bool:
        return any(map(self.links_away, (*element.iterancestors("a"), *islice(element.iter("a"), 1)))) and (
            self.size_of(next(element.iter("a"), element)) * 2 > self.size_of(element)
        )

    def links_away(self, link: Element) -> bool:
        href = link.get("href", "").strip()
        if not href or href.startswith(("#", "?")) or re.search(r"^javascript|\.(?:jpe?g|png|webp)\b", href, re.I):
            return False
        url = self._page.resolve(href)
        return url is None or all(place_of(url) != place_of(own) for own in self._page.memo(addresses_of))

    def _buys(self, element: Element) -> bool:
        if element.tag == "input":
            if element.get("type", "").lower() not in ("submit", "image", "button"):
                return False
        elif self.size_of(element) > 60:
            return False
        label = self.text_in(element) or element.get("value") or element.get("alt") or element.get("aria-label", "")
        label = label or next((image.get("alt", "") for image in element.iter("img")), "")
        return bool(words.BUY.search(label) or words.BUY_NAMED.search(f"{names_of(element)} {element.get('name')}"))

    def in_card(self, element: Element) -> bool:
        """Whether the element is in one of several like boxes, each with a price and a link to another page."""
        for outer in (element, *element.iterancestors()):
            if outer in self._around_heading or self.size_of(outer) > _LONGEST_CARD:
                return False
            if outer not in self._cards:
                self._cards[outer] = self._is_card(outer)
            if self._cards[outer]:
                return True
        return False

    def _is_card(self, box: Element) -> bool:
        if not self._advertises(box):
            return False
        if _SLIDE.search(names_of(box)):
            return True
        tag, kind = str(box.tag), box.get("class", "").split()[:1]
        near = (*islice(box.itersiblings(tag), 3), *islice(box.itersiblings(tag, preceding=True), 3))
        twins = sum(other.get("class", "").split()[:1] == kind and self._advertises(other) for other in near)
        pictured = any(link.find(".//img") is not None and self.links_away(link) for link in islice(box.iter("a"), 4))
        listed = box.tag in ("li", "article", "tr") or pictured or next(box.iter("img", "h2", "h3"), None) is not None
        return twins >= 2 or (twins == 1 and listed) or (pictured and box.tag in ("li", "article", "a"))

    def _advertises(self, box: Element) -> bool:
        if box in self._around_heading or self.size_of(box) > _LONGEST_CARD:
            return False
        return bool(_MONEY.search(self.text_in(box))) and any(map(self.links_away, islice(box.iter("a"), 4)))

    def remoteness(self, position: int) -> float:
        """In characters, from the name or from the buy button nearest to it. What precedes the name is further."""
        distance = position - self.anchor if position >= self.anchor else 3 * (self.anchor - position)
        for button in self.buttons[:1]:
            start = self.spans[button][0]
            distance = min(distance, 60 + (start - position if position <= start else 3 * (position - start)))
        return distance
