"""One field's rule, compiled: from a page or a row to a typed value."""

from dataclasses import dataclass
from decimal import Decimal
from math import isfinite
from typing import Any

from teiten.config.rule import FieldRule, Rule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern, kept
from teiten.extract.scope import Scope
from teiten.extract.selector import Match, selector
from teiten.extract.text import shortened, text_of, tidy
from teiten.extract.types.date import read_date
from teiten.extract.types.number import read_integer, read_number
from teiten.extract.types.price import NoPriceError, read_price
from teiten.extract.types.stock import read_stock
from teiten.extract.types.url import address_in, read_url
from teiten.model import Kind
from teiten.page.document import Page
from teiten.page.markup import Element

MAX_VALUE = 100_000


@dataclass(frozen=True, slots=True)
class Outcome:
    """A value, or why there is none."""

    value: Any = None
    why: str = ""
    kind: Kind = "parse"
    missing: bool = False  # the rule found no text, as against text that cannot be read
    priceless: bool = False  # text, but no price in it
    computed: bool = False  # by boolean() or count(), which answer on any page at all


class Field:
    def __init__(self, rule: FieldRule, *, in_row: bool) -> None:
        self.rule = rule
        self._select = selector(rule, in_row=in_row)
        self._pattern = Pattern(rule.regex) if rule.regex is not None else None

    def read(self, scope: Scope) -> Outcome:
        try:
            matches = self._select(scope)
            return (
                self._outcome(matches[0], scope.page)
                if matches
                else Outcome(why="the rule finds nothing", missing=True)
            )
        except UnreadableError as error:
            return Outcome(why=str(error), priceless=isinstance(error, NoPriceError))

    def _outcome(self, match: Match, page: Page) -> Outcome:
        text = self._text(match)
        if not text:
            return Outcome(why="the rule's first match is empty", missing=True)
        if self._pattern:
            found = self._pattern.search(text)
            whole, text = text, kept(found).strip() if found else ""
            if not text:
                return Outcome(why=f'the regex finds nothing in "{shortened(whole)}"', missing=True)
        if len(text) > MAX_VALUE:
            return Outcome(why=f"the value has {len(text):,} characters; the limit is {MAX_VALUE:,}", kind="invalid")
        decimal = "." if isinstance(match, float) else self.rule.decimal
        computed = self.rule.xpath is not None and isinstance(match, bool | float)
        return Outcome(self._scaled(self._typed(text, decimal, page)), computed=computed)

    def _scaled(self, value: Any) -> Any:
        if not (divisor := self.rule.divide_by):
            return value
        return value | {"amount": value["amount"] / divisor} if isinstance(value, dict) else value / divisor

    def _text(self, match: Match) -> str:
        if isinstance(match, str):
            return tidy(match)
        if isinstance(match, bool):
            return str(match).lower()
        if isinstance(match, dict | list):
            raise UnreadableError(f"the rule finds {shortened(str(match))}, not one value; make the path longer")
        if isinstance(match, int):
            return str(match)
        if isinstance(match, float):
            return f"{Decimal(f'{match:.15g}'):f}" if isfinite(match) else ""
        if self.rule.type == "url" and (address := address_in(match)) is not None:
            return tidy(address)
        if self.rule.type == "date" and match.get("datetime") and not self._pattern:
            return tidy(match.get("datetime", ""))
        if self.rule.type == "stock" and match.tag in ("link", "img"):
            return tidy(match.get("href") or match.get("alt", ""))
        return text_of(match, as_price=self.rule.type == "price")

    def _typed(self, text: str, decimal: str | None, page: Page) -> Any:
        match self.rule.type:
            case "text":
                return text
            case "integer":
                return read_integer(text, decimal)
            case "number":
                return read_number(text, decimal)
            case "price":
                return read_price(text, decimal)
            case "stock":
                return read_stock(text)
            case "url":
                return read_url(text, page)
            case "date":
                return read_date(text).isoformat()


class Presence:
    """A rule that only says whether a page is of some kind. An element counts even if it holds no text."""

    def __init__(self, rule: Rule) -> None:
        self._select = selector(rule)
        self._pattern = Pattern(rule.regex) if rule.regex is not None else None

    def on(self, page: Page) -> bool:
        try:
            return any(map(self._counts, self._select(Scope(page))))
        except UnreadableError:
            return False

    def _counts(self, match: Match) -> bool:
        if self._pattern:
            return self._pattern.search(text_of(match) if isinstance(match, Element) else str(match)) is not None
        return isinstance(match, Element) or bool(match)
