"""Gives the amounts in a shown text the roles that their markup has, beside those that their words give."""

from itertools import islice

from teiten.extract.shown import names
from teiten.extract.shown.styles import Styles
from teiten.extract.shown.text import ShownText
from teiten.extract.types.figures import Figure
from teiten.extract.types.roles import assign_roles
from teiten.extract.words import Vocabulary
from teiten.page.markup import Element


def give_roles(amounts: list[Figure], shown: ShownText, words: Vocabulary, styles: Styles) -> None:
    assign_roles(amounts, shown.lower, words)
    for at, amount in enumerate(amounts):
        earliest = amounts[at - 1].end if at else 0
        latest = amounts[at + 1].start if at + 1 < len(amounts) else len(shown.text)
        element = shown.element_at(amount.at)
        close = list(shown.close_around(element, 120))
        alone = [one for one in close if shown.spans[one][0] >= earliest - 1 and shown.spans[one][1] <= latest + 1]
        named = next(filter(None, (names.role_named(one.get("class", "")) for one in alone)), "")
        if any(map(names.is_struck, close)) or any(map(styles.strike, alone)):
            amount.role, amount.struck = "former", True
        elif amount.role in ("paid", "regular") and _is_on_a_tick_box(element):
            amount.role = "add_on"
        elif named == "without_tax":
            amount.untaxed = not amount.taxed
        elif named and amount.role == "paid" and not amount.said:
            amount.role, amount.by_name = named, True
        amount.said |= amount.role == "paid" and any(one.tag == "ins" for one in alone)


def _is_on_a_tick_box(element: Element) -> bool:
    for label in (one for one in (element, *islice(element.iterancestors(), 4)) if one.tag == "label"):
        beside = [one for one in (label.getprevious(), label.getnext()) if one is not None]
        return any(one.tag == "input" and one.get("type") == "checkbox" for one in (*label.iter("input"), *beside))
    return False
