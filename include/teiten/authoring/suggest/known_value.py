"""A known value: whether a text may hold it, and the regexes that would cut it out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from teiten.authoring.suggest.evaluate import AMOUNTS, Written, amount_of, field_for, folded, read, same
from teiten.config.rule import Type
from teiten.errors import UnreadableError
from teiten.extract.scope import RuleScope
from teiten.extract.types.number import plain
from teiten.extract.types.stock import read_stock
from teiten.page.document import Page
from teiten.page.markup import Element

_FIGURE = r"\d(?:[\d,.]*\d)?"
_SHAPES = {
    "price": rf"[$£€¥￥]?{_FIGURE}(?: ?[円€])?",
    "number": _FIGURE,
    "integer": _FIGURE,
    "date": r"\d+[-/.年]\d+[-/.月]\d+日?",
}


class KnownValue:
    def __init__(self, page: Page, value: Any, type: Type, decimal: str | None) -> None:
        self.page, self.value, self.type, self._decimal = page, value, type, decimal
        self.amount = amount_of(value) if type in AMOUNTS else None
        self._text = folded(re.sub("<[^>]*>", "", str(value)) if type == "html" else str(value))
        self._file = str(value).partition("?")[0].rstrip("/").rpartition("/")[2]
        whole = f"{int(abs(self.amount or Decimal())):,}".replace(",", "[.,' ]?")
        self._digits = re.compile(rf"(?<!\d){whole}(?!\d)")
        self._itself = field_for({"xpath": "."}, type, decimal)

    def may_be_in(self, text: str) -> bool:
        """A cheap test, true of a part of the value too, since markup can split one."""
        match self.type:
            case "text" | "multiline" | "html" | "gtin":
                part = folded(text)
                return self._text in part or (len(part) > 2 and self._text.startswith(part))
            case "stock":
                with suppress(UnreadableError):
                    return len(text) < 120 and not text.strip().isdecimal() and read_stock(text) == self.value
                return False
            case "url":
                return self._file in text or (not text.isascii() and self.page.resolve(text) == self.value)
            case "date":
                return self._text[:4] in plain(text)
            case _:
                return self._digits.search(plain(text)) is not None

    def is_read_by(self, rule: Written) -> bool:
        return same(read(rule, self.page, self.type, self._decimal), self.value, self.type)

    def is_in(self, element: Element, rule: Written | None = None) -> bool:
        """The rule is relative to the element, which spares a search of the page."""
        field = field_for(rule, self.type, self._decimal) if rule else self._itself
        return same(field.read(RuleScope(self.page, element)).value, self.value, self.type)

    def regexes(self, text: str) -> Iterator[str]:
        """Unverified. Each holds on to the words around the value, and to none of its own."""
        if self.type == "text":
            found, shape = re.escape(str(self.value)), ""
        elif self.type in _SHAPES:
            found = shape = _SHAPES[self.type]
        else:
            return
        for match in re.finditer(found, text):
            if not self.may_be_in(match[0]):
                continue
            lead = re.search(r"(?:[^\W\d]{1,12}[^\w]{0,3}|[^\w]{1,3})\Z", text[: match.start()][-20:])
            trail = re.match(r" ?[^\w\s]|\s?[^\W\d]{1,12}", text[match.end() :])
            before, after = _literal(lead[0] if lead else ""), _literal(trail[0] if trail else "")
            if code := shape or (r"[A-Za-z0-9][A-Za-z0-9_./-]*" if re.fullmatch(r"[\w./-]+", match[0], re.A) else ""):
                yield from ([f"{before}({code})"] if before.strip() else []) + [f"({code}){after}"] * bool(after)
            if not shape and (before.strip() or not match.start()) and (after or match.end() == len(text)):
                yield f"{before or '^'}(.+?){after or '$'}"


def _literal(text: str) -> str:
    return re.escape(text).replace("\\ ", " ").replace("\\-", "-").replace("\\#", "#")
