"""Tries a written rule on a page, and compares values as their type means them."""

from collections.abc import Iterable
from decimal import Decimal, InvalidOperation
from typing import Any
from unicodedata import normalize

from teiten.config.rule import FieldRule, Rule, Type
from teiten.extract.field import Field
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, options
from teiten.page.document import Page

Written = dict[str, Any]
"""A rule as a site file holds it, without its type."""
AMOUNTS = ("price", "number", "integer")


def field_for(rule: Written, type: Type, decimal: str | None = None) -> Field:
    return Field(FieldRule.model_validate({"decimal": decimal, **rule, "type": type}), in_row=False)


def read(rule: Written, page: Page, type: Type, decimal: str | None = None) -> Any:
    """None where the rule reads nothing."""
    return field_for(rule, type, decimal).read(RuleScope(page)).value


def matches_of(rule: Written, page: Page) -> list[Match]:
    return [match for option in options(Rule.model_validate(rule)) for match in option.select(RuleScope(page))]


def same(one: Any, other: Any, type: Type) -> bool:
    """Prices go by their amounts, since a page often leaves the currency out. Nothing is the same as None."""
    if one is None or other is None:
        return False
    if type in AMOUNTS:
        return amount_of(one) is not None and amount_of(one) == amount_of(other)
    return folded(str(one)) == folded(str(other)) if type == "text" else bool(one == other)


def amount_of(value: Any) -> Decimal | None:
    try:
        amount = Decimal(str(value["amount"] if isinstance(value, dict) else value))
    except InvalidOperation:
        return None
    return amount if amount.is_finite() else None


def folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def distinct(rules: Iterable[Written]) -> list[Written]:
    return list({repr(rule): rule for rule in rules}.values())
