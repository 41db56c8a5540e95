"""Sorts a rule's matches by where they stand: in the page's own product, in another's, hidden or in a template."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from teiten.config.rule import Rule
from teiten.extract.scope import RuleScope
from teiten.extract.shown import names
from teiten.extract.shown.cards import Cards
from teiten.extract.shown.styles import Styles
from teiten.page.document import Page
from teiten.page.markup import Element

_MOST = 300
_EXCLUDED = re.compile(r"not\((?:[^()]|\([^()]*\))*\)")


class Placed(NamedTuple):
    """A match, with the element that it is or belongs to."""

    match: Any
    element: Element | None
    hidden: bool = False
    of_another: bool = False


class Aim:
    """What a rule asks for in so many words. That it gets, whatever a shopper would make of it."""

    def __init__(self, rule: Rule) -> None:
        self.written = _EXCLUDED.sub("", rule.css or rule.xpath or "")
        self.names = set(re.findall(r"[\w-]+", self.written))
        self._others = names.names_others(" ".join(self.names)) or not self.names.isdisjoint(("nav", "footer"))

    def outside_templates(self, matches: Iterable[Any], scope: RuleScope) -> Iterator[Any]:
        """A browser shows no template, unless it is a shadow root or scripts make the whole page of it."""
        for match in matches:
            element = element_of(match)
            template = None if element is None else next(element.iterancestors("template"), None)
            if template is None or "template" in self.names or self._names(template) or _is_shown(template, scope):
                yield match

    def placed(self, matches: Iterable[Any], scope: RuleScope) -> Iterator[Placed]:
        page, row = scope.page, scope.row
        for match in islice(self.outside_templates(matches, scope), _MOST):
            if (element := element_of(match)) is None:
                yield Placed(match, None)
                continue
            path = _path(element, row)
            for_machines = match is not element and getattr(match, "is_attribute", False)
            hidden = not for_machines and any(is_hidden(one, page) and not names.holds_heading(one) for one in path)
            yield Placed(match, element, hidden, row is None and not self._others and self._is_others(path, page))

    def _is_others(self, path: list[Element], page: Page) -> bool:
        if any(map(names.holds_others, path)):
            return True
        cards = page.memo(Cards)
        card = cards.around(path[0])
        # The product's own wrapper may have the class of the cards, and a rule for it is not one for them.
        aimed = card is not None and self._names(card) and not any(map(self._names, cards.own))
        return card is not None and not (aimed and card is not path[0])

    def _names(self, element: Element) -> bool:
        return not self.names.isdisjoint((*element.get("class", "").split(), element.get("id")))


def element_of(match: Any) -> Element | None:
    """For text or an attribute that XPath selected, the element that has it."""
    if isinstance(match, Element):
        return match
    owner: Element | None = match.getparent() if hasattr(match, "getparent") else None
    return owner.getparent() if owner is not None and match.is_tail else owner


def is_hidden(element: Element, page: Page) -> bool:
    if not element.attrib or element.tag in ("meta", "link", "input", "body", "html"):
        return False
    return names.hides_itself(element) or page.memo(Styles).hide(element)


def _path(element: Element, row: Any) -> list[Element]:
    """Up to the row, if there is one."""
    path = [element, *element.iterancestors()]
    return [
        one
        for one in (path[: path.index(row)] if isinstance(row, Element) and row in path else path)
        if isinstance(one.tag, str)
    ]


def _is_shown(template: Element, scope: RuleScope) -> bool:
    holds_row = isinstance(scope.row, Element) and template in scope.row.iterancestors()
    live = any(name.startswith(("shadowroot", "v-", "#", "slot")) for name in map(str, template.attrib))
    return holds_row or live or names.holds_heading(template)
