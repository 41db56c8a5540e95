"""What one match says: its text, and that text as a value of the field's type."""

import re
from decimal import Decimal
from math import isfinite
from typing import Any

from teiten.config.rule import AmountRule, FieldRule
from teiten.errors import UnreadableError
from teiten.extract.cleaning import from_markup, sanitised
from teiten.extract.feed.cells import Cell, cell_gtin, cell_price, decimal_for, plain_figure, undamaged
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, Option
from teiten.extract.shown.matches import Aim, Placed, is_hidden
from teiten.extract.shown.price import SeenAmounts, ShownPrice
from teiten.extract.shown.text import ShownText, without_struck
from teiten.extract.text import lines_of, markup_in, shortened, text_of, tidy, unescaped
from teiten.extract.types.date import read_date, read_time
from teiten.extract.types.gtin import read_gtin
from teiten.extract.types.locale import number_on
from teiten.extract.types.number import read_integer
from teiten.extract.types.stock import is_closed_button, read_stock
from teiten.extract.types.url import address_in, read_url
from teiten.page.markup import Element

_PLAIN_DECIMAL = re.compile(r"\d+\.\d\d?")


class MatchValues:
    """For one source of a field."""

    def __init__(self, rule: FieldRule, name: str, option: Option, aim: Aim, hints: Hints) -> None:
        self._rule, self._pattern, self._hints = rule, option.pattern, hints
        self._own = option.rule if isinstance(option.rule, AmountRule) else rule
        self._decimal = self._own.decimal or rule.decimal
        self._rewritten = bool(option.pattern or rule.replace or rule.map)
        self.insists = False
        """On the price that is paid."""
        if rule.type == "price":
            name = "" if rule.many else name
            self._price = ShownPrice(name, option.rule, aim, self._decimal, hints)
            self._price_in_data = ShownPrice(name, option.rule, aim, ".", hints)
            self.insists = self._price.insists

    def passes_over(self, seen: list[SeenAmounts]) -> bool:
        """Whether a later match of the rule is preferred to what the last of these gave."""
        return bool(seen) and self._price.passes_over(seen[-1])

    def text(self, match: Match, scope: RuleScope) -> str:
        if isinstance(match, str):
            text, kind = unescaped(match) if self._rule.unescape else match, self._rule.type
            return text.strip() if kind == "html" else from_markup(text) if kind == "multiline" else tidy(text)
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
            return tidy(f"{self.text(amount, scope)} {currency if self._rule.type == 'price' else ''}")
        raise UnreadableError(f"the rule finds {shortened(str(match))}, which is not one value")

    def _text_in(self, element: Element, scope: RuleScope) -> str:
        kind, pattern = self._rule.type, self._pattern
        if kind in ("multiline", "html"):
            if scope.page.is_xml and not len(element):
                return self.text(element.text or "", scope)
            return markup_in(element).strip() if kind == "html" else lines_of(element)
        if kind == "url" and (address := address_in(element)) is not None:
            return tidy(address)
        if kind == "date" and element.get("datetime") and not pattern:
            return read_time(element.get("datetime", ""), text_of(element))
        if kind == "stock" and not pattern and is_closed_button(element):
            return "false"
        if kind == "stock" and element.tag in ("link", "img"):
            return tidy(element.get("href") or element.get("alt", ""))
        if kind == "stock" and len(element):
            return tidy(ShownText([element], lambda one: is_hidden(one, scope.page), as_written=True).text)
        if kind == "price" and len(element) and self._rewritten:
            return without_struck(element)
        return unescaped(text_of(element)) if self._rule.unescape else text_of(element)

    def value(self, text: str, match: Match, placed: Placed | None, scope: RuleScope, seen: list[SeenAmounts]) -> Any:
        own = self._own
        value: Any
        if isinstance(match, Cell):
            value = self._of_a_cell(text, match, scope)
        else:
            # Data for machines has a decimal point, whatever the visible page has. No shopper sees XML either,
            # so what stands beside a value there is no label of it.
            in_xml = scope.page.is_xml
            for_machines = not isinstance(match, str | Element) or bool(
                (own.json_ or own.schema_ or in_xml) and _PLAIN_DECIMAL.fullmatch(text)
            )
            if self._rule.type != "price":
                value = self._typed(text, "." if for_machines else self._decimal, scope)
            elif isinstance(match, Element | str) and not (for_machines or in_xml or self._rewritten):
                whole = placed or Placed(match, match if isinstance(match, Element) else None)
                value = self._price.read(whole, scope, seen)
            else:
                value = (self._price_in_data if for_machines else self._price).read_text(text, scope, seen)
                value |= {"without_tax": True} if isinstance(match, dict) and match.get("without_tax") is True else {}
        if not (divisor := own.divide_by or self._rule.divide_by):
            return value
        divided = Decimal(f"{(value['amount'] if isinstance(value, dict) else value) / divisor:f}")  # 160, not 1.6E+2
        return value | {"amount": divided} if isinstance(value, dict) else divided

    def _of_a_cell(self, text: str, cell: Cell, scope: RuleScope) -> Any:
        kind = self._rule.type
        text = plain_figure(text) if kind in ("price", "number", "integer", "stock") else text
        text = undamaged(text)
        if kind == "price":
            return cell_price(text, cell, self._decimal, self._hints)
        if kind == "gtin":
            return cell_gtin(text, cell)
        text = re.split(r"[\s,;|]+(?=https?://)", text)[0] if kind == "url" else text
        if kind == "url" and not re.match(r"(?i)https?://|/", text):  # "photo.jpg" does not lie beside the feed
            raise UnreadableError(f'"{shortened(text)}" is not an http or https address')
        if kind == "stock" and re.fullmatch(r"-?\d[\d., ]*", text):  # a quantity, below zero if it is oversold
            return not text.startswith("-") and bool(text.strip("0., "))
        return self._typed(text, self._decimal or (decimal_for(text, cell) if kind != "text" else None), scope)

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
                return read_date(text, scope.day if scope.day.year < 9999 else None).isoformat()
            case "gtin":
                return read_gtin(text)
            case "html":
                return sanitised(text, scope.page)
        return text
