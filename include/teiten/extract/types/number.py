"""Figures as shops write them, and the types `integer` and `number`."""

import re
from decimal import Decimal
from unicodedata import normalize

from teiten.errors import UnreadableError
from teiten.extract.text import shortened

LIMIT = 10**15
# Yen are never grouped by spaces, so "¥980 100pt" is two figures.
_SPACED = r"(?<![¥\\])\d{1,3}(?:[ ']\d{3}(?![\d円]))+(?:[.,]\d+)?"
_DIGITS = rf"(?:{_SPACED}|\d+(?:[.,']\d+)*|(?<![\w.,)])[.,]\d+)"
FIGURE = re.compile(rf"(?:{_DIGITS}(?:[千百]?[兆億万]|[千百]))+(?:\d[\d,]*(?<!,))?|{_DIGITS}")
_UNITS = {"兆": 10**12, "億": 10**8, "万": 10**4, "千": 1000, "百": 100}
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '])(?:\d{3}\1)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3}")
_BEFORE_FOLDING = str.maketrans({"’": "'", "ʼ": "'", "´": "'", "−": "-", "〜": "~", "萬": "万"})
# NFKC would turn these into digits of the figure beside them.
_RAISED = re.compile("[²³¹⁰⁴-⁹①-⑳]")
_MINUS = re.compile(r"(?<![\w-])[-▲]\Z")


def plain(text: str) -> str:
    """Full-width forms, odd spaces and apostrophes as their ASCII counterparts."""
    if text.isascii():
        return text
    text = _RAISED.sub("", text.translate(_BEFORE_FOLDING)).replace("㎡", "sqm").replace("㎥", "cbm")
    return normalize("NFKC", text)


def value_of(figure: str, decimal: str | None, *, lone_point_groups: bool) -> Decimal:
    """`lone_point_groups` says whether 1.299 is a thousand and more, where no decimal mark is given."""
    if len(figure) > 40:
        raise UnreadableError(f'"{shortened(figure)}" has too many digits')
    if any(unit in figure for unit in _UNITS):
        value = _with_units(figure)
    else:
        value = _digits(figure, decimal or _decimal_mark(figure, lone_point_groups))
    if value >= LIMIT:
        raise UnreadableError(f'"{figure}" is too large; the limit is 15 digits')
    return value


def _with_units(figure: str) -> Decimal:
    total = section = Decimal(0)
    for digits, unit in re.findall(r"([\d.,' ]*)([兆億万千百]?)", figure):
        value = _digits(digits, ".") if digits else 0
        if unit and unit in "兆億万":
            total, section = total + (section + value) * _UNITS[unit], Decimal(0)
        else:
            section += value * _UNITS.get(unit, 1)
    total += section
    return Decimal(int(total)) if total == int(total) else total


def _decimal_mark(figure: str, lone_point_groups: bool) -> str | None:
    if _GROUPED.fullmatch(figure) and (lone_point_groups or figure.count(".") != 1):
        return None
    return next((character for character in reversed(figure) if character in ".,"), None)


def _digits(figure: str, mark: str | None) -> Decimal:
    whole, _, fraction = figure.partition(mark) if mark else (figure, "", "")
    if not (not whole or whole.isdecimal() or _GROUPED.fullmatch(whole)) or (fraction and not fraction.isdecimal()):
        with_mark = f' with "{mark}" as its decimal mark' if mark else ""
        raise UnreadableError(f'"{figure}" is not a number{with_mark}')
    return Decimal((re.sub(r"\D", "", whole) or "0") + (f".{fraction}" if fraction else ""))


def _only_figure(text: str, decimal: str | None, *, lone_point_groups: bool) -> Decimal:
    folded = plain(text)
    values = set()
    for figure in FIGURE.finditer(folded):
        value = value_of(figure[0], decimal, lone_point_groups=lone_point_groups)
        values.add(-value if _MINUS.search(folded[max(figure.start() - 2, 0) : figure.start()]) else value)
    if not values:
        raise UnreadableError(f'"{shortened(text)}" holds no number')
    if len(values) > 1 or re.search(r"\d ?[kKM]\b", folded):
        raise UnreadableError(f'"{shortened(text)}" is not one plain number; pick one with a regex')
    return values.pop()


def read_number(text: str, decimal: str | None = None) -> Decimal:
    return _only_figure(text, decimal, lone_point_groups=False)


def read_integer(text: str, decimal: str | None = None) -> int:
    value = _only_figure(text, decimal, lone_point_groups=True)
    if value != int(value):
        raise UnreadableError(f'"{shortened(text)}" is not a whole number')
    return int(value)
