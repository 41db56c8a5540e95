"""A page's elements by their stable names, so that hundreds of selectors can be tried without walking it again."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from teiten.authoring.suggest.names import is_generated, is_stable, stem_of
from teiten.page.document import Page
from teiten.page.markup import Element

_FIELD_NAME = re.compile(r"data-(?:[a-z]+-)?(?:fact|spec|attr|attribute|prop|property|key|slot|part|element|ui)")
MARKERS = (
    *("itemprop", "property", "data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "data-automation"),
    *("data-automation-id", "data-hook", "data-role", "data-component", "data-field", "data-price-type"),
)
MEANINGFUL = frozenset({"h1", "h2", "h3", "main", "article", "title", "time", "ins", "figure", "address", "form"})
_NAMED_BY = {"meta": "name", "input": "name", "select": "name", "a": "rel", "link": "rel"}
_CONTAINERS = MEANINGFUL | {"section", "header", "table", "dl", "ul", "ol", "li", "nav", "h4"}
_ANCHORS = 8


class SelectorPath(NamedTuple):
    """A CSS selector of one step, or of two with a combinator between them."""

    step: str
    anchor: str = ""
    combinator: str = " "

    def __str__(self) -> str:
        return f"{self.anchor}{self.combinator}{self.step}" if self.anchor else self.step


def is_bare(step: str) -> bool:
    return step.isalnum()


def named_steps(element: Element) -> list[str]:
    """The simple selectors that pick it by a stable name."""
    steps = []
    for name, value in element.items():
        if name == "class":
            for token in value.split():
                if is_stable(token):
                    steps.append(f".{token}")
                elif stem := stem_of(token):
                    steps.append(f"[class*={stem}]")
        elif name == "id":
            steps += [f"#{value}"] * is_stable(value)
        elif name in MARKERS or name == _NAMED_BY.get(str(element.tag)) or _FIELD_NAME.fullmatch(name):
            if is_stable(value):
                steps.append(f"[{name}={value}]")
            elif re.fullmatch(r"\w[\w:. -]*", value) and not any(map(is_generated, re.split("[:. ]", value))):
                steps.append(f'[{name}="{value}"]')
    return list(dict.fromkeys(steps))


def steps_of(element: Element) -> list[str]:
    named, tag = named_steps(element), element.tag
    if not (isinstance(tag, str) and re.fullmatch(r"[a-z][a-z0-9-]*", tag)):
        return named
    return [*named, *(tag + step for step in named if step[0] != "#"), tag]


def anchors_above(element: Element) -> Iterator[tuple[Element, str]]:
    """The nearest stable steps around it. The body's classes are left out, since they narrow nothing."""
    found = (
        (outer, step)
        for outer in element.iterancestors()
        if outer.tag not in ("body", "html")
        for step in (*named_steps(outer)[:3], *([str(outer.tag)] if outer.tag in _CONTAINERS else []))
    )
    return islice(found, _ANCHORS)


def element_before(element: Element) -> Element | None:
    return next(element.itersiblings("*", preceding=True), None)


class Outline:
    """An index of a page's elements by their stable names."""

    def __init__(self, page: Page) -> None:
        self._elements: dict[str, list[Element]] = defaultdict(list)
        self._sets: dict[str, set[Element]] = {}
        for element in page.tree.iter("*"):
            for step in steps_of(element):
                self._elements[step].append(element)

    @staticmethod
    def of(page: Page) -> "Outline":
        return page.memo(Outline)

    def select(self, path: SelectorPath) -> Iterator[Element]:
        """In the page's order."""
        elements = self._elements.get(path.step, [])
        if not path.anchor:
            return iter(elements)
        if path.anchor not in self._sets:
            self._sets[path.anchor] = set(self._elements.get(path.anchor, ()))
        anchors = self._sets[path.anchor]
        match path.combinator:
            case " > ":
                return (one for one in elements if one.getparent() in anchors)
            case " + ":
                return (one for one in elements if element_before(one) in anchors)
            case " + * ":
                return (one for one in elements if not anchors.isdisjoint(map(element_before, one.iterancestors())))
            case _:
                return (one for one in elements if not anchors.isdisjoint(one.iterancestors()))
