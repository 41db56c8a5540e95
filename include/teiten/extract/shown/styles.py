"""What the page's own <style> elements hide or strike out. Linked style sheets are not fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import cssselect
from lxml import etree

from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_CSS = 2_000_000
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*([\w-]+)\s*(!\s*important)?", re.I)
_KEY = re.compile(r"[.#][\w-]+")
_LAST_STEP = re.compile(r"[^\s>+~]*\Z")
_NEGATION = re.compile(r":not\([^()]*\)")
_FOR_NOW = re.compile(r":(?:hover|focus|active|before|after|:)|\bno-?js\b|cloak|loading")
_TRANSLATOR = cssselect.HTMLTranslator()


class _Rule(NamedTuple):
    selector: str
    effect: str  # hide, show or strike
    important: bool
    order: int


class Styles:
    """Judges the elements of one page. A rule under @media may show a part, and is not trusted to hide one."""

    def __init__(self, page: Page) -> None:
        sheets = (one for one in page.tree.iter("style") if one.get("media", "all") in ("all", "screen"))
        css = "".join(one.text or "" for one in sheets if next(one.iterancestors("noscript", "template"), None) is None)
        self._hiding, self._rules = _rules_in(css[:_MOST_CSS])
        self._around: dict[Element, set[str]] = {}
        self._selected: dict[tuple[Element, str], set[Element]] = {}

    def hide(self, element: Element) -> bool:
        if not self._hiding or self._hiding.isdisjoint(_keys_of(element)) or "display" in element.get("style", ""):
            return False
        if not (hiding := list(self._applying(element, "hide"))):
            return False
        strongest = max(map(_strength, hiding))
        return all(_strength(rule) < strongest for rule in self._applying(element, "show"))

    def strike(self, element: Element) -> bool:
        return bool(self._rules) and next(self._applying(element, "strike"), None) is not None

    def _applying(self, element: Element, effect: str) -> Iterator[_Rule]:
        for rule in (rule for key in _keys_of(element) for rule in self._rules.get(key, ()) if rule.effect == effect):
            if _KEY.fullmatch(rule.selector):
                yield rule
            elif not _needed(rule.selector) <= self._keys_around(element):
                continue
            elif (find := _compiled(rule.selector)) is None:
                yield from [rule] * (effect == "show")
            else:
                root = element.getroottree().getroot()
                if (root, rule.selector) not in self._selected:
                    self._selected[root, rule.selector] = set(find(root))
                yield from [rule] * (element in self._selected[root, rule.selector])

    def _keys_around(self, element: Element) -> set[str]:
        if element not in self._around:
            self._around[element] = {key for one in (element, *element.iterancestors()) for key in _keys_of(one)}
        return self._around[element]


@lru_cache(maxsize=8192)
def _needed(selector: str) -> frozenset[str]:
    """Classes and ids that an element or those around it must have, which spares most searches of the whole page."""
    return frozenset(
        _KEY.findall(re.sub(r"\([^)]*\)|\[[^]]*\]|\S*\\\S*", "", selector).rpartition("+")[2].rpartition("~")[2])
    )


def _keys_of(element: Element) -> tuple[str, ...]:
    return _keys(element.get("class", "")[:1000], element.get("id", "")[:100])


@lru_cache(maxsize=8192)
def _keys(classes: str, id_: str) -> tuple[str, ...]:
    return (*(f".{name}" for name in classes.split()), f"#{id_}")


@lru_cache(maxsize=8)
def _rules_in(css: str) -> tuple[frozenset[str], dict[str, list[_Rule]]]:
    """By a class or the id that the selector's last step needs; and those of them under which something is hidden."""
    rules: dict[str, list[_Rule]] = defaultdict(list)
    open_blocks: list[str] = []
    for order, (text, bracket) in enumerate(_PIECE.findall(_COMMENT.sub("", css))):
        if bracket == "{":
            open_blocks.append(text.rpartition(";")[2].strip())
        elif bracket and open_blocks:
            selectors, display = open_blocks.pop(), _DISPLAY.search(text)
            effects = [("hide" if display[1].lower() == "none" else "show", bool(display[2]))] if display else []
            effects += [("strike", False)] * ("line-through" in text)
            for effect, important in (one for one in effects if one[0] == "show" or not open_blocks):
                for selector in (one.strip() for one in selectors.split(",") if len(one) < 300):
                    last = _LAST_STEP.search(_NEGATION.sub("", selector))
                    if last and (key := _KEY.search(last[0])) and not _FOR_NOW.search(selector):
                        rules[key[0]].append(_Rule(selector, effect, important, order))
    return frozenset(key for key, its in rules.items() if any(rule.effect == "hide" for rule in its)), dict(rules)


@lru_cache(maxsize=4096)
def _compiled(selector: str) -> "etree.XPath | None":
    try:
        return etree.XPath(_TRANSLATOR.css_to_xpath(selector))
    except (cssselect.SelectorError, etree.XPathError, RecursionError, ValueError):
        return None


def _strength(rule: _Rule) -> tuple[bool, tuple[int, int, int], int]:
    specificity = cssselect.parse(rule.selector)[0].specificity() if _compiled(rule.selector) else (9, 0, 0)
    return rule.important, specificity, rule.order
