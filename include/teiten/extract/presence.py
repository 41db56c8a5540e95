"""A rule that only says whether a page is of some kind, as `gone` does."""

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, applying, options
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
        try:
            return any(_counts(m, one.pattern) for one in applying(self._options, scope) for m in one.select(scope))
        except UnreadableError:
            return False


def _counts(match: Match, pattern: Pattern | None) -> bool:
    if pattern:
        return pattern.search(text_of(match) if isinstance(match, Element) else str(match)) is not None
    return isinstance(match, Element) or bool(match)
