"""The rows of a page that holds many items."""

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.scope import Scope
from teiten.extract.selector import selector
from teiten.extract.text import text_of
from teiten.page.markup import Element


class Rows:
    def __init__(self, rule: Rule, *, in_row: bool = False) -> None:
        self._select = selector(rule, in_row=in_row)
        self._pattern = Pattern(rule.regex) if rule.regex is not None else None

    def of(self, scope: Scope) -> list[Scope]:
        """A `regex` keeps the rows whose text it matches."""
        matches = self._select(scope)
        rows = [m for m in matches if isinstance(m, dict | list) or (isinstance(m, Element) and isinstance(m.tag, str))]
        if matches and not rows:
            raise UnreadableError("the rule must select elements or JSON objects, not text or attributes")
        found = (Scope(scope.page, row) for row in rows)
        return [row for row in found if self._pattern is None or self._pattern.search(row_text(row))]


def row_text(scope: Scope) -> str:
    return text_of(scope.row) if isinstance(scope.row, Element) else str(scope.row)
