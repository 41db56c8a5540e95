"""A cell's text as a value, with what spreadsheets do to figures and codes undone or named."""

import re
from decimal import Decimal
from functools import lru_cache

from stdnum import ean, isbn

from teiten.errors import UnreadableError
from teiten.extract.feed.columns import Column, folded
from teiten.extract.hints import Hints
from teiten.extract.text import shortened
from teiten.extract.types.gtin import read_gtin
from teiten.extract.types.locale import TWO_WAYS, precision
from teiten.extract.types.number import FIGURE, plain
from teiten.extract.types.price import PriceReader
from teiten.model import Price

_EXPONENT = re.compile(r"\d(?:[.,](\d+))?[eE]\+(?!00)(\d\d)")
_AS_TEXT = re.compile(r'="(.*)"|\'(\d+)')
_ERRORS = re.compile(r"#(?:N/A|NV|REF!|BEZUG!|VALUE!|WERT!|NAME\?|DIV/0!|NUM!|NULL!|#+)")


class Cell(str):
    """A cell's text, with what the rest of the feed says of it."""

    __slots__ = ("column", "decimal", "sign")
    column: Column
    decimal: str | None  # the mark of a figure such as 1.250
    sign: str  # the currency, where the text has none

    @classmethod
    def of(cls, text: str, column: Column, decimal: str | None = None, sign: str = "") -> "Cell":
        """Spreadsheets are made to keep a code's zeros by ="007" and '007."""
        kept = _AS_TEXT.fullmatch(text) if text.startswith(("=", "'")) else None
        cell = cls(kept[1] or kept[2] or "" if kept else text)
        cell.column, cell.decimal, cell.sign = column, decimal, sign
        return cell


def undamaged(text: str) -> str:
    if text[:1] == "#" and _ERRORS.fullmatch(text):
        raise UnreadableError(f"{text} is a spreadsheet's error")
    if not (found := _EXPONENT.fullmatch(text)):
        return text
    if len(found[1] or "") != int(found[2]):
        raise UnreadableError(
            f'a spreadsheet has turned a code into "{text}", and its last digits are lost; format the column as text'
        )
    return text[0] + found[1]


def cell_price(text: str, cell: Cell, decimal: str | None, hints: Hints) -> Price:
    price = _price(text, cell.sign, decimal, cell.decimal, hints).copy()
    if cell.column.untaxed:
        price["without_tax"] = True
    return price


@lru_cache(8192)
def _price(text: str, sign: str, given: str | None, seen: str | None, hints: Hints) -> Price:
    if re.match(r"\D{0,4}[-−]\D{0,4}\d", text):
        raise UnreadableError(f'"{shortened(text)}" is below zero')
    if sign:
        known = PriceReader().amounts_in(f"1 {sign.upper() if len(sign) == 3 else sign}")[1]
        if not (known and known[0].signs) or sign == "GBp":  # which is pence
            raise UnreadableError(f'its currency "{shortened(sign)}" is not known')
        hints = hints._replace(currency=PriceReader(None, hints).price_of(known[0])["currency"] or hints.currency)
    reader = PriceReader(given, hints)
    figure = reader.choose(reader.amounts_in(text)[1], text)
    price = reader.price_of(figure)
    if not given and TWO_WAYS.fullmatch(figure.digits) and precision(price["currency"] or "EUR") == 2:
        if not seen and "." in figure.digits and text.isascii():
            raise two_ways(figure.digits)
        price = PriceReader(seen, hints).price_of(figure)
    return price | {"without_tax": True} if figure.untaxed else price


def decimal_for(text: str, cell: Cell) -> str | None:
    """For the types `number` and `integer`."""
    figure = FIGURE.search(plain(text))
    return cell.decimal if figure and TWO_WAYS.fullmatch(figure[0]) else None


def two_ways(digits: str) -> UnreadableError:
    return UnreadableError(f'"{digits}" can be read in two ways, and no other figure tells; set decimal on the field')


def cell_gtin(text: str, cell: Cell) -> str:
    """A spreadsheet takes a barcode for a number, which has no zeros in front."""
    digits, name = re.sub(r"[.,]0+$", "", plain(text)), folded(cell.column.name)
    if not digits.isdecimal():
        return read_gtin(text)
    if len(digits) > 11 and digits.endswith("000000") and digits.strip("0"):
        raise UnreadableError(
            f'"{text}" looks like a barcode that a spreadsheet has rounded; format the column as text'
        )
    if "isbn" in name and len(digits) <= 10 and "gtin" not in name:
        return read_gtin(digits.zfill(10))
    padded = digits.zfill(13 if re.match("ean|jan", name) else 12) if len(digits) > 8 else digits.zfill(8)
    if len(digits) == 10 and isbn.is_valid(digits) and ean.is_valid(padded) and not re.match("ean|jan|upc", name):
        raise UnreadableError(f'"{text}" may be an ISBN, or a barcode that has lost its zeros')
    return padded if len(digits) >= 7 and len(set(digits)) > 1 and ean.is_valid(padded) else read_gtin(digits)


def plain_figure(text: str) -> str:
    """Without an exponent. One of two digits is a code's, and is left for `undamaged`."""
    return f"{Decimal(text.replace(',', '.')):f}" if re.fullmatch(r"\d+(?:[.,]\d+)?[eE][-+]?0?\d", text) else text
