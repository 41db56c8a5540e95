"""Reads the fields with `from: list` on the page that shows an item's link or row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import partial

from teiten.config.site import Site
from teiten.extract.field import Field, FieldOutcome, Outcomes, key_text
from teiten.extract.hints import Hints
from teiten.extract.links import LinkFinder
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match
from teiten.extract.shapes import shown
from teiten.extract.shown.matches import element_of
from teiten.model import to_json
from teiten.page.document import Page
from teiten.page.markup import Element

NOT_LISTED = FieldOutcome(why="no list that leads to it gives a value", missing=True, computed=True)
Holders = set[Element]
"""The links or rows of a page's items, and the elements around them."""


class ListFields:
    """The nearest match counts: one in the item's own card, or else the heading above it. Never one in another's."""

    def __init__(self, site: Site) -> None:
        self._finder, hints = LinkFinder(site), Hints.of(site)
        rules = {name: rule for name, rule in site.fields.items() if rule.from_ == "list"}
        self._on_page, self._within = (
            {name: Field(rule, name=name, in_row=in_row, hints=hints) for name, rule in rules.items()}
            for in_row in (False, True)
        )

    def of_links(self, pages: Iterable[Page], day: date) -> dict[str, Outcomes]:
        """By the address of each item that the list pages lead to."""
        found: dict[str, list[Outcomes]] = defaultdict(list)
        alike: dict[bytes, Outcomes] = {}  # so that a million items share a few
        for page in pages:
            anchors, whole = self._anchors(page), RuleScope(page, None, day)
            holders = _holders(one for some in anchors.values() for one in some)
            for url, some in anchors.items():
                for outcomes in [self._around(one, whole, holders) for one in some] or [
                    self._around(None, whole, holders)
                ]:
                    found[url].append(alike.setdefault(fingerprint(outcomes), outcomes))
        joined = ((url, self.joined(some, day)) for url, some in found.items())
        return {url: alike.setdefault(fingerprint(outcomes), outcomes) for url, outcomes in joined}

    def of_rows(self, whole: RuleScope, rows: list[RuleScope]) -> list[Outcomes]:
        elements = [one.row if isinstance(one.row, Element) else None for one in rows]
        holders = _holders(one for one in elements if one is not None)
        return [self.joined([self._around(one, whole, holders)], whole.day) for one in elements]

    def joined(self, sightings: list[Outcomes], day: date) -> Outcomes:
        """What all of an item's lists say, in whichever order they were read."""
        nowhere = RuleScope(Page("", b""), None, day)
        return {
            name: field.or_default(_agreed([one[name] for one in sightings], field.rule.many), nowhere)
            for name, field in self._on_page.items()
            if field.exists_on(day)
        }

    def _anchors(self, page: Page) -> dict[str, list[Element]]:
        finder = self._finder
        found: dict[str, list[Element]] = {link.url: [] for link in finder.find(page).items}
        for anchor in page.tree.iter("a") if found and not page.is_json else ():
            for link in finder.only_items(finder.cleaned([page.resolve(anchor.get("href", ""))]), []):
                found.get(link.url, []).append(anchor)
        return found

    def _around(self, anchor: Element | None, whole: RuleScope, holders: Holders) -> Outcomes:
        path = [] if anchor is None else [anchor, *anchor.iterancestors()]

        def nearest(name: str) -> FieldOutcome:
            for within in (*path, None):
                field = (self._on_page if within is None else self._within)[name]
                pick = partial(_own_matches, path, holders, field.rule.many)
                if not (found := field.found(whole._replace(row=within), pick)).missing:
                    return FieldOutcome(found.value, found.why, found.kind, computed=True, raw=found.raw)
            return NOT_LISTED

        return {name: nearest(name) for name in self._on_page}


def fingerprint(outcomes: Outcomes) -> bytes:
    return to_json({name: [one.value, one.why] for name, one in outcomes.items()})


def _holders(anchors: Iterable[Element]) -> Holders:
    return {outer for anchor in anchors for outer in (anchor, *anchor.iterancestors())}


def _own_matches(path: list[Element], holders: Holders, many: bool, matches: Sequence[Match]) -> list[Match]:
    """Where headings and cards stand side by side, the last heading before the card comes first."""

    def distance(match: Match) -> float | None:
        if (element := element_of(match)) is None:
            return 0
        below = None
        for outer in (element, *element.iterancestors()):
            if outer in path:
                if below is None or outer is path[0]:
                    return 0
                card = path[path.index(outer) - 1]
                ahead = outer.index(card) - outer.index(below)
                is_a_card = below is not element and (below.tag, below.get("class")) == (card.tag, card.get("class"))
                if (is_a_card and (card.get("class") or card.tag == "li")) or (
                    ahead < 0 and outer.tag in ("body", "main")
                ):
                    return None
                cards_between = sum(one in holders for one in outer[outer.index(below) :][: max(ahead, 0)])
                return cards_between if ahead > 0 else float("inf")
            if outer in holders:
                return None
            below = outer
        return 0

    own = [(far, match) for match in matches if (far := distance(match)) is not None]
    nearest = min((far for far, _ in own), default=0)
    return [match for far, match in own if far == nearest][: None if many else 1]


def _agreed(outcomes: list[FieldOutcome], many: bool) -> FieldOutcome:
    by_text = {to_json([one.why, one.value]): one for one in outcomes if not one.missing}
    given = [by_text[text] for text in sorted(by_text)]
    if len(given) < 2 or any(one.why for one in given):
        return max(given, key=lambda one: one.why, default=NOT_LISTED)
    if many:
        values = {key_text(value): value for one in given for value in one.value}
        return FieldOutcome(list(values.values()), computed=True, raw=" | ".join(one.raw for one in given))
    both = " and ".join(f'"{shown(one.value)}"' for one in given[:2])
    return FieldOutcome(why=f"its lists give {both}; add many: true, or narrow the rule", kind="invalid", computed=True)
