"""Tries the options of one field's rule on pages, and remembers what each read."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from teiten.authoring.suggest.evaluate import Written
from teiten.config.rule import SOURCES, FieldRule, Rule
from teiten.extract.field import Field
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.page.markup import Element

OWN_TO_AN_OPTION = ("regex", "divide_by")
Chain = list[Written]
"""The options of a first_of."""


def chain_of(rule: Rule) -> Chain:
    """Each option with all that says how to read it, so that a new one beside it inherits none of that."""
    written = rule.model_dump(by_alias=True, exclude_defaults=True)
    shared = {key: written[key] for key in OWN_TO_AN_OPTION if key in written}
    sources = written.get("first_of") or [{key: written[key] for key in SOURCES if key in written}]
    return [{**option, **shared, **option} for option in sources]


class FieldTrial:
    def __init__(self, rule: FieldRule, name: str, hints: Hints) -> None:
        self.rule, self._name, self._hints = rule, name, hints
        written = rule.model_dump(by_alias=True, exclude_defaults=True)
        self._common = {key: value for key, value in written.items() if key not in (*SOURCES, *OWN_TO_AN_OPTION)}
        self._fields: dict[tuple[str, bool], Field] = {}
        self._read: dict[tuple[str, int], tuple[RuleScope, Any]] = {}

    def value(self, option: Written, scope: RuleScope) -> Any:
        if (key := (repr(option), id(scope))) not in self._read:
            self._read[key] = scope, self._field(option, scope).read(scope).value
        return self._read[key][1]

    def values(self, chain: Chain, scopes: Sequence[RuleScope]) -> list[Any]:
        return [next((v for option in chain if (v := self.value(option, scope)) is not None), None) for scope in scopes]

    def element(self, chain: Chain, scope: RuleScope) -> Element | None:
        """What the chain's value is read from, if that is markup."""
        option = next((option for option in chain if self.value(option, scope) is not None), None)
        if option is None:
            return None
        match = self._field(option, scope).read(scope._replace(day=date.max)).match
        return match if isinstance(match, Element) else None

    def _field(self, option: Written, scope: RuleScope) -> Field:
        if (key := (repr(option), scope.row is not None)) not in self._fields:
            rule = FieldRule.model_validate(self._common | {"first_of": [option]})
            self._fields[key] = Field(rule, name=self._name, in_row=key[1], hints=self._hints)
        return self._fields[key]
