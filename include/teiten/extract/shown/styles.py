"""What the page's own <style> elements hide or strike out. Linked style sheets are not fetched."""

import re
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
        if not (hiding := self._sheet.hiding.on(keys := _keys_of(element))):
            return False
        applying = list(self._applying(element, hiding))
        if not applying or "display" in element.get("style", ""):
            return False
        strongest, showing = max(map(_strength, applying)), (rule for key in keys for rule in self._sheet.showing(key))
        return all(_strength(rule) < strongest for rule in self._applying(element, showing, in_doubt=True))

    def strike(self, element: Element) -> bool:
        return next(self._applying(element, self._sheet.striking.on(_keys_of(element))), None) is not None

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


class _Declaring:
    """The rules outside @media that have one declaration, by a class or the id that their last step needs."""

    def __init__(self, css: str, declaration: re.Pattern[str]) -> None:
        self._css, self._rules = css, dict[str, list[_Rule]]()
        found = ((css.rfind("{", 0, one.start()), bool(one[1])) for one in declaration.finditer(css))
        self._blocks = [(_prelude(css, opens), important, opens) for opens, important in found if opens > 0]
        self._keys = frozenset(_KEY.findall(" ".join(prelude for prelude, _, _ in self._blocks)))
        self._outermost: set[int] | None = None

    def on(self, keys: tuple[str, ...]) -> list[_Rule]:
        """Most rules are never asked for, so only these are read."""
        return (
            [] if self._keys.isdisjoint(keys) else [rule for key in keys if key in self._keys for rule in self._of(key)]
        )

    def _of(self, key: str) -> list[_Rule]:
        if key not in self._rules:
            blocks = (one for one in self._blocks if key in one[0] and self._is_outermost(one[2]))
            self._rules[key] = [rule for block in blocks for rule in _rules_for(key, *block)]
        return self._rules[key]

    def _is_outermost(self, opens: int) -> bool:
        if self._outermost is None:
            css, outermost, depth, counted = self._css, set(), 0, 0
            for _, _, at in self._blocks:
                depth, counted = depth + css.count("{", counted, at) - css.count("}", counted, at), at
                outermost.update([at] * (not depth))
            self._outermost = outermost
        return opens in self._outermost


class _Sheet:
    """Rules that show a part are found when one is hidden."""

    def __init__(self, css: str) -> None:
        self._css, self._showing = _COMMENT.sub("", css), dict[str, list[_Rule]]()
        self.hiding, self.striking = _Declaring(self._css, _HIDES), _Declaring(self._css, _STRIKES)

    def showing(self, key: str) -> list[_Rule]:
        if key not in self._showing:
            css, rules = self._css, []
            for opens in {css.find("{", found.end()) for found in re.finditer(re.escape(key) + r"(?![\w-])", css)} - {
                -1
            }:
                display = _DISPLAY.search(css, opens, css.find("}", opens) + 1)
                if display and display[1] != "none":
                    rules += _rules_for(key, _prelude(css, opens), bool(display[2]), opens)
            self._showing[key] = rules
        return self._showing[key]


def _prelude(css: str, opens: int) -> str:
    """The selectors of the block that opens here."""
    begins = max(opens - 5000, 0)
    for mark in "};{":
        begins = max(css.rfind(mark, begins, opens) + 1, begins)
    return css[begins:opens]


def _rules_for(key: str, prelude: str, important: bool, opens: int) -> list[_Rule]:
    selectors = (one.strip() for one in prelude.split(",") if len(one) < 300 and key in one)
    return [_Rule(one, important, opens) for one in selectors if _last_key(one) == key]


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
