"""One field's rule, compiled: from a page or a row to a typed value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isfinite
from typing import Any

from teiten.config.rule import AmountRule, FieldRule
from teiten.errors import MaskedError, RunawayError, UnreadableError
from teiten.extract.pattern import kept_span
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option, applying, options
from teiten.extract.text import shortened, text_of, tidy
from teiten.extract.types.date import read_date
from teiten.extract.types.number import read_integer, read_number
from teiten.extract.types.price import NoPriceError, read_price
from teiten.extract.types.stock import read_stock
from teiten.extract.types.url import address_in, read_url
from teiten.extract.validation import Validation
from teiten.model import Kind
from teiten.page.document import Page
from teiten.page.markup import Element
from teiten.page.masks import is_masked, is_starred, touches_mask, without_masked_params

MAX_VALUE = 100_000
_PLAIN_DECIMAL = re.compile(r"\d+\.\d\d?")


@dataclass(frozen=True, slots=True)
class FieldOutcome:
    """A value, or why there is none."""

    value: Any = None
    why: str = ""
    kind: Kind = "parse"
    missing: bool = False  # the rule found no text, as against text that cannot be read
    priceless: bool = False  # text, but no price in it
    computed: bool = False  # a constant, the address, boolean() or count(), which answer on any page at all
    raw: str = ""  # what the rule matched


class Field:
    """Reads one field from a page or a row."""

    def __init__(self, rule: FieldRule, *, in_row: bool, currency: str | None = None, secrets: bool = False) -> None:
        """`secrets` is whether the site is fetched with any."""
        self.rule, self._currency, self._secrets = rule, currency, secrets
        self._options = options(rule, in_row=in_row, currency=currency, first=not rule.many)
        self._validation = Validation(rule)

    def read(self, scope: RuleScope) -> FieldOutcome:
        """The first value that an option gives; or else the most telling reason why none does."""
        failure = None
        for option in applying(self._options, scope):
            try:
                outcome = self._read_by(option, scope)
            except RunawayError as error:  # the next option's value would depend on how busy the machine is
                return FieldOutcome(why=str(error))
            except MaskedError as error:  # the next option's may be another value
                return FieldOutcome(why=str(error), kind="invalid")
            if not outcome.why:
                return outcome
            if failure is None or (failure.missing and not outcome.missing):
                failure = outcome
        return failure or FieldOutcome(why=f"no rule of first_of applies on {scope.day}", missing=True)

    def _read_by(self, option: Option, scope: RuleScope) -> FieldOutcome:
        raw = ""
        try:
            matches = option.select(scope)
            matches = matches if self.rule.many else matches[:1]
            texts = [self._text(match, option) for match in matches]
            raw = texts[0] if len(texts) == 1 else " | ".join(texts)
            pieces = list(self._pieces(option, matches, texts))
            if not pieces:
                why = (
                    f'the regex finds nothing in "{shortened(raw)}"'
                    if any(texts)
                    else "the rule's first match is empty"
                )
                return FieldOutcome(why=why if matches else "the rule finds nothing", missing=True, raw=raw)
            if (length := sum(len(text) for _, text in pieces)) > MAX_VALUE:
                return FieldOutcome(
                    why=f"the value has {length:,} characters; the limit is {MAX_VALUE:,}", kind="invalid"
                )
            values = [self._value(text, match, option, scope.page) for match, text in pieces]
            if fault := next(filter(None, map(self._validation.fault, values)), ""):
                return FieldOutcome(why=fault, kind="invalid", raw=raw)
        except (RunawayError, MaskedError):
            raise
        except UnreadableError as error:
            return FieldOutcome(why=str(error), priceless=isinstance(error, NoPriceError), raw=raw)
        source = option.rule
        computed = bool(source.value or source.url or (source.xpath and isinstance(matches[0], bool | float)))
        return FieldOutcome(values if self.rule.many else values[0], computed=computed, raw=raw)

    def _pieces(self, option: Option, matches: Sequence[Match], texts: list[str]) -> Iterator[tuple[Match, str]]:
        pattern = option.pattern
        for match, text in zip(matches, texts, strict=True):
            if pattern is None or not text:
                spans = [(0, len(text))]
            else:
                found = pattern.search_all(text) if self.rule.many else filter(None, [pattern.search(text)])
                spans = list(map(kept_span, found))
            for start, end in spans:
                if part := text[start:end].strip():
                    self._must_not_be_masked(text, start, end)
                    yield match, part

    def _must_not_be_masked(self, text: str, start: int, end: int) -> None:
        if self.rule.type == "url" and is_masked(text):
            text = without_masked_params(text[start:end])
            start, end = 0, len(text)
        footnote = self.rule.type == "price" and text.endswith("***")
        if touches_mask(text, start, end) or (self._secrets and not footnote and is_starred(text[start:end])):
            raise MaskedError(
                "the value equals or holds one of the site's secrets, so it is masked in the stored page;"
                " change that secret, or write it out if it is none, and fetch the page again"
            )

    def _text(self, match: Match, option: Option) -> str:
        if isinstance(match, str):
            return tidy(match)
        if isinstance(match, Element):
            return self._text_in(match, option)
        if isinstance(match, bool):
            return str(match).lower()
        if isinstance(match, int | Decimal):
            return f"{Decimal(match):f}"
        if isinstance(match, float):
            return f"{Decimal(f'{match:.15g}'):f}" if isfinite(match) else ""
        if isinstance(match, dict) and isinstance(amount := match.get("amount"), int | float | Decimal | str):
            currency = match.get("currency") or match.get("currencyCode") or ""
            return tidy(f"{self._text(amount, option)} {currency if self.rule.type == 'price' else ''}")
        raise UnreadableError(f"the rule finds {shortened(str(match))}, which is not one value")

    def _text_in(self, element: Element, option: Option) -> str:
        if self.rule.type == "url" and (address := address_in(element)) is not None:
            return tidy(address)
        if self.rule.type == "date" and element.get("datetime") and not option.pattern:
            return tidy(element.get("datetime", ""))
        if self.rule.type == "stock" and element.tag in ("link", "img"):
            return tidy(element.get("href") or element.get("alt", ""))
        return text_of(element, as_price=self.rule.type == "price")

    def _value(self, text: str, match: Match, option: Option, page: Page) -> Any:
        own = option.rule if isinstance(option.rule, AmountRule) else self.rule
        # Data for machines has a decimal point, whatever the visible page has.
        for_machines = not isinstance(match, str | Element) or (
            (own.json_ or own.schema_) and _PLAIN_DECIMAL.fullmatch(text)
        )
        value = self._typed(text, "." if for_machines else own.decimal or self.rule.decimal, page)
        if not (divisor := own.divide_by or self.rule.divide_by):
            return value
        return value | {"amount": value["amount"] / divisor} if isinstance(value, dict) else value / divisor

    def _typed(self, text: str, decimal: str | None, page: Page) -> Any:
        match self.rule.type:
            case "text":
                return text
            case "integer":
                return read_integer(text, decimal)
            case "number":
                return read_number(text, decimal)
            case "price":
                return read_price(text, decimal, self._currency)
            case "stock":
                return read_stock(text)
            case "url":
                return read_url(text, page)
            case "date":
                return read_date(text).isoformat()


def key_text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{key_text(value['amount'])} {value['currency'] or ''}".strip()
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
