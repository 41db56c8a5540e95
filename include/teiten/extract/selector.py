"""Turns a rule's source into a function that finds its matches in a page or a row."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from teiten.config.rule import XPATH_NAMESPACES, Rule, css_to_xpath
from teiten.config.xpath import with_plain_names
from teiten.errors import UnreadableError
from teiten.extract.fast_xpath import fast_xpath
from teiten.extract.feed.offer import Row
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.label import Label
from teiten.extract.pattern import XPATH_FUNCTIONS, Pattern, kept
from teiten.extract.python_rule import python_rule
from teiten.extract.scope import RuleScope
from teiten.extract.table import with_tbodies
from teiten.extract.text import shortened
from teiten.page.data import json_fault
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.xml import name_of

Match = Element | str | bool | float | Decimal | dict[str, Any] | list[Any]
Selector = Callable[[RuleScope], Sequence[Match]]

_TOKENS = re.compile(r"""("[^"]*"|'[^']*')|(\[)|(\])|((?:^|[(|,=<>+]|\s(?:and|or|div|mod|-)\s)\s*)//""")


class Option(NamedTuple):
    """A rule with one source, compiled."""

    rule: Rule
    select: Selector
    pattern: Pattern | None
    select_all: Selector | None = None  # where `select` stops at the first match

    def each(self, scope: RuleScope) -> Iterator[Match]:
        """The others are looked for only if the first will not do."""
        yield from (first := self.select(scope))
        if first and self.select_all:
            yield from self.select_all(scope)[1:]


def options(
    rule: Rule,
    *,
    in_row: bool = False,
    hints: Hints = NO_HINTS,
    first: bool = False,
    decimal: str | None = None,
    of_field: bool = False,
) -> list[Option]:
    """With `first`, `select` may leave out the matches after the first. A field's texts know their elements."""
    found = []
    for one in rule.options():
        pattern, path = Pattern(one.regex) if one.regex else None, _path_of(one, in_row)
        if path is None:
            found.append(Option(one, _selector(one, hints, getattr(one, "decimal", None) or decimal), pattern))
            continue
        whole, quick = fast_xpath(path, first=False), fast_xpath(path, first=first and not in_row)
        in_xml = css_to_xpath(one.css, xml=True) if one.css else ""
        select, select_all = (
            _in_markup(each, in_xml or each, of_field, inner_first=in_row and bool(one.css)) for each in (quick, whole)
        )
        found.append(Option(one, select, pattern, select_all if quick != whole else None))
    return found


def applying(compiled: list[Option], scope: RuleScope) -> Iterator[Option]:
    return (option for option in compiled if option.rule.applies_on(scope.day))


def _path_of(rule: Rule, in_row: bool) -> str | None:
    if rule.css is not None:
        return css_to_xpath(rule.css)
    return _within_row(rule.xpath) if rule.xpath and in_row else rule.xpath


def _selector(rule: Rule, hints: Hints, decimal: str | None) -> Selector:
    if rule.json_ is not None:
        return _json(rule.json_)
    if rule.schema_ is not None:
        return _schema(rule.schema_, hints, decimal)
    if rule.auto is not None:
        return _auto(rule.auto, hints)
    if (column := rule.column) is not None:
        return lambda scope: scope.row.column(column)
    if rule.url is not None:
        return _in_address(Pattern(rule.url))
    if rule.python is not None:
        return python_rule(rule.python)
    if rule.label is not None:
        return Label(rule.label)
    constant = rule.value or ""
    return lambda _: [constant]


def _schema(name: str, hints: Hints, decimal: str | None) -> Selector:
    from teiten.extract.structured import schema_values, values_in
    from teiten.extract.structured.offers import Buyer

    def select(scope: RuleScope) -> list[Match]:
        if isinstance(scope.row, dict):
            return values_in(scope.row, name, Buyer("", scope.day, hints, decimal, scope.page))
        return schema_values(scope.page, name, scope.day, hints, decimal)

    return select


def _auto(name: str, hints: Hints) -> Selector:
    from teiten.extract.auto import product

    def select(scope: RuleScope) -> Sequence[Match]:
        if isinstance(scope.row, Row):
            return scope.row.offer(name)
        return [] if (value := product(scope.page, hints, scope.day)[name]) is None else [value]

    return select


def _in_address(pattern: Pattern) -> Selector:
    def select(scope: RuleScope) -> list[Match]:
        addresses = [address for url in (scope.asked, scope.page.url) if url for address in (url, unquote(url))]
        return next(([unquote(kept(match))] for address in addresses if (match := pattern.search(address))), [])

    return select


def _in_markup(path: str, in_xml: str, of_field: bool, inner_first: bool) -> Selector:
    in_html, names_tbody = _XPath(with_plain_names(path), of_field), re.search(r"\btbody\b", path)

    def select(scope: RuleScope) -> Sequence[Match]:
        find = scope.page.memo(_for_xml, in_xml, of_field) if scope.page.is_xml else in_html
        found = find(within := scope.element)
        if names_tbody and not any(isinstance(one, Element) or one for one in found):
            laid_out = scope.page.memo(_laid_out) if scope.row is None else with_tbodies(within)
            found = found if laid_out is within else find(laid_out)
        # "div" in a row that is a <div> means one inside it, if there is any.
        return sorted(found, key=lambda match: match is within) if inner_first else found

    return select


def _for_xml(page: Page, path: str, of_field: bool) -> "_XPath":
    spellings = page.memo(_spellings)
    return _XPath(
        with_plain_names(path, lambda name: spellings.get(name) or spellings.get(name.lower(), name)), of_field
    )


def _spellings(page: Page) -> dict[str, str]:
    """A name that the document has only in another case means that one."""
    names = sorted({name for one in page.tree.iter("*") for name in (name_of(one), *map(str, one.attrib))})
    return {name.lower(): name for name in names} | {name: name for name in names}


def _laid_out(page: Page) -> Element:
    return with_tbodies(page.tree)


def _json(path: str) -> Selector:
    import jmespath

    expression = jmespath.compile(path)

    def matches_in(document: Any) -> list[Match]:
        try:
            found = expression.search(document)
        except (ValueError, TypeError, RecursionError) as error:
            raise UnreadableError(f"the JSON path cannot be evaluated: {shortened(str(error))}") from None
        return [one for one in (found if isinstance(found, list) else [found]) if one is not None]

    def select(scope: RuleScope) -> list[Match]:
        page = scope.page
        if scope.row is None and (matches := [one for line in page.json_lines for one in matches_in(line)]):
            return matches
        for document in scope.data if scope.row is not None else page.all_data():
            if matches := matches_in(document):
                return matches
        if not scope.data and (fault := page.memo(_json_fault)):
            raise UnreadableError(fault)
        if scope.row is None and page.data_limit:
            raise UnreadableError(f"the rule finds nothing in what was read of the scripts: {page.data_limit}")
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

    def __init__(self, expression: str, smart: bool) -> None:
        self._evaluate = etree.XPath(
            expression, namespaces=XPATH_NAMESPACES, extensions=XPATH_FUNCTIONS, regexp=False, smart_strings=smart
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
