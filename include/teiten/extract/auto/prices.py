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
from teiten.extract.hints import Hints
from teiten.extract.shown import names
from teiten.extract.shown.amounts import give_roles
from teiten.extract.types.figures import Figure, figures_in, share_signs
from teiten.extract.types.price import PAID, PriceReader, bare_amounts
from teiten.model import Price
from teiten.page.markup import Element

LIKELY = 2.0
SURE = 5.0
_BEFORE_NAME, _AFTER_NAME = 4000, 20_000
_MOST_AMOUNTS = 150
_LARGE_TYPE = re.compile(r"font(?:-size)?\s*:[^;]*?\b(?:1[89]|[2-6]\d)(?:px|pt)")


@dataclass(slots=True, eq=False)
class Amount:
    """A figure on the visible page, with how much it looks like the price."""

    price: Price
    figure: Figure
    element: Element
    score: float = 0
    undercut: bool = False  # by a lower amount beside it, with nothing to say that it is an old price
    in_card: bool = False

    @property
    def former(self) -> bool:
        return self.figure.role == "former"

    @property
    def for_some(self) -> bool:
        """Whether it is a price for something else than one new piece, for anyone, today."""
        return (
            self.figure.role in ("members", "instalment", "bulk", "used", "lowest", "add_on")
            and not self.figure.by_name
        )


def amounts_on(view: VisiblePage, hints: Hints) -> list[Amount]:
    """The likeliest first."""
    figures = figures_in(view.text, max(view.anchor - _BEFORE_NAME, 0), view.anchor + _AFTER_NAME)
    share_signs(figures, view.text, hints.words)
    money = [figure for figure in figures if figure.signs or _is_bare_price(view, figure, hints)]
    money = sorted(money, key=lambda figure: view.remoteness(figure.start))[:_MOST_AMOUNTS]
    money.sort(key=lambda figure: figure.start)
    give_roles(money, view, hints.words, view.page)
    reader, amounts = PriceReader(None, hints, view.page), list[Amount]()
    for figure in money:
        try:
            price = reader.price_of(figure)
        except UnreadableError:
            continue
        if price["amount"]:
            amounts.append(amount := Amount(price, figure, view.element_at(figure.at), 0 if figure.signs else -1))
            _weigh(amount, view)
    _weigh_together(amounts, view)
    return sorted(amounts, key=lambda amount: -amount.score)


def _is_bare_price(view: VisiblePage, figure: Figure, hints: Hints) -> bool:
    """A figure with no sure sign, alone in an element that calls itself a price. The sign is often drawn by CSS."""
    element = view.element_at(figure.at)
    if view.size_of(element) > len(figure.digits) + 8 or (figure.digits.isdecimal() and len(figure.digits) < 2):
        return False
    if not any(names.PRICE.search(_names(one)) for one in view.close_around(element, 30)):
        return False
    return bool(bare_amounts([figure], view.text, *view.spans[element], hints.words))


def _names(element: Element) -> str:
    hooks = (element.get(name, "") for name in ("itemprop", "data-testid", "data-test", "data-price-type"))
    return " ".join((names.names_of(element), *hooks)).lower()


def _weigh(amount: Amount, view: VisiblePage) -> None:
    element, figure = amount.element, amount.figure
    close = list(view.close_around(element, 120))
    own = " ".join(_names(one) for one in view.close_around(element, figure.end - figure.start + 22))
    around = " ".join(map(_names, close))
    amount.in_card = view.in_card(element)
    linked = any(map(view.links_away, (*element.iterancestors("a"), *([element] if element.tag == "a" else ()))))
    start, end = view.line_at(figure.start)
    in_heading = view.heading is not None and view.spans[view.heading][0] <= figure.start and figure.end <= view.anchor
    other_role = figure.role not in PAID
    amount.score += (
        5.5
        - 1.3 * math.log(1 + view.remoteness(figure.start) / 60)
        + (2 if names.PRICE.search(own) else 1 if names.PRICE.search(around) else -1)
        + 0.7 * bool(names.CURRENT.search(own))
        + 1.5 * any(_LARGE_TYPE.search(one.get("style", "")) for one in close)
        - (3 if words.NAMES_ASIDE.search(own) else 1.5 if words.NAMES_ASIDE.search(around) else 0)
        + (3 if any(one in view.buttons for one in close) else -3 * linked)
        - 8 * amount.in_card
        - 1.5 * (end - start > 70)
        - 1.5 * (end - start > 160)
        - 2 * in_heading
        + 1.2 * (figure.labelled and not other_role)
        + 0.8 * figure.said
        + 0.8 * figure.taxed
        - 2.5 * (figure.bracketed and not figure.taxed and not other_role)
        - (0 if not other_role else 2.5 if figure.by_name or figure.role == "per_unit" else 8)
    )


def _is_discount(ratio: Decimal, around: str) -> bool:
    return any(abs(100 - 100 * ratio - int(percent)) <= 1 for percent in re.findall(r"(\d\d?) ?%", around))


def _weigh_together(amounts: list[Amount], view: VisiblePage) -> None:
    live = [amount for amount in amounts if amount.score > 0 and amount.figure.role in PAID]
    for first, second in pairwise(live):
        reach = 160 if "regular" in (first.figure.role, second.figure.role) else 45
        if second.figure.start - first.figure.end > reach or first.price["currency"] != second.price["currency"]:
            continue
        low, high = sorted((first, second), key=lambda amount: amount.price["amount"])
        ratio = low.price["amount"] / high.price["amount"]
        side_by_side = not re.search(r"[^\W\d]{3}|[+x×]|\(\Z", view.lower[first.figure.end : second.figure.start])
        regular = high.figure.role == "regular"
        if low.figure.untaxed and not high.figure.untaxed and Decimal("0.75") < ratio < 1:
            high.score = max(high.score, low.score + 0.5)
        elif low is first and second.figure.ends_range:
            low.score = max(low.score, high.score + 0.5)
        elif (
            Decimal("0.2") < ratio < 1
            and (regular or side_by_side or second.figure.said)
            and low.score > high.score - 2.5
            and low.figure.untaxed <= high.figure.untaxed
        ):
            low.score, high.score = max(low.score, high.score), min(low.score, high.score) - 1
            high.undercut = True
            if regular or _is_discount(ratio, view.text[max(first.figure.start - 20, 0) : second.figure.end + 20]):
                high.figure.role = "former"
    repeats = Counter(amount.price["amount"] for amount in live if not amount.undercut)
    struck = {amount.price["amount"] for amount in amounts if amount.former}
    for amount in live:
        amount.score += 0.4 * min(repeats[amount.price["amount"]] - 1, 2) - (amount.price["amount"] in struck) / 2
