"""What a rule is applied to: a whole page, or one row of it."""

from datetime import date
from typing import Any, NamedTuple

from teiten.errors import UnreadableError
from teiten.page.document import Page
from teiten.page.markup import Element


class RuleScope(NamedTuple):
    page: Page
    row: Any = None  # an element, or a JSON value
    day: date = date.max
    asked: str = ""  # the address that was asked for, where redirects led away from it

    @property
    def element(self) -> Element:
        if self.row is None:
            return self.page.tree
        if not isinstance(self.row, Element):
            raise UnreadableError("the rows are JSON, so the rule must be json too")
        return self.row

    @property
    def data(self) -> list[Any]:
        """The JSON documents in it."""
        if isinstance(self.row, Element):
            raise UnreadableError("the rows are elements, so the rule cannot be json")
        return self.page.data if self.row is None else [self.row]
