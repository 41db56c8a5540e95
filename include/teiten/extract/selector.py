"""Turns a rule's source into a function that finds its matches in a page or a row."""

import re
import threading
from collections.abc import Callable, Sequence
from typing import Any

from lxml import etree

from teiten.config.rule import XPATH_NAMESPACES, Rule, css_to_xpath
from teiten.errors import UnreadableError
from teiten.extract.label import Label
from teiten.extract.pattern import XPATH_FUNCTIONS
from teiten.extract.scope import Scope
from teiten.extract.text import shortened
from teiten.page.markup import Element

Match = Element | str | bool | float | dict[str, Any] | list[Any]
Selector = Callable[[Scope], Sequence[Match]]

_TOKENS = re.compile(r"""("[^"]*"|'[^']*')|(\[)|(\])|((?:^|[(|,=<>+]|\s(?:and|or|div|mod|-)\s)\s*)//""")


def selector(rule: Rule, *, in_row: bool = False) -> Selector:
    if rule.json_ is not None:
        return _json(rule.json_)
    find = _in_markup(rule, in_row)
    return lambda scope: find(scope.element)


def _in_markup(rule: Rule, in_row: bool) -> Callable[[Element], Sequence[Match]]:
    if rule.label is not None:
        return Label(rule.label)
    if rule.css is not None:
        css = _XPath(css_to_xpath(rule.css))
        # "div" in a row that is a <div> means one inside it, if there is any.
        return (lambda row: sorted(css(row), key=lambda match: match is row)) if in_row else css
    assert rule.xpath is not None
    return _XPath(_within_row(rule.xpath) if in_row else rule.xpath)


def _json(path: str) -> Selector:
    import jmespath

    expression = jmespath.compile(path)

    def select(scope: Scope) -> list[Match]:
        for document in scope.data:
            try:
                found = expression.search(document)
            except (ValueError, TypeError, RecursionError) as error:
                raise UnreadableError(f"the JSON path cannot be evaluated: {shortened(str(error))}") from None
            if matches := [one for one in (found if isinstance(found, list) else [found]) if one is not None]:
                return matches
        return []

    return select


def _within_row(expression: str) -> str:
    """Makes each path that begins with // begin at the row. Conditions in brackets stay as they are."""
    depth = 0

    def anchored(token: re.Match[str]) -> str:
        nonlocal depth
        depth += bool(token[2]) - bool(token[3])
        return f"{token[4]}.//" if token[4] is not None and depth == 0 else token[0]

    return _TOKENS.sub(anchored, expression)


class _XPath(threading.local):
    """Compiled once in each thread, since lxml holds a lock while an expression runs."""

    def __init__(self, expression: str) -> None:
        self._evaluate = etree.XPath(
            expression, namespaces=XPATH_NAMESPACES, extensions=XPATH_FUNCTIONS, regexp=False, smart_strings=False
        )

    def __call__(self, scope: Element) -> Sequence[Match]:
        try:
            result = self._evaluate(scope)
        # TypeError: a re: function with the wrong arguments. ValueError: text that lxml will not pass to or from one.
        except (etree.XPathError, TypeError, ValueError) as error:
            raise UnreadableError(f"the XPath cannot be evaluated: {error}") from None
        if isinstance(result, list):
            return [match for match in result if not isinstance(match, tuple)]  # namespace nodes
        return [result]
