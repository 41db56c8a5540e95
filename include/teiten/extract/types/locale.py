"""What a page's own evidence says of its figures: which currency a sign is, and which mark is the decimal one."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import cache
from itertools import islice

from teiten.errors import UnreadableError
from teiten.extract.text import text_of
from teiten.extract.types.number import FIGURE, plain, read_number
from teiten.page.document import Page

TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CURRENCY_AFTER = re.compile(rb"""[^<>]{0,24}?["'>]([A-Z]{3})["'<\\]""")
_AMOUNT_AFTER = re.compile(rb"""\\?["']?\s{0,3}(?::|content=)\s{0,3}(\\?["'])?(\d+(?:\.\d+)?)(?![.,]?\d)""")
TELLING = r"(?<![\d.,])(?:\d+([.,])\d\d?|0([.,])\d+|\d{4,}([.,])\d+|\d{1,3}(?:[.,]\d{3})+([.,])\d\d)(?![.,]?\d)"
_MONEY = re.compile(rf"[$£€¥₹] ?{TELLING}|{TELLING} ?(?:[$€]|zł|kr\b|Kč)")
_NOT_COUNTRIES = {"co", "io", "me", "tv", "ai", "cc", "to", "fm", "ly", "ws", "nu", "gg", "sh"}


class Locale:
    """Of one page. Each piece of evidence is looked for only when a figure needs it."""

    def __init__(self, page: Page) -> None:
        self._page, self._marks = page, dict[str, Counter[str]]()
        self._is_json = page.is_json
        tag = "" if self._is_json else page.tree.get("lang") or page.tree.get("xml:lang") or ""
        self._language, *more = re.split("[-_]", tag.strip().lower())
        self._region = next((part.upper() for part in more if len(part) == 2), "TW" * ("hant" in more))

    def currency(self, possible: Collection[str] | None) -> str | None:
        """The one of these that the page is in. With no sign at all, only its data can say."""
        stated = [code for code in self._page.memo(stated_currencies) if possible is None or code in possible]
        if possible is None:
            return stated[0] if len(stated) == 1 else None
        if len(stated) == 1:
            return stated[0]
        ending = self._page.url.split("/")[2].rpartition(".")[2] if self._page.url.startswith("http") else ""
        # Themes come with en-US, wherever the shop is.
        regions = [ending.upper() * (ending not in _NOT_COUNTRIES), self._region * (self._region != "US")]
        fitting = {code for region in regions for code in _currencies_in(region) if code in (stated or possible)}
        if not fitting and self._language != "en" and not self._region:
            fitting = {code for code in _currencies_in(_home_of(self._language)) if code in (stated or possible)}
        if len(found := fitting or set(stated)) > 1 and (fitting or "USD" not in found):
            raise UnreadableError(f"the page says both {' and '.join(sorted(found)[:2])}; set the site's currency")
        return next(iter(found)) if len(found) == 1 else None

    def decimal_mark(self, digits: str, currency: str | None, *, money: bool, sign_follows: bool = False) -> str | None:
        """For a figure that can be read in two ways. None where the page gives no evidence."""
        mark, other = (".", ",") if "." in digits else (",", ".")
        if currency and (places := precision(currency)) != 2:
            return "." if places == 3 else other
        if money and (in_data := self._in_data(digits)):
            return mark if in_data == "decimal" else other
        spoken = _decimal_of(self._language, self._region)
        if spoken == other and (money or mark == ","):
            return other
        if money and mark == "," and not spoken and _usual_mark(currency) == ".":
            return other
        marks = self._marks_beside(digits)
        if len(marks) == 1:
            if not money and spoken and spoken not in marks and spoken == ",":
                raise _two_ways(digits)
            return next(iter(marks))
        usual = _usual_mark(currency) if money else None
        if marks and not spoken and not usual:
            raise _two_ways(digits)
        if spoken and not money:
            return spoken
        # Three decimals are rare in a price, so the language has to agree with the currency.
        if spoken and (usual == mark or currency in _currencies_in(self._region)):
            return mark if mark == "." or sign_follows else other
        if spoken == ".":
            raise _two_ways(digits)
        return mark if usual == mark == "." and currency in self._page.memo(stated_currencies) else None

    def _in_data(self, digits: str) -> str:
        """Which reading the page's data has, unless that only copies the figure."""
        readings = {Decimal(digits.replace(",", ".")): "decimal", Decimal(re.sub("[.,]", "", digits)): "grouped"}
        stated = self._page.memo(_stated_amounts)
        found = {readings.get(Decimal(text)) for text, quoted in stated if text != digits or not quoted} - {None}
        return str(found.pop()) if len(found) == 1 else ""

    def _marks_beside(self, digits: str) -> Counter[str]:
        """The decimal marks of the figures that have only one reading: the other amounts, or the same key's values."""
        named = (
            re.search(rf'("[^"]{{1,40}}")\s*:\s*"[^"\d]{{0,4}}{re.escape(digits)}', self._page.text)
            if self._is_json
            else None
        )
        key = named[1] if named else ""
        if key not in self._marks:
            if key:
                found = re.findall(rf'{re.escape(key)}\s*:\s*"[^"\d]{{0,4}}{TELLING}', self._page.text)
            else:
                found = _MONEY.findall(self._page.memo(whole_text))
            marks = Counter("".join(groups) for groups in found)
            self._marks[key] = Counter({mark: n for mark, n in marks.items() if 5 * n >= marks.total()})
        return self._marks[key]


def whole_text(page: Page) -> str:
    return plain(text_of(page.tree))


def _two_ways(digits: str) -> UnreadableError:
    return UnreadableError(
        f'"{digits}" can be read in two ways, and the page speaks for both; set decimal on the field'
    )


def _after(content: bytes, word: bytes) -> Iterator[int]:
    at = -1
    while (at := content.find(word, at + 1)) >= 0:
        yield at + len(word)


def stated_currencies(page: Page) -> list[str]:
    """In structured data and OpenGraph. They are searched for as bytes, since reading that data costs a whole parse."""
    places = (at for word in (b"priceCurrency", b"price:currency") for at in islice(_after(page.content, word), 200))
    return sorted({found[1].decode() for at in places if (found := _CURRENCY_AFTER.match(page.content, at))})


def _stated_amounts(page: Page) -> set[tuple[str, bool]]:
    places = (at for word in (b'"price', b"price:amount") for at in islice(_after(page.content, word), 200))
    matches = (_AMOUNT_AFTER.match(page.content, at) for at in places)
    return {(found[2].decode(), bool(found[1])) for found in matches if found}


@cache
def precision(currency: str) -> int:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency)


@cache
def _currencies_in(region: str) -> list[str]:
    from babel.core import get_global

    tender: list[tuple[str, object, object, bool]] = get_global("territory_currencies").get(region, [])
    return [code for code, _, end, is_tender in tender if is_tender and end is None]


@cache
def _home_of(language: str) -> str:
    from babel.core import get_global

    return str(get_global("likely_subtags").get(language, "")).rpartition("_")[2]


@cache
def _decimal_of(language: str, region: str) -> str:
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    for name in (f"{language}_{region}", language) if re.fullmatch("[a-z]{2,3}", language) else ():
        try:
            return get_decimal_symbol(name.rstrip("_"))
        except (UnknownLocaleError, ValueError):
            continue
    return ""


@cache
def _usual_mark(currency: str | None) -> str | None:
    """An ISO code begins with its country's."""
    from babel.core import get_global

    if currency in (None, "EUR"):
        return currency and ","
    region = str(currency)[:2]
    return _decimal_of(str(get_global("likely_subtags").get(f"und_{region}", "en")).partition("_")[0], region) or None


def number_on(page: Page, text: str, decimal: str | None) -> Decimal:
    """The type `number`."""
    if not decimal and (figure := FIGURE.search(plain(text))) and TWO_WAYS.fullmatch(figure[0]):
        decimal = page.memo(Locale).decimal_mark(figure[0], None, money=False)
    return read_number(text, decimal)
