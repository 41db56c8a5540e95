"""Weighs each amount on the visible page as the price that a buyer pays for the page's product."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from teiten.errors import UnreadableError
from teiten.extract.auto import words
from teiten.extract.auto.view import VisiblePage
from teiten.extract.surroundings import names_of
from teiten.extract.text import is_struck
from teiten.extract.types import price_words
from teiten.extract.types.price import Figure, figures_in, price_of
from teiten.model import Price
from teiten.page.markup import Element

LIKELY = 2.0
SURE = 5.0
_BEFORE_NAME, _AFTER_NAME = 4000, 20_000
_MOST_AMOUNTS = 150
_LARGE_TYPE = re.compile(r"font(?:-size)?\s*:[^;]*?\b(?:1[89]|[2-6]\d)(?:px|pt)")


@dataclass(slots=True)
class Amount:
    """A figure on the visible page, with how much it looks like the price."""

    price: Price
    element: Element
    start: int
    end: int
    score: float = 0
    former: bool = False
    undercut: bool = False  # by a lower amount beside it, with nothing to say that it is an old price
    untaxed: bool = False
    regular: bool = False  # which is the price, unless a lower one stands beside it
    in_card: bool = False


def amounts_on(view: VisiblePage, currency: str | None) -> list[Amount]:
    """The likeliest first."""
    offset = max(view.anchor - _BEFORE_NAME, 0)
    figures = figures_in(view.text[offset : view.anchor + _AFTER_NAME])
    for first, second in pairwise(figures):
        if not first.signs and view.text[offset + first.end : offset + second.start].strip() in ("-", "–", "~"):
            first.signs = second.signs if len(first.digits) + 2 > len(second.digits) else []
    money = [figure for figure in figures if figure.signs or _is_bare_price(view, figure, offset)]
    money = sorted(money, key=lambda figure: view.remoteness(offset + figure.start))[:_MOST_AMOUNTS]
    amounts: list[Amount] = []
    for figure in sorted(money, key=lambda figure: figure.start):
        try:
            price = price_of(figure, None, currency)
        except UnreadableError:
            continue
        if price["amount"]:
            start, end = offset + figure.start, offset + figure.end
            element = view.element_at(view.text.index(figure.digits, start))
            amounts.append(Amount(price, element, start, end, 0 if figure.signs else -1))
    for index, amount in enumerate(amounts):
        earliest = amounts[index - 1].end if index else 0
        latest = amounts[index + 1].start if index + 1 < len(amounts) else len(view.text)
        _weigh_markup(amount, view)
        _weigh_words(amount, view, earliest, latest)
    _weigh_together(amounts, view)
    return sorted(amounts, key=lambda amount: -amount.score)


def _is_bare_price(view: VisiblePage, figure: Figure, offset: int) -> bool:
    """A figure with no sign, alone in an element that calls itself a price. The sign is often drawn by CSS."""
    element = view.element_at(offset + figure.start)
    if view.size_of(element) > len(figure.digits) + 8 or (figure.digits.isdecimal() and len(figure.digits) < 2):
        return False
    if not re.fullmatch(
        r"[.,:]?[-–]?\*?|\(?税込\)?|[^\d%x()]{1,4}\.?", view.text_in(element).replace(figure.digits, "").strip()
    ):
        return False
    after = view.text[offset + figure.end : offset + figure.end + 2]
    return "%" not in after and any(words.NAMES_PRICE.search(_names(one)) for one in view.close_around(element, 30))


def _names(element: Element) -> str:
    hooks = (element.get(name, "") for name in ("itemprop", "data-testid", "data-test", "data-price-type"))
    return " ".join((names_of(element), *hooks)).lower()


def _weigh_markup(amount: Amount, view: VisiblePage) -> None:
    element = amount.element
    close = list(view.close_around(element, 120))
    own = " ".join(_names(one) for one in view.close_around(element, amount.end - amount.start + 22))
    names = " ".join(map(_names, close))
    amount.former = any(map(is_struck, close))
    amount.regular = bool(words.NAMES_REGULAR.search(own))
    amount.in_card = view.in_card(element)
    linked = any(map(view.links_away, (*element.iterancestors("a"), *([element] if element.tag == "a" else ()))))
    start, end = view.line_at(amount.start)
    amount.score += (
        5.5
        - 1.3 * math.log(1 + view.remoteness(amount.start) / 60)
        + (2 if words.NAMES_PRICE.search(own) else 1 if words.NAMES_PRICE.search(names) else -1)
        + 0.7 * bool(words.NAMES_CURRENT.search(own) or any(one.tag == "ins" for one in close))
        + 1.5 * any(_LARGE_TYPE.search(one.get("style", "")) for one in close)
        - (3 if words.NAMES_ASIDE.search(own) else 1.5 if words.NAMES_ASIDE.search(names) else 0)
        - 3 * linked
        - 8 * amount.in_card
        - 1.5 * (end - start > 70)
        - 1.5 * (end - start > 160)
        - 2 * (amount.end <= view.anchor and view.heading is not None and view.spans[view.heading][0] <= amount.start)
    )


def _weigh_words(amount: Amount, view: VisiblePage, earliest: int, latest: int) -> None:
    line_start, line_end = view.line_at(amount.start)
    before = view.lower[max(earliest, amount.start - 60) : amount.start]
    after = view.lower[amount.end : min(latest, line_end, amount.end + 40)]
    beside = before.rpartition("\n")[2]
    # A label can be in the cell or the line before, if it is all that is there.
    label = before.rstrip().rpartition("\n")[2] if not beside.strip() else beside
    if not beside.strip() and not (label.endswith(":") or len(label) <= 14 or words.PRICE_BEFORE.search(label)):
        label = ""
    if former := price_words.FORMER.search(label) or words.FORMER_BEFORE.search(label):
        regular = re.match(r"reg|normal|通常|定価|prix (?:hab|norm)|precio hab|ord|van|de:", former[0])
        amount.regular |= bool(regular)
        amount.former |= not regular
    aside = (
        price_words.ASIDE_BEFORE.search(label if label.rstrip().endswith(":") or not label.isascii() else beside)
        or words.ASIDE_BEFORE.search(beside)
        or price_words.THRESHOLD_BEFORE.search(beside)
        or (re.search(r"(?:^|[ (:])[-+]\Z", beside) and earliest <= line_start)
        or any(one.match(after) for one in (price_words.ASIDE_AFTER, words.ASIDE_AFTER, price_words.THRESHOLD_AFTER))
    )
    rate = price_words.RATE_BEFORE.search(beside) or price_words.RATE_AFTER.match(after)
    # In "2,000円(税込2,200円)" the words between the amounts speak of the second.
    speaks_on = latest < line_end and (after.count("(") > after.count(")") or after.rstrip().endswith(("税込", ":")))
    leading = re.split(r"[)/|]", label)[-1] if earliest > line_start else label
    tax = f"{leading} {after.rpartition('(')[0] if speaks_on else after}"
    taxed = bool(price_words.WITH_TAX.search(tax))
    amount.untaxed = not taxed and bool(price_words.WITHOUT_TAX.search(tax) or (speaks_on and "税込" in after))
    amount.score += (
        1.2 * bool(words.PRICE_BEFORE.search(label))
        + 0.8 * bool(price_words.CURRENT.search(label))
        + 0.8 * taxed
        - 6 * bool(aside)
        - 2.5 * bool(rate or (beside.endswith("(") and not taxed))
        - 8 * amount.former
    )


def _is_discount(ratio: Decimal, around: str) -> bool:
    return any(abs(100 - 100 * ratio - int(percent)) <= 1 for percent in re.findall(r"(\d\d?) ?%", around))


def _weigh_together(amounts: list[Amount], view: VisiblePage) -> None:
    live = [amount for amount in amounts if amount.score > 0 and not amount.former]
    for first, second in pairwise(live):
        if second.start - first.end > 45 or first.price["currency"] != second.price["currency"]:
            continue
        low, high = sorted((first, second), key=lambda amount: amount.price["amount"])
        ratio = low.price["amount"] / high.price["amount"]
        between = view.lower[first.end : second.start]
        side_by_side = not re.search(r"[^\W\d]{3}|[+x×]|\(\Z", between)
        paired = high.regular or side_by_side or price_words.CURRENT.search(between)
        if low.untaxed and not high.untaxed and Decimal("0.75") < ratio < 1:
            high.score = max(high.score, low.score + 0.5)
        elif low is first and price_words.RANGE.fullmatch(between):
            low.score = max(low.score, high.score + 0.5)
        elif Decimal("0.2") < ratio < 1 and paired and low.score > high.score - 2.5 and low.untaxed <= high.untaxed:
            low.score, high.score = max(low.score, high.score), min(low.score, high.score) - 1
            high.undercut = True
            high.former = high.regular or _is_discount(ratio, view.text[max(first.start - 20, 0) : second.end + 20])
    repeats = Counter(amount.price["amount"] for amount in live if not amount.undercut)
    struck = {amount.price["amount"] for amount in amounts if amount.former}
    for amount in live:
        amount.score += 0.4 * min(repeats[amount.price["amount"]] - 1, 2) - (amount.price["amount"] in struck) / 2
