"""One field's rule, compiled: from a page or a row to a typed value."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import islice
from math import isfinite
from typing import Any

from teiten.config.rule import AmountRule, FieldRule
from teiten.errors import MaskedError, RunawayError, UnreadableError
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.pattern import kept_span
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option, options
from teiten.extract.shown.matches import Aim, Placed, is_hidden
from teiten.extract.shown.price import SeenAmounts, ShownPrice
from teiten.extract.shown.text import ShownText, brief_text, without_struck
from teiten.extract.text import shortened, text_of, tidy, unescaped
from teiten.extract.types.date import read_date, read_time
from teiten.extract.types.gtin import read_gtin
from teiten.extract.types.locale import number_on
from teiten.extract.types.number import read_integer
from teiten.extract.types.price import NoPriceError, OtherRoleError
from teiten.extract.types.stock import read_stock
from teiten.extract.types.url import address_in, read_url
from teiten.extract.validation import Validation
from teiten.model import Kind
from teiten.page.markup import Element
from teiten.page.masks import is_masked, is_starred, touches_mask, without_masked_params

MAX_VALUE = 100_000
_PLAIN_DECIMAL = re.compile(r"\d+\.\d\d?")


@dataclass(slots=True)
class FieldOutcome:
    """A value, or why there is none."""

    value: Any = None
    why: str = ""
    kind: Kind = "parse"
    missing: bool = False  # the rule found no text, as against text that cannot be read
    priceless: bool = False  # text, but no price in it
    computed: bool = False  # a constant, the address, boolean() or count(), which answer on any page at all
    raw: str = ""  # what the rule matched
    match: Any = None  # where it did
    second_best: bool = False  # hidden, or another kind of amount, so a later match or rule is preferred
    seen: Sequence[SeenAmounts] = ()


NOT_FOLLOWED = FieldOutcome(why="follow leads to no page", missing=True)


class Field:
    """Reads one field from a page or a row."""

    def __init__(self, rule: FieldRule, *, name: str = "", in_row: bool = False, hints: Hints = NO_HINTS) -> None:
        self.rule = rule
        found = options(rule, in_row=in_row, hints=hints, first=not rule.many, decimal=rule.decimal, of_field=True)
        self._options = [_FieldOption(rule, name, one, hints) for one in found]

    def exists_on(self, day: date) -> bool:
        return (self.rule.since or date.min) <= day

    def read(self, scope: RuleScope) -> FieldOutcome:
        """The first value that an option gives; or else the most telling reason why none does."""
        best = None
        for option in (one for one in self._options if one.option.rule.applies_on(scope.day)):
            try:
                outcome = option.read(scope)
            except RunawayError as error:  # the next option's value would depend on how busy the machine is
                return FieldOutcome(why=str(error))
            except MaskedError as error:  # the next option's may be another value
                return FieldOutcome(why=str(error), kind="invalid")
            if not (outcome.why or outcome.second_best):
                return outcome
            if best is None or (bool(outcome.why), outcome.missing) < (bool(best.why), best.missing):
                best = outcome
        return best or FieldOutcome(why=f"no rule of first_of applies on {scope.day}", missing=True)


def outcomes_of(fields: Mapping[str, Field], scopes: dict[str, RuleScope]) -> dict[str, FieldOutcome]:
    """`scopes` has the page and, if there is one, the reply to `follow`."""
    return {
        name: one.read(scopes[one.rule.from_]) if one.rule.from_ in scopes else NOT_FOLLOWED
        for name, one in fields.items()
        if one.exists_on(scopes["page"].day)
    }


class _FieldOption:
    """One source of a field."""

    def __init__(self, rule: FieldRule, name: str, option: Option, hints: Hints) -> None:
        self._rule, self.option, self._hints, self._aim = rule, option, hints, Aim(option.rule)
        self._own = option.rule if isinstance(option.rule, AmountRule) else rule
        self._decimal, self._validation = self._own.decimal or rule.decimal, Validation(rule)
        self._of_the_product = name in ("price", "list_price", "in_stock")
        if rule.type == "price":
            name = "" if rule.many else name
            self._price = ShownPrice(name, option.rule, self._aim, self._decimal, hints)
            self._price_in_data = ShownPrice(name, option.rule, self._aim, ".", hints)

    def read(self, scope: RuleScope) -> FieldOutcome:
        try:
            if self._rule.many:
                matches = list(self.option.select(scope))
                return self._outcome(list(self._aim.outside_templates(matches, scope)) or matches, scope)
            if self._rule.type in ("price", "stock"):
                return self._as_shown(self._aim.placed(self.option.each(scope), scope), scope)
            return self._outcome(list(islice(self._aim.outside_templates(self.option.each(scope), scope), 1)), scope)
        except (RunawayError, MaskedError):
            raise
        except UnreadableError as error:
            return FieldOutcome(why=str(error))

    def _as_shown(self, matches: Iterable[Placed], scope: RuleScope) -> FieldOutcome:
        """The first match that is the product's own, is shown, and is not some other kind of amount."""
        passed_over, other_role, seen = list[Placed](), None, list[SeenAmounts]()
        for placed in matches:
            if placed.hidden or placed.of_another:
                passed_over.append(placed)
                continue
            outcome = self._outcome([placed.match], scope, placed, seen)
            if other_role and other_role.value and not _replaces(outcome, other_role):
                continue
            if not outcome.second_best:
                return outcome
            other_role = outcome if not other_role or (outcome.value and not other_role.value) else other_role
        if other_role:
            return other_role
        for placed in sorted(passed_over, key=lambda one: one.of_another)[:1]:
            if placed.of_another and self._of_the_product:
                return FieldOutcome(why="the rule finds only what belongs to other products", missing=True)
            outcome = self._outcome([placed.match], scope, placed, seen)
            blank = isinstance(outcome.value, dict) and not outcome.value["amount"]
            if blank or (self._rule.type == "stock" and _is_hidden_message(placed, scope)):
                return FieldOutcome(why="the rule finds only what is hidden", missing=True)
            outcome.second_best = True
            return outcome
        return self._outcome([], scope)

    def _outcome(
        self,
        matches: list[Match],
        scope: RuleScope,
        placed: Placed | None = None,
        seen: list[SeenAmounts] | None = None,
    ) -> FieldOutcome:
        raw, seen = "", [] if seen is None else seen
        try:
            texts = [self._text(match, scope) for match in matches]
            raw = texts[0] if len(texts) == 1 else " | ".join(texts)
            if not (pieces := list(self._pieces(matches, texts))):
                why = (
                    f'the regex finds nothing in "{shortened(raw)}"'
                    if any(texts)
                    else "the rule's first match is empty"
                )
                none = "auto finds none that is sure" if self.option.rule.auto else "the rule finds nothing"
                return FieldOutcome(why=why if matches else none, missing=True, raw=raw)
            if (length := sum(len(text) for _, text in pieces)) > MAX_VALUE:
                return FieldOutcome(
                    why=f"the value has {length:,} characters; the limit is {MAX_VALUE:,}", kind="invalid"
                )
            values = [self._value(text, match, placed, scope, seen) for match, text in pieces]
            if fault := next(filter(None, map(self._validation.fault, values)), ""):
                return FieldOutcome(why=fault, kind="invalid", raw=raw)
        except (RunawayError, MaskedError):
            raise
        except UnreadableError as error:
            priceless, other_role = isinstance(error, NoPriceError), isinstance(error, OtherRoleError)
            return FieldOutcome(why=str(error), priceless=priceless, raw=raw, second_best=other_role, seen=seen)
        second_best = bool(seen) and self._price.insists and seen[-1].is_second_best
        source, value = self.option.rule, values if self._rule.many else values[0]
        computed = bool(source.value or source.url or (source.xpath and isinstance(matches[0], bool | float)))
        return FieldOutcome(value, computed=computed, raw=raw, match=matches[0], second_best=second_best, seen=seen)

    def _pieces(self, matches: Sequence[Match], texts: list[str]) -> Iterator[tuple[Match, str]]:
        pattern = self.option.pattern
        for match, text in zip(matches, texts, strict=True):
            if pattern is None or not text:
                spans = [(0, len(text))]
            else:
                found = pattern.search_all(text) if self._rule.many else filter(None, [pattern.search(text)])
                spans = list(map(kept_span, found))
            for start, end in spans:
                if part := text[start:end].strip():
                    self._must_not_be_masked(text, start, end)
                    yield match, part

    def _must_not_be_masked(self, text: str, start: int, end: int) -> None:
        if self._rule.type == "url" and is_masked(text):
            text = without_masked_params(text[start:end])
            start, end = 0, len(text)
        footnote = self._rule.type == "price" and text.endswith("***")
        if touches_mask(text, start, end) or (self._hints.secrets and not footnote and is_starred(text[start:end])):
            raise MaskedError(
                "the value equals or holds one of the site's secrets, so it is masked in the stored page;"
                " change that secret, or write it out if it is none, and fetch the page again"
            )

    def _text(self, match: Match, scope: RuleScope) -> str:
        if isinstance(match, str):
            return tidy(unescaped(match) if self._rule.unescape else match)
        if isinstance(match, Element):
            return self._text_in(match, scope)
        if isinstance(match, bool):
            return str(match).lower()
        if isinstance(match, int | Decimal):
            return f"{Decimal(match):f}"
        if isinstance(match, float):
            return f"{Decimal(f'{match:.15g}'):f}" if isfinite(match) else ""
        if isinstance(match, dict) and isinstance(amount := match.get("amount"), int | float | Decimal | str):
            currency = match.get("currency") or match.get("currencyCode") or ""
            return tidy(f"{self._text(amount, scope)} {currency if self._rule.type == 'price' else ''}")
        raise UnreadableError(f"the rule finds {shortened(str(match))}, which is not one value")

    def _text_in(self, element: Element, scope: RuleScope) -> str:
        kind, pattern = self._rule.type, self.option.pattern
        if kind == "url" and (address := address_in(element)) is not None:
            return tidy(address)
        if kind == "date" and element.get("datetime") and not pattern:
            return read_time(element.get("datetime", ""), text_of(element))
        if kind == "stock" and element.tag in ("link", "img"):
            return tidy(element.get("href") or element.get("alt", ""))
        if kind == "stock" and len(element):
            return tidy(ShownText([element], lambda one: is_hidden(one, scope.page), as_written=True).text)
        if kind == "price" and len(element) and pattern:
            return without_struck(element)
        return unescaped(text_of(element)) if self._rule.unescape else text_of(element)

    def _value(self, text: str, match: Match, placed: Placed | None, scope: RuleScope, seen: list[SeenAmounts]) -> Any:
        # Data for machines has a decimal point, whatever the visible page has.
        own = self._own
        value: Any
        for_machines = not isinstance(match, str | Element) or bool(
            (own.json_ or own.schema_) and _PLAIN_DECIMAL.fullmatch(text)
        )
        if scope.page.is_xml:  # no shopper sees it, so what stands beside a value is no label of it
            for_machines, match = for_machines or bool(_PLAIN_DECIMAL.fullmatch(text)), []
        if self._rule.type != "price":
            value = self._typed(text, "." if for_machines else self._decimal, scope)
        elif isinstance(match, Element | str) and not (for_machines or self.option.pattern):
            whole = placed or Placed(match, match if isinstance(match, Element) else None)
            value = self._price.read(whole, scope, seen)
        else:
            value = (self._price_in_data if for_machines else self._price).read_text(text, scope, seen)
            value |= {"without_tax": True} if isinstance(match, dict) and match.get("without_tax") is True else {}
        if not (divisor := own.divide_by or self._rule.divide_by):
            return value
        return value | {"amount": value["amount"] / divisor} if isinstance(value, dict) else value / divisor

    def _typed(self, text: str, decimal: str | None, scope: RuleScope) -> Any:
        match self._rule.type:
            case "integer":
                return read_integer(text, decimal)
            case "number":
                return number_on(scope.page, text, decimal)
            case "stock":
                return read_stock(text, self._hints.words)
            case "url":
                return read_url(text, scope.page)
            case "date":
                return read_date(text).isoformat()
            case "gtin":
                return read_gtin(text)
        return text


def _replaces(later: FieldOutcome, earlier: FieldOutcome) -> bool:
    """A regular price gives way only to a lower one that is called a price."""
    first = next(one.taken for one in earlier.seen if one.taken)
    if not later.value or first.role != "regular":
        return bool(later.value)
    last = later.seen[-1].taken
    return bool(last and (last.said or last.labelled) and later.value["amount"] < earlier.value["amount"])


def _is_hidden_message(placed: Placed, scope: RuleScope) -> bool:
    """As against data for machines, or a line in a closed tab."""
    if placed.element is None or placed.element.get("itemprop"):
        return False
    path = (placed.element, *islice(placed.element.iterancestors(), 2))
    return any(is_hidden(one, scope.page) and brief_text(one, 100) is not None for one in path)


def key_text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{key_text(value['amount'])} {value['currency'] or ''}".strip()
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
