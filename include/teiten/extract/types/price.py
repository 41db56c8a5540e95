"""The type `price`: among the figures in a text, the one that a buyer pays."""

import re
from collections.abc import Callable
from decimal import Decimal

from teiten.errors import UnreadableError
from teiten.extract.hints import NO_HINTS, Hints
from teiten.extract.text import shortened
from teiten.extract.types.currency import currencies_of, is_rare_sign
from teiten.extract.types.figures import Figure, figures_in, share_signs
from teiten.extract.types.locale import TWO_WAYS, Locale, precision
from teiten.extract.types.number import plain, value_of
from teiten.extract.types.roles import ROLES, assign_roles, role_in
from teiten.extract.words import Vocabulary
from teiten.model import Price
from teiten.page.document import Page

LONGEST = 2000
PAID = ("paid", "regular")


class NoPriceError(UnreadableError):
    """Text such as "Sold out", as against prices that cannot be told apart."""


class OtherRoleError(NoPriceError):
    """The amount is not the one that anyone pays today."""

    @classmethod
    def of(cls, amount: Figure, text: str) -> "OtherRoleError":
        cause = f'by the words "{shortened(amount.words)}"; if it is the price, add them under words.paid'
        return cls(f'"{shortened(text)}" is {ROLES[amount.role]}' + f", {cause}" * bool(amount.words))


class PriceReader:
    """Reads the amounts of one page, or of a text by itself."""

    def __init__(self, decimal: str | None = None, hints: Hints = NO_HINTS, page: Page | None = None) -> None:
        self._decimal, self._hints, self._page = decimal, hints, page

    def amounts_in(self, text: str) -> tuple[str, list[Figure]]:
        """The text as their positions count it, and the amounts with their roles."""
        if len(text) > LONGEST:
            raise UnreadableError(f'"{shortened(text)}" is too long to be a price; narrow the rule')
        folded, words = " ".join(plain(text).split()), self._hints.words
        folded = "0" if is_free(folded, words) else folded
        share_signs(figures := figures_in(folded), folded, words)
        amounts = [figure for figure in figures if figure.signs] or bare_amounts(figures, folded, 0, len(folded), words)
        assign_roles(amounts, folded.replace("İ", "i").lower(), words)
        return folded, amounts

    def choose(self, amounts: list[Figure], text: str) -> Figure:
        """The one that is paid. Where none is, another is given with its role, since a rule may have aimed at it."""
        left = [one for one in amounts if one.role != "threshold" and (one.role != "discount" or one.labelled)]
        if not left:
            raise (
                OtherRoleError.of(amounts[0], text) if amounts else NoPriceError(f'"{shortened(text)}" holds no price')
            )
        preferences: tuple[Callable[[Figure], bool], ...] = (
            lambda one: one.role in PAID or (one.role == "per_unit" and not one.bracketed),
            lambda one: one.role in PAID,
            lambda one: one.role == "paid",
            lambda one: not one.untaxed,
            lambda one: one.said,
            # A closing "incl. VAT" speaks of all the amounts that stand side by side.
            lambda one: one.taxed and not (one.joined or one.ends_range),
        )
        for preferred in preferences if len(left) > 1 else ():
            left = list(filter(preferred, left)) or left
        if len(left) == 1:
            return left[0]
        # A conversion into another currency follows the price itself.
        prices = [(one, self.price_of(one)) for one in left]
        prices = [(one, price) for one, price in prices if price["currency"] == prices[0][1]["currency"]]
        lowest = min(prices, key=lambda pair: pair[1]["amount"])
        is_range = len(prices) == 2 and prices[1][0].ends_range
        if not is_range and any(price["amount"] != lowest[1]["amount"] and not one.ends_range for one, price in prices):
            raise UnreadableError(f'"{shortened(text)}" holds several prices; narrow the rule, or use a regex')
        return lowest[0]

    def price_of(self, figure: Figure) -> Price:
        currency, decimal = self._currency(figure.signs), self._decimal
        if not decimal and TWO_WAYS.fullmatch(figure.digits):
            if self._page:
                follows = bool(figure.signs) and figure.start == figure.at
                locale = self._page.memo(Locale)
                decimal = locale.decimal_mark(figure.digits, currency, money=True, sign_follows=follows)
            elif currency and precision(currency) == 3:
                decimal = "."
        return {"amount": without_noise(value_of(figure.digits, decimal, lone_point_groups=True)), "currency": currency}

    def _currency(self, signs: list[str]) -> str | None:
        """The site file has the first word where the sign leaves it open, and then the page."""
        alone, possible = currencies_of(signs) if signs else (None, None)
        if possible is not None and len(possible) == 1:
            return alone
        if self._hints.currency and (not possible or self._hints.currency in possible):
            return self._hints.currency
        return (self._page and self._page.memo(Locale).currency(possible)) or alone


def read_price(text: str, decimal: str | None = None, hints: Hints = NO_HINTS, page: Page | None = None) -> Price:
    reader = PriceReader(decimal, hints, page)
    return reader.price_of(reader.choose(reader.amounts_in(text)[1], text))


def is_free(text: str, words: Vocabulary) -> bool:
    return not text[-1:].isdecimal() and bool(words.pattern("free").fullmatch(text.lower().rstrip("!")))


def without_noise(amount: Decimal) -> Decimal:
    """A float that a shop's program has printed whole, such as 19.990000000000002."""
    return round(amount, 6).normalize() + 0 if len(amount.as_tuple().digits) > 15 else amount


def bare_amounts(figures: list[Figure], text: str, start: int, end: int, words: Vocabulary) -> list[Figure]:
    """Figures with no sure sign are money only if nothing between `start` and `end` says what else they count."""
    figures = [one for one in figures if start <= one.at < end and not text[one.end :].lstrip().startswith("%")]
    edges = [start, *(edge for figure in figures for edge in (figure.start, figure.end)), end]
    for at, (left, right) in enumerate(zip(edges[::2], edges[1::2], strict=True)):
        word = text[left:right].strip(" .:*\n\u200f")
        if not re.search(r"[^\s\x21-\x23\x25-\x2f\x3a-\x40–—~→⇒【】]", word):
            continue
        if figures and is_rare_sign(sign := _last_word(word, words)):
            beside = figures[min(at, len(figures) - 1) if at == 0 or figures[at - 1].signs else at - 1]
            beside.signs = [sign]
        elif re.search(r"\w", _without_labels(word, words)) and not (at < len(figures) and role_in(word, words)):
            return []
    return figures


def _last_word(text: str, words: Vocabulary) -> str:
    """The text itself, or its one word that is no label."""
    unknown = [word for word in text.split() if re.search(r"\w", _without_labels(word, words))]
    return text if " " not in text or len(unknown) != 1 else unknown[0].strip(".")


def _without_labels(text: str, words: Vocabulary) -> str:
    rest = re.sub(r"[\d.,]+ ?% ?(?:off|オフ)?", "", text.lower())
    for kind in ("without_tax", "with_tax", "paid", "label", "filler", "range"):
        rest = words.pattern(kind).sub("", rest)
    return rest
