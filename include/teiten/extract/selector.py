"""Turns a rule's source into a function that finds its matches in a page or a row."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from teiten.config.rule import XPATH_NAMESPACES, Rule, css_to_xpath
from teiten.errors import UnreadableError
from teiten.extract.fast_xpath import fast_xpath
from teiten.extract.label import Label
from teiten.extract.pattern import XPATH_FUNCTIONS, Pattern, kept
from teiten.extract.python_rule import python_rule
from teiten.extract.scope import RuleScope
from teiten.extract.text import shortened
from teiten.page.data import json_fault
from teiten.page.document import Page
from teiten.page.markup import Element

Match = Element | str | bool | float | Decimal | dict[str, Any] | list[Any]
Selector = Callable[[RuleScope], Sequence[Match]]

_TOKENS = re.compile(r"""("[^"]*"|'[^']*')|(\[)|(\])|((?:^|[(|,=<>+]|\s(?:and|or|div|mod|-)\s)\s*)//""")


class Option(NamedTuple):
    """A rule with one source, compiled."""

    rule: Rule
    select: Selector
    pattern: Pattern | None


def options(rule: Rule, *, in_row: bool = False, currency: str | None = None, first: bool = False) -> list[Option]:
    """With `first`, matches after the first may be left out."""
    return [
        Option(one, _selector(one, in_row, currency, first), Pattern(one.regex) if one.regex else None)
        for one in rule.options()
    ]


def applying(compiled: list[Option], scope: RuleScope) -> Iterator[Option]:
    return (option for option in compiled if option.rule.applies_on(scope.day))


def _selector(rule: Rule, in_row: bool, currency: str | None, first: bool) -> Selector:
    if rule.json_ is not None:
        return _json(rule.json_)
    if rule.schema_ is not None:
        return _schema(rule.schema_)
    if rule.auto is not None:
        return _auto(rule.auto, currency)
    if rule.url is not None:
        return _in_address(Pattern(rule.url))
    if rule.python is not None:
        return python_rule(rule.python)
    if (constant := rule.value) is not None:
        return lambda _: [constant]
    find = _in_markup(rule, in_row, first)
    return lambda scope: find(scope.element)


def _schema(name: str) -> Selector:
    from teiten.extract.structured import schema_values, values_in

    return lambda scope: values_in(scope.row, name) if isinstance(scope.row, dict) else schema_values(scope.page, name)


def _auto(name: str, currency: str | None) -> Selector:
    read = _product_reader(currency)
    return lambda scope: [] if (value := scope.page.memo(read)[name]) is None else [value]


@cache
def _product_reader(currency: str | None) -> Callable[[Page], Mapping[str, Any]]:
    """One for all of a site's fields, so that a page is gone through once."""
    from teiten.extract.auto import product

    return lambda page: product(page, currency)


def _in_address(pattern: Pattern) -> Selector:
    def select(scope: RuleScope) -> list[Match]:
        addresses = [address for url in (scope.asked, scope.page.url) if url for address in (url, unquote(url))]
        return next(([unquote(kept(match))] for address in addresses if (match := pattern.search(address))), [])

    return select


def _in_markup(rule: Rule, in_row: bool, first: bool) -> Callable[[Element], Sequence[Match]]:
    if rule.label is not None:
        return Label(rule.label)
    if rule.css is not None:
        css = _XPath(fast_xpath(css_to_xpath(rule.css), first=first and not in_row))
        # "div" in a row that is a <div> means one inside it, if there is any.
        return (lambda row: sorted(css(row), key=lambda match: match is row)) if in_row else css
    assert rule.xpath is not None
    return _XPath(_within_row(rule.xpath) if in_row else fast_xpath(rule.xpath, first=first))


def _json(path: str) -> Selector:
    import jmespath

    expression = jmespath.compile(path)

    def select(scope: RuleScope) -> list[Match]:
        if not scope.data and (fault := scope.page.memo(_json_fault)):
            raise UnreadableError(fault)
        for document in scope.data:
            try:
                found = expression.search(document)
            except (ValueError, TypeError, RecursionError) as error:
                raise UnreadableError(f"the JSON path cannot be evaluated: {shortened(str(error))}") from None
            if matches := [one for one in (found if isinstance(found, list) else [found]) if one is not None]:
                return matches
        return []

    return select


def _json_fault(page: Page) -> str:
    return json_fault(page.text, page.content_type)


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
