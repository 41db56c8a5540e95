"""The type `price`: among the figures in a text, the one that a buyer pays."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from teiten.errors import UnreadableError
from teiten.extract.text import shortened
from teiten.extract.types import price_words as words
from teiten.extract.types.currency import ONLY_AFTER, SIGN, THREE_DECIMALS, currency_of
from teiten.extract.types.number import FIGURE, plain, value_of
from teiten.model import Price

_LONGEST = 2000
_CONTEXT = 60
_SIGN_BEFORE = re.compile(rf"(?:({SIGN.pattern}) ?)??({SIGN.pattern})\.? ?\Z")
_SIGN_AFTER = re.compile(rf"(?:[.,:][-–—]{{1,2}})? ?({SIGN.pattern})(?: ?([A-Z]{{3}})\b(?! ?\d))?")
_NO_CENTS = re.compile(r"[.,:][-–—]")
_SIGN_AS_MARK = re.compile(r"(?<![\d.,])(\d+) ?€(\d\d)(?![\d.,]| ?[€%])")
_SPACED_CENTS = re.compile(r"(?<=\d)(?: ([.,]) ?|([.,]) )(\d\d)(?= ?(?:€|zł|kr\b|$))")
_SIZE_AFTER = re.compile(r"([$£€] ?\d{1,3}) (?=\d{3} ?(?:g|ml|mg|[cm]m|pcs|count|pack|sold|reviews|points)\b)")
_NEGATIVE = re.compile(r"(?:^|[ (:])-\Z")


class NoPriceError(UnreadableError):
    """Text such as "Sold out", as against prices that cannot be told apart."""


@dataclass(slots=True)
class Figure:
    """A number in a text, with the signs and words around it."""

    digits: str
    start: int  # with its signs
    end: int
    signs: list[str]
    before: str = ""  # back to the amount before it
    after: str = ""
    own: str = ""  # the part of both that speaks of this amount


def read_price(text: str, decimal: str | None = None, currency: str | None = None) -> Price:
    """`currency` decides where the text has no sign, or one that several currencies share."""
    if len(text) > _LONGEST:
        raise UnreadableError(f'"{shortened(text)}" is too long to be a price; narrow the rule')
    folded = _SIGN_AS_MARK.sub(rf"\1{decimal or ','}\2 €", " ".join(plain(text).split()))
    folded = _SIZE_AFTER.sub(r"\1; ", folded)
    folded = _SPACED_CENTS.sub(r"\1\2\3", folded)
    if words.FREE.fullmatch(folded.lower()):
        folded = "0"
    figures = _payable(_amounts(folded))
    if not figures:
        raise NoPriceError(f'"{shortened(text)}" holds no price')
    prices = [price_of(figure, decimal, currency) for figure in figures]
    # A conversion into another currency follows the price itself.
    prices = [price for price in prices if price["currency"] == prices[0]["currency"]]
    if len(figures) == 2 and words.RANGE.fullmatch(figures[0].after):
        return min(prices, key=lambda price: price["amount"])
    if any(price != prices[0] for price in prices):
        raise UnreadableError(f'"{shortened(text)}" holds several prices; narrow the rule, or pick one with a regex')
    return prices[0]


def price_of(figure: Figure, decimal: str | None, hint: str | None) -> Price:
    currency = currency_of(figure.signs, hint)
    amount = value_of(figure.digits, decimal, lone_point_groups=currency not in THREE_DECIMALS)
    return {"amount": amount, "currency": currency}


def _amounts(text: str) -> list[Figure]:
    """The figures that are money, each with the words around it."""
    figures = figures_in(text)
    for first, second in pairwise(figures):
        gap = text[first.end : second.start].lower()
        starts_range = words.RANGE.fullmatch(gap) and (" " not in gap or text[: first.start] == "")
        if not first.signs and starts_range:
            first.signs = second.signs
        elif not second.signs and re.fullmatch(r" ?\(?税込み?(?:価格)?[ :]*", gap) and text[second.end :][:1] != "%":
            second.signs = first.signs
    amounts = [figure for figure in figures if figure.signs] or _bare(figures, text)
    for index, figure in enumerate(amounts):
        start = amounts[index - 1].end if index else 0
        end = amounts[index + 1].start if index + 1 < len(amounts) else len(text)
        figure.before, figure.after = text[start : figure.start].lower(), text[figure.end : end].lower()
    _share_words(amounts)
    return amounts


def figures_in(text: str) -> list[Figure]:
    figures: list[Figure] = []
    for match in FIGURE.finditer(text):
        figure = Figure(match[0], match.start(), match.end(), [])
        earliest = max(figures[-1].end if figures else 0, figure.start - 12)
        before = _SIGN_BEFORE.search(text, earliest, figure.start)
        if before and before[2] not in ONLY_AFTER:
            figure.start, figure.signs = before.start(), [sign for sign in before.groups() if sign]
        after = _SIGN_AFTER.match(text, figure.end)
        if after and not _belongs_to_next(after, figure, text):
            coded = after[2] and SIGN.fullmatch(after[2])
            figure.end = after.end() if coded else after.end(1)
            figure.signs += [after[1], after[2]] if coded else [after[1]]
        elif dash := _NO_CENTS.match(text, figure.end):
            figure.end = dash.end()
        figures.append(figure)
    return figures


def _belongs_to_next(sign: re.Match[str], figure: Figure, text: str) -> bool:
    """Whether a sign between two figures goes with the second, as in "pack of 2 €5" and unlike "5 € 2 pieces"."""
    if sign[1] in ONLY_AFTER:
        return False
    spaced = text.startswith(" ", sign.end())
    following = FIGURE.match(text, sign.end() + spaced)
    if following is None:
        return bool(figure.signs and not sign[1].isalpha())
    if figure.signs:
        return not (sign[1].isalpha() and not figure.signs[-1].isalpha())
    if _SIGN_AFTER.match(text, following.end()):
        return False
    return not spaced or (figure.digits.isdecimal() and not following[0].isdecimal())


def _bare(figures: list[Figure], text: str) -> list[Figure]:
    """Figures with no currency are money only if nothing beside them says that they count something else."""
    figures = [figure for figure in figures if not text[figure.end :].lstrip().startswith("%")]
    edges = [0, *(edge for figure in figures for edge in (figure.start, figure.end)), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        rest = re.sub(r"[\d.,]+ ?% ?(?:off|オフ)?", "", text[start:end].lower())
        for known in (words.FORMER, words.CURRENT, words.WITH_TAX, words.WITHOUT_TAX, words.PRICE_ONLY):
            rest = known.sub("", rest)
        if re.search(r"\w", rest):
            return []
    return figures


def _share_words(amounts: list[Figure]) -> None:
    """Divides the text between two amounts, since "incl. VAT" can stand before its amount or after it."""
    if not amounts:
        return
    trailing = _mentions_tax(amounts[-1].after) and not _mentions_tax(amounts[0].before)
    amounts[0].own = amounts[0].before
    for first, second in pairwise(amounts):
        gap = first.after
        if gap.rfind("(") > gap.rfind(")"):
            cut = gap.rfind("(")
        elif divider := re.search(r"[)/|,;、→]", gap):
            cut = divider.end()
        elif tax := re.match(r" ?\+ ?\w+", gap):
            cut = tax.end()
        else:
            cut = len(gap) if trailing else 0
        first.own += " " + gap[:cut]
        second.own = gap[cut:]
    amounts[-1].own += " " + amounts[-1].after


def _mentions_tax(text: str) -> bool:
    return bool(words.WITH_TAX.search(text) or words.WITHOUT_TAX.search(text))


def _payable(amounts: list[Figure]) -> list[Figure]:
    """Narrows the amounts by one sign after another. A lone old price or rate stays: the rule may have aimed at it."""
    left = [figure for figure in amounts if not _is_never_a_price(figure, amounts)]
    if len(left) < 2:
        return left
    former = _former(amounts)
    preferences: tuple[Callable[[Figure], object], ...] = (
        lambda f: not (words.ASIDE_BEFORE.search(f.before[-_CONTEXT:]) or words.ASIDE_AFTER.match(f.after)),
        lambda f: f.start not in former,
        lambda f: not (words.RATE_BEFORE.search(f.before[-_CONTEXT:]) or words.RATE_AFTER.match(f.after)),
        lambda f: not words.WITHOUT_TAX.search(f.own),
        lambda f: words.CURRENT.search(f.before[-_CONTEXT:]) and not _has_taxed_twin(f, amounts),
        lambda f: words.WITH_TAX.search(f.own) and not _all_follow_alike(f, amounts),
    )
    for preferred in preferences:
        left = [figure for figure in left if preferred(figure)] or left
    return left


def _is_never_a_price(figure: Figure, amounts: list[Figure]) -> bool:
    ends_range = figure is not amounts[0] and figure.before == "-"
    negative = _NEGATIVE.search(figure.before) and not ends_range
    return bool(negative or words.THRESHOLD_BEFORE.search(figure.before) or words.THRESHOLD_AFTER.match(figure.after))


def _former(amounts: list[Figure]) -> set[int]:
    """Where the old prices start. A word covers the bracket after its figure too, and an arrow all before it."""
    former: set[int] = set()
    for index, figure in enumerate(amounts):
        if re.search(r"[→⇒]|[-=]>", figure.before):
            former |= {earlier.start for earlier in amounts[:index]}
        bracketed = index and amounts[index - 1].start in former and figure.before.lstrip().startswith("(")
        if words.FORMER.search(figure.before[-_CONTEXT:]) or (bracketed and ")" not in figure.before):
            former.add(figure.start)
    return former


def _has_taxed_twin(figure: Figure, amounts: list[Figure]) -> bool:
    """Whether the next amount is this one with tax, as in "特価 1,000円(税込1,100円)"."""
    following = next((other for other in amounts if other.start > figure.start), None)
    return bool(following and following.own.startswith("(") and words.WITH_TAX.search(following.own))


def _all_follow_alike(figure: Figure, amounts: list[Figure]) -> bool:
    """Whether a closing "incl. VAT" speaks of amounts that stand side by side or form a range, and so picks none."""
    side_by_side = not figure.before.strip() or words.RANGE.fullmatch(figure.before)
    return figure is not amounts[0] and bool(side_by_side)
