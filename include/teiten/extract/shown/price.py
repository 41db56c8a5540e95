"""Reads a price from a rule's matches as a shopper would: with the words and the markup around each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

from teiten.config.rule import Rule
from teiten.errors import UnreadableError
from teiten.extract.hints import Hints
from teiten.extract.scope import RuleScope
from teiten.extract.shown import names
from teiten.extract.shown.amounts import give_roles
from teiten.extract.shown.cards import Cards
from teiten.extract.shown.matches import Aim, Placed, is_hidden
from teiten.extract.shown.text import ShownText, brief_text
from teiten.extract.text import text_of, tidy
from teiten.extract.types.figures import Figure, figures_in, share_signs
from teiten.extract.types.price import LONGEST, PAID, OtherRoleError, PriceReader, bare_amounts, is_free
from teiten.extract.types.roles import ROLES, role_in
from teiten.model import Price
from teiten.page.markup import Element

_CONTEXT = 240
_USED = re.compile(r"\b(?:used|refurbished|pre-?owned|gebraucht|occasion|usado|usato)\b|中古|二手", re.I)


@dataclass
class SeenAmounts:
    """What a match held, and which of it was taken."""

    text: str
    amounts: list[Figure] = field(default_factory=list)
    taken: Figure | None = None
    refused: Figure | None = None
    aimed_at: Figure | None = None  # by the rule, where one beside it was taken in its place

    @property
    def is_second_best(self) -> bool:
        """It counts only where the page has no other."""
        return self.taken is not None and self.taken.role != "paid"

    def what_is(self, figure: Figure) -> str:
        tax = " without tax" if figure.untaxed else " with tax" * figure.taxed
        return f"{self.text[figure.start : figure.end]} is {ROLES[figure.role]}{tax}"

    def described(self) -> Iterator[str]:
        return (self.what_is(one) + " (taken)" * (one is self.taken) for one in self.amounts)


class ShownPrice:
    """For one rule of a field. Only the field `price` insists on the price that is paid."""

    def __init__(self, name: str, rule: Rule, aim: Aim, decimal: str | None, hints: Hints) -> None:
        self._decimal, self._hints = decimal, hints
        words = " ".join((name.replace(" ", "_"), *aim.names))
        old = names.names_old_price(words) or not aim.names.isdisjoint(names.STRUCK) or "line-through" in aim.names
        labels = [rule.label] if rule.label else re.findall(r"""['"]([^'"]+)['"]""", aim.written)
        said = (role_in(label, hints.words) for label in labels if rule.label or not re.fullmatch(r"[a-z_ -]+", label))
        self._role = "former" if old else names.role_named(words) or next(filter(None, said), "")
        self.insists = name == "price" and not self._role
        self._is_the_price = name == hints.the_price and not self._role
        self._marks_tax = name in ("price", "list_price")

    def passes_over(self, seen: SeenAmounts) -> bool:
        return self._is_the_price and seen.taken is not None and seen.taken.role in ("former", "members")

    def read(self, placed: Placed, scope: RuleScope, seen: list[SeenAmounts]) -> Price:
        """Raises OtherRoleError if another match may be the price."""
        reader, element = PriceReader(self._decimal, self._hints, scope.page), placed.element
        if element is None or element.tag in ("meta", "input") or not _is_whole(placed):
            text = text_of(element) if element is placed.match and element is not None else str(placed.match)
            return self.read_text(tidy(text), scope, seen, element)
        shown = self._in_context(element, scope)
        (start, end), words = shown.spans[element], self._hints.words
        if not (own := shown.text_in(element)) or len(own) > LONGEST or is_free(own, words):
            return self.read_text(own or text_of(element), scope, seen, element)
        share_signs(figures := figures_in(shown.text), shown.text, words)
        inside = [one for one in figures if start <= one.at < end]
        if not any(one.signs for one in inside):
            inside = bare_amounts(inside, shown.text, start, end, words)
        else:
            inside = [one for one in inside if one.signs]
        amounts = [one for one in figures if one.signs or one in inside]
        give_roles(amounts, shown, words, scope.page)
        seen.append(noted := SeenAmounts(shown.text, amounts))
        taken = self._choose(reader, inside, tidy(own))
        if self.insists and (taken.role != "paid" or taken.untaxed):
            cards = scope.page.memo(Cards)
            beside = [one for one in amounts if scope.row is not None or cards.around(shown.element_at(one.at)) is None]
            if better := _better(reader, taken, beside):
                taken, noted.aimed_at = better, taken
        return self._taken(reader, taken, noted, scope)

    def read_text(self, text: str, scope: RuleScope, seen: list[SeenAmounts], within: Element | None = None) -> Price:
        reader = PriceReader(self._decimal, self._hints, scope.page)
        folded, amounts = reader.amounts_in(text)
        if within is not None and any(map(names.is_struck, (within, *islice(within.iterancestors(), 2)))):
            for one in amounts:
                one.role = "former"
        seen.append(noted := SeenAmounts(folded, amounts))
        return self._taken(reader, self._choose(reader, amounts, text), noted, scope)

    def _choose(self, reader: PriceReader, amounts: list[Figure], text: str) -> Figure:
        roles = ("former", "regular") if self._role in ("former", "regular") else (self._role,)
        aimed = [one for one in amounts if one.role in roles or (one.untaxed and self._role == "without_tax")]
        return reader.choose(aimed or amounts, text)

    def _taken(self, reader: PriceReader, taken: Figure, noted: SeenAmounts, scope: RuleScope) -> Price:
        if self.insists and not _may_be_paid(taken, scope):
            noted.refused = taken
            raise OtherRoleError.of(taken, noted.text[taken.start : taken.end])
        price, noted.taken = reader.price_of(taken), taken
        if self._marks_tax and (taken.untaxed or (self._role == "without_tax" and not taken.taxed)):
            price["without_tax"] = True
        return price

    def _in_context(self, element: Element, scope: RuleScope) -> ShownText:
        """With as much around it as can hold a label, another price or a badge."""
        root, path, page = element, {element, *element.iterancestors()}, scope.page
        for outer in islice(element.iterancestors(), 4):
            if root is scope.row or outer.tag in ("body", "html") or brief_text(outer, _CONTEXT) is None:
                break
            root = outer
        label = root.getprevious() if root.tag in ("dd", "td") else None

        def left_out(one: Element) -> bool:
            return one not in path and (one.tag == "select" or is_hidden(one, page) or names.holds_others(one))

        roots = [label, root] if label is not None and label.tag in ("dt", "th") else [root]
        shown = ShownText(roots, left_out)
        return shown if element in shown.spans else ShownText([element], left_out)


def _is_whole(placed: Placed) -> bool:
    """Whether the match is its element, or all the text of it."""
    match, element = placed.match, placed.element
    return match is element or (element is not None and not len(element) and not match.is_attribute)


def _may_be_paid(amount: Figure, scope: RuleScope) -> bool:
    """A shop may sell only by weight, or only what is used. A class name alone is too weak a reason to refuse."""
    if amount.role in PAID or (amount.role == "per_unit" and not amount.bracketed):
        return True
    if amount.role == "used":
        headings = [scope.row] if isinstance(scope.row, Element) else islice(scope.page.tree.iter("h1", "title"), 2)
        return any(_USED.search(text_of(one)) for one in headings)
    return amount.by_name and amount.role not in ("members", "lowest")


def _better(reader: PriceReader, taken: Figure, beside: list[Figure]) -> Figure | None:
    """The amount close by that is paid in place of this one: a sale price, or the same with tax."""
    near = [
        one for one in beside if one.role == "paid" and min(abs(one.start - taken.end), abs(taken.start - one.end)) < 60
    ]
    try:
        other = reader.choose(near, "")
        ratio = reader.price_of(other)["amount"] / (reader.price_of(taken)["amount"] or 1)
    except UnreadableError:
        return None
    if taken.role == "paid":
        return other if not other.untaxed and 1 < ratio < Decimal("1.3") else None
    if taken.role in ("former", "regular"):
        sure = taken.role == "former" or other.said or other.joined or other.labelled
        return other if sure and Decimal("0.05") < ratio < 1 else None
    return None
