"""A rule that only says whether a page is of some kind, as `gone` and `empty` do."""

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, applying, options
from teiten.extract.shown.matches import element_of, is_hidden
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element


class PresenceRule:
    """Says whether a rule matches a page at all. An element counts even if it holds no text."""

    def __init__(self, rule: Rule) -> None:
        self._options = options(rule)

    def on(self, page: Page) -> bool:
        return self.within(RuleScope(page))

    def within(self, scope: RuleScope) -> bool:
        return bool(self.matches(scope))

    def is_in(self, row: Match) -> bool:
        """Whether its regex finds its words there."""
        return any(_counts(row, one.pattern) for one in self._options if one.pattern)

    def matches(self, scope: RuleScope) -> list[Match]:
        try:
            return [m for one in applying(self._options, scope) for m in one.select(scope) if _counts(m, one.pattern)]
        except UnreadableError:
            return []


def says_empty(rule: PresenceRule, rows: Rows | None, whole: RuleScope) -> bool:
    """Not in words that are hidden until they are needed, nor beside any row but the one that holds them."""
    paths = []
    for match in rule.matches(whole):
        path = [] if (element := element_of(match)) is None else [element, *element.iterancestors()]
        if not any(one.tag == "template" or is_hidden(one, whole.page) for one in path):
            paths.append(path)
    try:
        found = rows.of(whole) if rows and paths else []
    except UnreadableError:
        return False
    # A header row is no item either.
    others = [one.row for one in found if not (isinstance(one.row, Element) and _is_header(one.row))]
    return bool(paths) and all(rule.is_in(row) or any(row is one for path in paths for one in path) for row in others)


def _is_header(row: Element) -> bool:
    return row.tag == "tr" and row.find("td") is None


def _counts(match: Match, pattern: Pattern | None) -> bool:
    if pattern:
        return pattern.search(text_of(match) if isinstance(match, Element) else str(match)) is not None
    return isinstance(match, Element) or bool(match)
