"""Holds a value against a field's or a watch's min, max, matches and one_of."""

from datetime import date
from decimal import Decimal
from typing import Any

from teiten.config.rule import Constraints
from teiten.config.section import ungrouped
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.shapes import shown
from teiten.extract.types.stock import read_stock


class Validation:
    def __init__(self, rule: Constraints) -> None:
        self._rule = rule
        self._pattern = Pattern(rule.matches) if rule.matches else None

    def fault(self, value: Any) -> str:
        """Of a price, the amount is what counts."""
        rule, plain = self._rule, value["amount"] if isinstance(value, dict) else value
        if rule.min is not None or rule.max is not None:
            ordered: Any = date.fromisoformat(plain) if isinstance(plain, str) else plain
            if rule.min is not None and ordered < rule.min:
                return f"{shown(value)} is below min ({rule.min})"
            if rule.max is not None and ordered > rule.max:
                return f"{shown(value)} is above max ({rule.max})"
        if self._pattern and not self._pattern.search(plain if isinstance(plain, str) else shown(plain)):
            return f'"{shown(value)}" does not match {rule.matches}'
        if rule.one_of and not any(_same(plain, allowed) for allowed in rule.one_of):
            return f'"{shown(value)}" is not one of {shown(list(rule.one_of))}'
        return ""


def _same(value: Any, written: str) -> bool:
    if isinstance(value, str):
        return value == written
    try:
        return bool((read_stock(written) if isinstance(value, bool) else Decimal(ungrouped(written))) == value)
    except (ArithmeticError, UnreadableError):
        return False
