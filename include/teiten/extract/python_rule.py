"""The rule `python`: a function of the user's own."""

from collections.abc import Callable, Iterator
from datetime import date
from importlib import import_module
from typing import Any

from teiten.errors import UnreadableError
from teiten.extract.scope import RuleScope
from teiten.extract.text import shortened
from teiten.page.markup import Element


class PythonRulePage:
    """What the function is given. These names are public."""

    def __init__(self, scope: RuleScope) -> None:
        self._page, self.url, self.row = scope.page, scope.page.url, scope.row

    @property
    def text(self) -> str:
        return self._page.text

    @property
    def tree(self) -> Element:
        return self._page.tree


def imported(name: str) -> Callable[[PythonRulePage], Any]:
    module, _, function = name.rpartition(".")
    try:
        found: Callable[[PythonRulePage], Any] = getattr(import_module(module), function)
    except Exception as error:  # noqa: BLE001 - the user's module may raise anything as it loads
        raise UnreadableError(f"{name} cannot be imported: {shortened(repr(error))}") from None
    return found


def python_rule(name: str) -> Callable[[RuleScope], list[Any]]:
    def select(scope: RuleScope) -> list[Any]:
        function = imported(name)
        try:
            result = function(PythonRulePage(scope))
            values = list(result) if isinstance(result, list | tuple | Iterator) else [result]
        except Exception as error:  # noqa: BLE001 - it fails its page, as any rule does
            raise UnreadableError(f"{name} raised {shortened(repr(error))}") from None
        return [value.isoformat() if isinstance(value, date) else value for value in values if value is not None]

    return select
