"""A whole page as a visitor sees it, and where its product's name and buy buttons are."""

from functools import partial
from itertools import islice

from teiten.extract.auto import words
from teiten.extract.shown.cards import Cards
from teiten.extract.shown.names import hides_itself, holds_heading, is_overlay, names_of, names_others
from teiten.extract.shown.styles import Styles
from teiten.extract.shown.text import ShownText
from teiten.extract.structured import schema_values
from teiten.extract.structured.subject import likeness, words_of
from teiten.extract.text import text_of
from teiten.page.document import Page
from teiten.page.markup import Element

_SKIPPED = frozenset({"head", "svg", "select", "noscript", "textarea"})


def _is_left_out(styles: Styles, element: Element) -> bool:
    if (tag := element.tag) in _SKIPPED:
        return True
    suspect = tag in ("nav", "footer", "dialog") or (
        len(element.attrib) > 0
        and (
            hides_itself(element)
            or styles.hide(element)
            or names_others(element.get("class", "")[:300], element.get("id", "")[:100])
            or is_overlay(element)
        )
    )
    return suspect and not holds_heading(element)


class VisiblePage(ShownText):
    """Hidden parts, menus and recommendations are left out."""

    def __init__(self, page: Page) -> None:
        super().__init__([page.tree], partial(_is_left_out, page.memo(Styles)))
        self.page, self.links_away = page, page.memo(Cards).links_away
        self.heading = self._heading()
        self.anchor = self.spans[self.heading][1] if self.heading is not None else 0
        cards = Cards(page, self.heading)
        self.card_around = cards.around
        self.around_heading = set() if self.heading is None else cards.own
        controls = (one for one in page.tree.iter("button", "input", "a") if one in self.spans)
        buttons = (one for one in controls if self._buys(one) and not self.in_card(one))
        self.buttons = sorted(buttons, key=lambda one: abs(self.spans[one][0] - self.anchor))

    def in_card(self, element: Element) -> bool:
        return self.card_around(element) is not None

    def name_in(self, element: Element) -> str:
        """A second line is a subtitle, if the first can stand alone."""
        first, _, rest = self.text_in(element).partition("\n")
        return first if len(first) > 40 else f"{first} {rest}".strip()

    def _heading(self) -> Element | None:
        tree = self.page.tree
        titles = [*schema_values(self.page, "name")[:1], *(text_of(title) for title in islice(tree.iter("title"), 1))]
        known = [words_of(str(title)) for title in titles]
        best, heading = 0.55, None
        for element in self.spans:
            if not 1 < self.size_of(element) < 320:
                continue
            weight = 0.6 if element.tag == "h1" else 0.1 if element.tag in ("h2", "h3") else 0.0
            if element.tag != "h1" and element.attrib and words.NAMES_TITLE.search(names_of(element)):
                weight = 0.3
            if weight or (
                best < 0.8 and element.tag in ("b", "strong", "font", "div", "p", "td") and len(element) == 0
            ):
                name = self.name_in(element)
                score = weight + likeness(name, known) * min(1.0, 0.5 + len(name) / 30)
                if score > best + 0.05 * (heading is not None):
                    score -= 0.5 * (self._leads_away(element) or "logo" in names_of(element))
                    if score > best:
                        best, heading = score, element
        return heading

    def _leads_away(self, element: Element) -> bool:
        return any(map(self.links_away, (*element.iterancestors("a"), *islice(element.iter("a"), 1)))) and (
            self.size_of(next(element.iter("a"), element)) * 2 > self.size_of(element)
        )

    def _buys(self, element: Element) -> bool:
        if element.tag == "input":
            if element.get("type", "").lower() not in ("submit", "image", "button"):
                return False
        elif self.size_of(element) > 60:
            return False
        return self.says_buy(element) or bool(words.BUY_NAMED.search(f"{names_of(element)} {element.get('name')}"))

    def says_buy(self, element: Element) -> bool:
        label = self.text_in(element) or element.get("value") or element.get("alt") or element.get("aria-label", "")
        return bool(words.BUY.search(label or next((image.get("alt", "") for image in element.iter("img")), "")))

    def remoteness(self, position: int) -> float:
        """In characters, from the name or from the buy button nearest to it. What precedes the name is further."""
        distance = position - self.anchor if position >= self.anchor else 3 * (self.anchor - position)
        for button in self.buttons[:1]:
            start = self.spans[button][0]
            distance = min(distance, 60 + (start - position if position <= start else 3 * (position - start)))
        return distance
