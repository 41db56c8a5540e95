"""The rows of a page that holds many items."""

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.selector import selector
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element


class Rows:
    def __init__(self, rule: Rule) -> None:
        self._select = selector(rule)
        self._pattern = Pattern(rule.regex) if rule.regex is not None else None

    def of(self, page: Page) -> list[Element]:
        """A `regex` keeps the rows whose text it matches."""
        matches = self._select(page.tree)
        rows = [match for match in matches if isinstance(match, Element) and isinstance(match.tag, str)]
        if matches and not rows:
            raise UnreadableError("the rule must select elements, not text or attributes")
        return [row for row in rows if self._pattern is None or self._pattern.search(text_of(row))]
