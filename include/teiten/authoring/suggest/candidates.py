"""Sturdy rules for an element, or for a value that a page is known to hold."""

import re
from collections.abc import Iterable
from typing import Any

from teiten.authoring.suggest.embedded import rules_in_data
from teiten.authoring.suggest.evaluate import Written, distinct
from teiten.authoring.suggest.flaws import flaws_of
from teiten.authoring.suggest.known_value import KnownValue
from teiten.authoring.suggest.labels import labels_beside
from teiten.authoring.suggest.markup import rules_in_markup
from teiten.authoring.suggest.names import ASIDE_WORDS, FORMER_WORDS
from teiten.authoring.suggest.outline import MARKERS, MEANINGFUL
from teiten.authoring.suggest.selectors import selectors_for
from teiten.config.rule import Type
from teiten.extract.label import Label
from teiten.extract.scope import RuleScope
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element

_BY_SOURCE = {"schema": 90, "label": 85, "url": 60, "json": 55, "python": 50, "auto": 20, "value": 10}
_MARKED = re.compile(rf"\[@?(?:{'|'.join(MARKERS)}|rel|name) ?=")
_PROSE = re.compile(r"(?:name|property) ?= ?['\"]?(?:\w+:)?(?:description|keywords)")  # written for search engines
_STRUCK_OR_ASIDE = re.compile(r"(?:^|[ /])(?:del|s|strike|aside|nav|footer)(?![\w-])")


def rules_for(element: Element, page: Page) -> list[Written]:
    """Rules whose first match is this element, sturdiest first."""
    labelled = [{"label": label} for label in labels_beside(element) if _labels(label, element, page)]
    return _ranked([*labelled, *selectors_for(element, page)])


def rules_for_value(page: Page, value: Any, type: Type, *, decimal: str | None = None) -> list[Written]:
    """Rules that read this value from the page, wherever it stands, sturdiest first.

    One page cannot tell a field from a coincidence, so try them on others. A price may be given as its amount.
    """
    if value is None or value == "":
        return []
    wanted = KnownValue(page, value, type, decimal)
    return _ranked([*rules_in_data(wanted), *rules_in_markup(wanted)])


def sturdiness(rule: Written) -> int:
    """From 0 to 100: how likely the rule is to outlast changes to the shop."""
    if "first_of" in rule:
        score = min(sturdiness({"xpath": one} if isinstance(one, str) else one) for one in rule["first_of"])
    elif flaws_of(rule):
        score = 5
    elif selector := rule.get("css") or rule.get("xpath"):
        score = _of_selector(selector, "css" in rule)
    else:
        score = next((points for source, points in _BY_SOURCE.items() if source in rule), 0)
    return max(score - 22 * ("regex" in rule), 0)


def _of_selector(selector: str, is_css: bool) -> int:
    wanted = re.sub(r":not\(.*\)|\[not\(.*", "", selector)
    score = _of_css(wanted) if is_css else _of_xpath(wanted)
    elsewhere = ASIDE_WORDS.search(wanted) or FORMER_WORDS.search(wanted) or _STRUCK_OR_ASIDE.search(wanted)
    return score - 25 * bool(elsewhere) - 40 * bool(_PROSE.search(wanted)) - 4 * (wanted != selector)


def _of_css(selector: str) -> int:
    *anchors, last = re.sub(r'"[^"]*"', "", selector).split()
    if "+" in anchors or "~" in anchors:
        return 35 - 3 * ("*" in anchors)
    if _MARKED.search(last):
        score = 80
    elif "*=" in last or "^=" in last:
        score = 58
    elif "#" in last or "." in last:
        score = 75 if "#" in last else 70
    elif last == "h1":
        score = 72
    else:
        score = 50 if any(not anchor.isalnum() and anchor != ">" for anchor in anchors) else 40
        score += 4 * (last in MEANINGFUL)
    return score - (">" in anchors)


def _of_xpath(expression: str) -> int:
    if "following" in expression or "preceding" in expression:
        return 30
    if _MARKED.search(expression):
        return 74
    return 64 if re.search(r"@(?:class|id|data-)|^//h1$", expression) else 45


def _ranked(rules: Iterable[Written]) -> list[Written]:
    return sorted(distinct(rules), key=sturdiness, reverse=True)


def _labels(label: str, element: Element, page: Page) -> bool:
    """A label's match may be the cell around the element, or a copy of its line."""
    return any(match is element or text_of(match) == text_of(element) != "" for match in Label(label)(RuleScope(page)))
