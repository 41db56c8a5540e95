"""What a page should give today, from what it gave on a good day."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from teiten.authoring.suggest.evaluate import amount_of, same
from teiten.authoring.suggest.names import FORMER_WORDS, is_aside, names_of
from teiten.config.rule import Type
from teiten.errors import UnreadableError
from teiten.extract.auto import visible_price
from teiten.extract.auto.stock import visible_stock
from teiten.extract.auto.view import VisiblePage
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.extract.shown.names import is_struck
from teiten.extract.shown.text import without_struck
from teiten.extract.text import text_of
from teiten.extract.types.price import read_price
from teiten.extract.witness import same_value
from teiten.model import Fields, Price
from teiten.page.document import Page
from teiten.page.markup import Element

_CALLED_FORMER = re.compile(
    r"\b(was|rrp|msrp|uvp|statt|vorher|avant|antes|regular|list price|originally)\b|通常|定価|元値|参考価", re.I
)
FOR_SOME = re.compile(r"member|\bclub|subscri|per month|monthly|instal+ment|mitglied|monatl|会員|月々|分割|定期", re.I)
_MOST = 60
FEW = 4  # with fewer pages than this, none are held out and the witness only vetoes


class ExpectedValue(NamedTuple):
    """An item's page today, and one of its values on the good day."""

    url: str
    scope: RuleScope
    page: Page  # to derive rules from: the scope's page, or its row standing alone
    value: Any
    sold_out: bool = False  # today, so that it needs no price
    reduced: bool = False  # `value` is today's lower price, beside which the known one stands struck out
    second: Any = None  # what the second witness reads today, where it agreed with the rule on the good day
    confirmed: bool = False  # `value` is that, and not the known one


def with_reductions(known: ExpectedValue, decimal: str | None) -> ExpectedValue:
    """A struck-out figure agrees with yesterday perfectly, and is the wrong one."""
    was = amount_of(known.value) if known.value is not None else None
    for element in (one for one in _former(known.page) if was and _amount(text_of(one), decimal) == was):
        for now in _beside(element, known.page, decimal):
            if was and now and was / 20 < now < was:
                return known._replace(value={"amount": now, "currency": known.value["currency"]}, reduced=True)
    return known


def undisputed(second: Fields, page: Page, name: str, hints: Hints) -> Any:
    """None where the page's data and its visible text differ: either may be a day behind."""
    if name == "price" and (visible := page.memo(visible_price)):
        return second.get(name) if same_value(name, visible[1], second.get(name)) else None
    if name == "in_stock" and visible_stock(page.memo(VisiblePage), hints.words).stated not in (None, second.get(name)):
        return None
    if name == "title" and (heading := page.memo(VisiblePage).heading) is not None:
        return second.get(name) if same(text_of(heading), second.get(name), "text") else None
    return second.get(name)


def with_witness(knowns: Sequence[ExpectedValue], name: str) -> list[ExpectedValue]:
    """What the page shows a shopper today is expected, unless the new design has misled the witness too."""
    heard = [one for one in knowns if one.second is not None and one.value is not None]
    if len(heard) >= FEW and 2 * sum(same_value(name, one.value, one.second) for one in heard) < len(heard):
        return [one._replace(second=None) for one in knowns]

    def expected(one: ExpectedValue) -> ExpectedValue:
        if (
            len(heard) < FEW
            or one.second is None
            or one.value is None
            or one.reduced
            or same(one.value, one.second, kind)
        ):
            return one
        value = one.value | {"amount": one.second["amount"]} if kind == "price" else one.second
        return one._replace(value=value, confirmed=True)

    kind: Type = "text" if name == "title" else "stock" if name == "in_stock" else "price"
    return list(map(expected, knowns))


def with_unmarked_reductions(knowns: Sequence[ExpectedValue]) -> Sequence[ExpectedValue]:
    """A lower price that stands out on some pages is a sale. On all of them it may be the price without tax."""
    lower = [lower_price(known) for known in knowns]
    if sum(price is not None for price in lower) > 0.8 * len(knowns):
        return knowns
    return [
        known._replace(value=price, reduced=True) if price else known
        for known, price in zip(knowns, lower, strict=True)
    ]


def lower_price(known: ExpectedValue) -> Price | None:
    """What the page offers every buyer, if that is below the known price and the known price is still beside it."""
    visible = None if known.reduced or not isinstance(known.value, dict) else known.page.memo(visible_price)
    if not visible or not known.value["amount"] / 3 < visible[1]["amount"] < known.value["amount"]:
        return None
    beside = (*visible[0].itersiblings("*", preceding=True), *visible[0].itersiblings("*"))
    shown = any(_amount(text_of(one), None) == known.value["amount"] for one in beside[:20])
    return visible[1] | {"currency": known.value["currency"]} if shown and not is_for_some_buyers(visible[0]) else None


def is_old_price(element: Element) -> bool:
    for one in (element, *islice(element.iterancestors(), 2)):
        if is_struck(one) or FORMER_WORDS.search(names_of(one)):
            return True
    parent = element.getparent()
    before = element.getprevious()
    lead = (parent.text if parent is not None else "") if before is None else before.tail or text_of(before)
    # A label belongs to the figure after it, unless it holds a figure of its own.
    label = lead if lead and len(lead) < 30 and not re.search(r"\d", lead) else ""
    return bool(_CALLED_FORMER.search(label + re.split(r"\d", text_of(element)[:30])[0]))


def is_for_some_buyers(element: Element) -> bool:
    """A members' price or an instalment can equal the price on many items."""
    label = element.getprevious()
    words = [
        text_of(element)[:40],
        *([] if label is None or re.search(r"\d", text_of(label)) else [text_of(label)[:30]]),
    ]
    return bool(FOR_SOME.search(" ".join([names_of(element), *(re.split(r"\d", one)[0] for one in words)])))


def _former(page: Page) -> Iterator[Element]:
    figures = (one for one in page.tree.iter("*") if one.text and len(one.text) < 40 and re.search(r"\d", one.text))
    return islice((one for one in figures if is_old_price(one) and not is_aside(one)), _MOST)


def _beside(element: Element, page: Page, decimal: str | None) -> Iterator[Decimal | None]:
    for outer in islice(element.iterancestors(), 3):
        if len(text := without_struck(outer)) < 80:
            yield _amount(text, decimal)
    if visible := page.memo(visible_price):
        yield visible[1]["amount"]


def _amount(text: str, decimal: str | None) -> Decimal | None:
    with suppress(UnreadableError):
        return read_price(text, decimal)["amount"]
    with suppress(UnreadableError):  # a figure that is called the old price, with no other beside it
        return read_price(_CALLED_FORMER.sub("", text), decimal)["amount"]
    return None
