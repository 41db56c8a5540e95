"""Gives the amounts in a shown text the roles that their markup has, beside those that their words give."""

import re
from functools import partial
from itertools import islice

from teiten.extract.shown import names
from teiten.extract.shown.styles import Styles
from teiten.extract.shown.text import ShownText, brief_text
from teiten.extract.table import Tables
from teiten.extract.types.figures import Figure, figures_in
from teiten.extract.types.number import plain
from teiten.extract.types.roles import assign_roles, role_in
from teiten.extract.words import Vocabulary
from teiten.page.document import Page
from teiten.page.markup import Element

_OFTEN_BADGES = ("fee", "discount", "threshold", "bulk", "instalment", "add_on")
_STRUCK_PARAGRAPH = re.compile(r"<(?:s|strike)(?:\s[^<>]*)?>\s*<p[\s>]", re.I)


def give_roles(amounts: list[Figure], shown: ShownText, words: Vocabulary, page: Page) -> None:
    assign_roles(amounts, shown.lower, words, partial(_owner, shown))
    for at, amount in enumerate(amounts):
        earliest = amounts[at - 1].end if at else 0
        latest = amounts[at + 1].start if at + 1 < len(amounts) else len(shown.text)
        element = shown.element_at(amount.at)
        close = list(shown.close_around(element, 120))
        alone = [one for one in close if shown.spans[one][0] >= earliest - 1 and shown.spans[one][1] <= latest + 1]
        if amount.role in _OFTEN_BADGES and amount.words and _is_in_a_badge(amount, shown, close):
            amount.role, amount.words = "paid", ""
        _by_column(amount, element, words, page)
        if any(map(names.is_struck, close)) or any(_is_struck_from_outside(one, page) for one in alone):
            amount.role, amount.struck, amount.words = "former", True, ""
        elif amount.role in ("paid", "regular"):
            _by_markup(amount, element, alone)


def _owner(shown: ShownText, position: int, first: Figure, second: Figure) -> Figure | None:
    for start, end in (shown.spans[one] for one in shown.close_around(shown.element_at(position), 120)):
        if within := [one for one in (first, second) if start <= one.at < end]:
            return within[0] if len(within) == 1 else None
    return None


def _is_struck_from_outside(element: Element, page: Page) -> bool:
    """libxml2 ends an <s> where a <p> begins in it, so the tree has the two side by side. A browser does not."""
    before = element.getprevious() if element.tag == "p" else None
    ended = before is not None and before.tag in ("s", "strike") and brief_text(before, 9) == ""
    return bool(ended and _STRUCK_PARAGRAPH.search(page.text)) or page.memo(Styles).strike(element)


def _is_in_a_badge(amount: Figure, shown: ShownText, close: list[Element]) -> bool:
    """Whether its words are a badge beside it, such as "Discount", and so no label."""
    around = shown.close_around(shown.element_at(amount.words_at), 60)
    return any(names.BADGE.search(names.names_of(one)) for one in around if one not in close)


def _by_column(amount: Figure, element: Element, words: Vocabulary, page: Page) -> None:
    cell = next((one for one in (element, *islice(element.iterancestors(), 3)) if one.tag == "td"), None)
    if cell is None or (heading := page.memo(Tables).heading_over(cell)) is None:
        return
    if not (label := plain(brief_text(heading, 40) or "")) or any(one.signs for one in figures_in(label)):
        return
    role = role_in(f"{label}: ", words)
    if role == "without_tax":
        amount.untaxed = True
    elif role or (cell.getprevious() is None and amount.words_at < amount.start):  # those words are the last heading
        amount.role, amount.words = role or "paid", label * bool(role)


def _by_markup(amount: Figure, element: Element, alone: list[Element]) -> None:
    named = next(filter(None, (names.role_named(one.get("class", "")) for one in alone)), "")
    box, own = _box_of(element), " ".join(map(names.names_of, alone[:2]))
    amount.said |= amount.role == "paid" and any(one.tag == "ins" for one in alone)
    if box is not None and box.get("type") == "checkbox":
        amount.role = "add_on"
    elif box is not None and box.get("checked") is None:
        amount.role, amount.by_name = "option", True
    elif named == "without_tax":
        amount.untaxed = not amount.taxed
    elif named and amount.role == "paid" and not amount.said:
        amount.role, amount.by_name = named, True
    elif not amount.said and names.REGULAR.search(own) and names.PRICE.search(own):
        amount.role = "regular"


def _box_of(element: Element) -> Element | None:
    """The tick box or radio button on whose label it stands."""
    for label in (one for one in (element, *islice(element.iterancestors(), 4)) if one.tag == "label"):
        beside = (one for one in (label.getprevious(), label.getnext()) if one is not None and one.tag == "input")
        return next((one for one in (*label.iter("input"), *beside) if one.get("type") in ("checkbox", "radio")), None)
    return None
