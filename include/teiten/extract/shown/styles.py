"""What the page's own <style> elements hide or strike out. Linked style sheets are not fetched."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import cssselect
from lxml import etree

from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_CSS = 2_000_000
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_HIDES = re.compile(r"display\s*:\s*none\s*(!\s*important)?")
_STRIKES = re.compile("line-through()")
_DISPLAY = re.compile(r"(?<![\w-])display\s*:\s*([\w-]+)\s*(!\s*important)?")
_KEY = re.compile(r"[.#][\w-]+")
_NEGATION = re.compile(r":not\([^()]*\)")
_FOR_NOW = re.compile(r":(?:hover|focus|active|before|after|:)|\bno-?js\b|cloak|loading")
_TRANSLATOR = cssselect.HTMLTranslator()


class _Rule(NamedTuple):
    selector: str
    important: bool
    order: int


class Styles:
    """Judges the elements of one page. A rule under @media may show a part, and is not trusted to hide one."""

    def __init__(self, page: Page) -> None:
        sheets = (one for one in page.tree.iter("style") if one.get("media", "all") in ("all", "screen"))
        css = "".join(one.text or "" for one in sheets if next(one.iterancestors("noscript", "template"), None) is None)
        self._sheet = _sheet(css[:_MOST_CSS])
        self._around: dict[Element, set[str]] = {}
        self._selected: dict[tuple[Element, str], set[Element]] = {}

    def hide(self, element: Element) -> bool:
        if not (hiding := self._sheet.hiding) or hiding.keys().isdisjoint(keys := _keys_of(element)):
            return False
        applying = list(self._applying(element, (rule for key in keys for rule in hiding.get(key, ()))))
        if not applying or "display" in element.get("style", ""):
            return False
        strongest, showing = max(map(_strength, applying)), (rule for key in keys for rule in self._sheet.showing(key))
        return all(_strength(rule) < strongest for rule in self._applying(element, showing, in_doubt=True))

    def strike(self, element: Element) -> bool:
        rules = (rule for key in _keys_of(element) for rule in self._sheet.striking.get(key, ()))
        return bool(self._sheet.striking) and next(self._applying(element, rules), None) is not None

    def _applying(self, element: Element, rules: Iterable[_Rule], in_doubt: bool = False) -> Iterator[_Rule]:
        """`in_doubt` is whether a selector that cannot be understood counts."""
        for rule in rules:
            if _KEY.fullmatch(rule.selector):
                yield rule
            elif not _needed(rule.selector) <= self._keys_around(element):
                continue
            elif (find := _compiled(rule.selector)) is None:
                yield from [rule] * in_doubt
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
    return (*(f".{name}" for name in classes.split()), *[f"#{id_}"] * bool(id_))


class _Sheet:
    """Rules by a class or the id that their last step needs. Those that show a part are found when one is hidden."""

    def __init__(self, css: str) -> None:
        self._css, self._showing = _COMMENT.sub("", css), dict[str, list[_Rule]]()
        self.hiding, self.striking = self._unconditional(_HIDES), self._unconditional(_STRIKES)

    def showing(self, key: str) -> list[_Rule]:
        if key not in self._showing:
            css, rules = self._css, []
            for opens in {css.find("{", found.end()) for found in re.finditer(re.escape(key) + r"(?![\w-])", css)} - {
                -1
            }:
                display = _DISPLAY.search(css, opens, css.find("}", opens) + 1)
                if display and display[1] != "none":
                    rules += [rule for its, rule in self._rules_at(opens, bool(display[2])) if its == key]
            self._showing[key] = rules
        return self._showing[key]

    def _unconditional(self, declaration: re.Pattern[str]) -> dict[str, list[_Rule]]:
        css, rules, depth, counted = self._css, defaultdict(list), 0, 0
        for found in declaration.finditer(css):
            depth += css.count("{", counted, found.start()) - css.count("}", counted, found.start())
            counted = found.start()
            for key, rule in self._rules_at(css.rfind("{", 0, counted), bool(found[1])) if depth == 1 else ():
                rules[key].append(rule)
        return dict(rules)

    def _rules_at(self, opens: int, important: bool) -> Iterator[tuple[str, _Rule]]:
        earliest = max(opens - 5000, 0)
        begins = max(self._css.rfind(mark, earliest, opens) for mark in "{};") + 1
        for selector in self._css[max(begins, earliest) : opens].split(","):
            if len(selector) < 300 and (key := _last_key(selector := selector.strip())):
                yield key, _Rule(selector, important, opens)


_sheet = lru_cache(maxsize=8)(_Sheet)


@lru_cache(maxsize=16384)
def _last_key(selector: str) -> str:
    last = re.split(r"[\s>+~]", _NEGATION.sub("", selector))[-1]
    return key[0] if (key := _KEY.search(last)) and not _FOR_NOW.search(selector) else ""


@lru_cache(maxsize=4096)
def _compiled(selector: str) -> "etree.XPath | None":
    try:
        return etree.XPath(_TRANSLATOR.css_to_xpath(selector))
    except (cssselect.SelectorError, etree.XPathError, RecursionError, ValueError):
        return None


def _strength(rule: _Rule) -> tuple[bool, tuple[int, int, int], int]:
    specificity = cssselect.parse(rule.selector)[0].specificity() if _compiled(rule.selector) else (9, 0, 0)
    return rule.important, specificity, rule.order
