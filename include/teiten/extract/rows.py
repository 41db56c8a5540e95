"""The rows of a page that holds many items."""

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Option, applying, options
from teiten.extract.shown.matches import Aim
from teiten.extract.text import text_of
from teiten.page.markup import Element


class Rows:
    def __init__(self, rule: Rule, *, in_row: bool = False) -> None:
        self._options = options(rule, in_row=in_row)

    def of(self, scope: RuleScope) -> list[RuleScope]:
        return next(filter(None, (_rows(option, scope) for option in applying(self._options, scope))), [])


def _rows(option: Option, scope: RuleScope) -> list[RuleScope]:
    """A `regex` keeps the rows whose text it matches."""
    matches = option.select(scope)
    rows = [m for m in matches if isinstance(m, dict | list) or (isinstance(m, Element) and isinstance(m.tag, str))]
    if matches and not rows:
        raise UnreadableError("the rule must select elements or JSON objects, not text or attributes")
    if scope.row is None or isinstance(scope.row, Element):
        # Some shops keep all their rows in a template. One row there is a blank for scripts to fill in.
        shown = list(Aim(option.rule).outside_templates(rows, scope))
        rows = shown or rows * (len(rows) > 1)
    found = (scope._replace(row=row) for row in rows)
    return [row for row in found if option.pattern is None or option.pattern.search(row_text(row))]


def row_text(scope: RuleScope) -> str:
    return text_of(scope.row) if isinstance(scope.row, Element) else str(scope.row)
