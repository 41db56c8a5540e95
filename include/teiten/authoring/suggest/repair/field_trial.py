"""Tries the options of one field's rule on pages, and remembers what each read."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.names import is_aside
from teiten.authoring.suggest.repair.expected import is_for_some_buyers, is_old_price
from teiten.authoring.suggest.repair.roles import PAID, TO_PAY, role_of
from teiten.config.rule import SOURCES, FieldRule, Rule
from teiten.extract.field import Field, FieldOutcome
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
        self.rule, self.name, self._hints = rule, name, hints
        written = rule.model_dump(by_alias=True, exclude_defaults=True)
        self._common = {
            key: value for key, value in written.items() if key not in (*SOURCES, *OWN_TO_AN_OPTION, "default")
        }
        self._fields: dict[tuple[str, bool], Field] = {}
        self._read: dict[tuple[str, int], tuple[RuleScope, FieldOutcome]] = {}
        self.role = PAID
        """Of the amount that the field is for."""
        self.was_aside = False
        """Whether it stood in a menu or a footer."""
        self._may_stray = True

    def learn_from(self, past: Sequence[RuleScope]) -> None:
        """What the present rule read when it was right."""
        chain, some = chain_of(self.rule), past[:12]
        option = max(chain, key=lambda one: sum(self.value(one, scope) is not None for scope in some))
        self.role = role_of(self.name, option, [(scope, self.outcome(option, scope)) for scope in some])
        self.was_aside = any((one := self.element(chain, scope)) is not None and is_aside(one) for scope in some)
        self._may_stray = any(self.outcome(one, scope).strayed for one in chain for scope in past)

    def outcome(self, option: Written, scope: RuleScope) -> FieldOutcome:
        if (key := (repr(option), id(scope))) not in self._read:
            self._read[key] = scope, self._field(option, scope).read(scope)
        return self._read[key][1]

    def value(self, option: Written, scope: RuleScope) -> Any:
        """A rule that has come to lead to another amount, and gets the price only from beside that, reads nothing."""
        outcome = self.outcome(option, scope)
        return outcome.value if self._may_stray or not outcome.strayed else None

    def values(self, chain: Chain, scopes: Sequence[RuleScope]) -> list[Any]:
        return [next((v for option in chain if (v := self.value(option, scope)) is not None), None) for scope in scopes]

    def element(self, chain: Chain, scope: RuleScope) -> Element | None:
        """What the chain's value is read from, if that is markup."""
        option = next((option for option in chain if self.value(option, scope) is not None), None)
        if option is None:
            return None
        match = self._field(option, scope).read(scope._replace(day=date.max)).match
        return match if isinstance(match, Element) else None

    def is_misplaced(self, element: Element) -> bool:
        if is_aside(element):
            return not self.was_aside
        is_paid = self.rule.type == "price" and self.role in TO_PAY
        return is_paid and (is_old_price(element) or is_for_some_buyers(element))

    def _field(self, option: Written, scope: RuleScope) -> Field:
        if (key := (repr(option), scope.row is not None)) not in self._fields:
            rule = FieldRule.model_validate(self._common | {"first_of": [option]})
            self._fields[key] = Field(rule, name=self.name, in_row=key[1], hints=self._hints)
        return self._fields[key]
