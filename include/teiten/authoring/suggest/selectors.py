"""CSS and XPath rules whose first match is a given element."""

from collections.abc import Iterator
from itertools import islice, takewhile

from teiten.authoring.suggest.evaluate import Written
from teiten.authoring.suggest.names import ASIDE_TAGS, ASIDE_WORDS, FORMER_WORDS
from teiten.authoring.suggest.outline import (
    MEANINGFUL,
    Outline,
    SelectorPath,
    anchors_above,
    element_before,
    is_bare,
    named_steps,
    steps_of,
)
from teiten.config.rule import css_to_xpath
from teiten.extract.shown.names import STRUCK
from teiten.page.document import Page
from teiten.page.markup import Element

_MOST_SKIPPED = 200


def selectors_for(element: Element, page: Page) -> list[Written]:
    """Those that match nothing else come first."""
    outline = Outline.of(page)
    alone: list[Written] = []
    first: list[Written] = []
    for path in dict.fromkeys(_paths(element)):
        matches = outline.select(path)
        if next(matches, None) is not element:
            continue
        if next(matches, None) is None:
            alone.append({"css": str(path)})
        elif not is_bare(path.step) or path.step == "h1":  # the first of several <p> is a position by another name
            first.append({"css": str(path)})
    return [*alone, *first, *_excluding(element, outline)]


def as_xpath(css: str) -> str:
    """Shorter than cssselect writes it."""
    xpath = css_to_xpath(css).replace("/descendant-or-self::*/", "//").replace("descendant-or-self::", "//", 1)
    return xpath.replace("@class and ", "")


def xpath_of(rule: Written) -> str:
    """Of a rule that has `xpath` or `css`."""
    return rule.get("xpath") or as_xpath(rule["css"])


def _paths(element: Element) -> Iterator[SelectorPath]:
    steps = steps_of(element)
    yield from (SelectorPath(step) for step in steps if not is_bare(step) or step in MEANINGFUL)
    for outer, anchor in anchors_above(element):
        for step in steps:
            if step[0] != "#":
                yield SelectorPath(step, anchor)
                if outer is element.getparent():
                    yield SelectorPath(step, anchor, " > ")
    for beside, combinator in ((element, " + "), (element.getparent(), " + * ")):
        if beside is not None and (before := element_before(beside)) is not None:
            anchors = [*named_steps(before)[:2], *(["h1"] if before.tag == "h1" else [])]
            yield from (SelectorPath(step, anchor, combinator) for anchor in anchors for step in steps[-1:])


def _excluding(element: Element, outline: Outline) -> Iterator[Written]:
    """For an element whose name is shared by struck-out figures or recommendations ahead of it."""
    for step in named_steps(element):
        ahead = list(
            islice(takewhile(lambda one: one is not element, outline.select(SelectorPath(step))), _MOST_SKIPPED)
        )
        if not 0 < len(ahead) < _MOST_SKIPPED:
            continue
        for mark in sorted(set.intersection(*map(_marks, ahead)) - _marks(element)):
            if all(mark in steps_of(one) for one in ahead):
                yield {"css": f"{step}:not({mark})"}
            else:
                yield {"xpath": f"{as_xpath(step)}[not(ancestor-or-self::{as_xpath(mark)[2:]})]"}


def _marks(element: Element) -> set[str]:
    around = (element, *element.iterancestors())
    tags = {str(one.tag) for one in around if one.tag in (*STRUCK, *ASIDE_TAGS, "header")}
    named = (step for one in around for step in named_steps(one))
    return tags | {step for step in named if ASIDE_WORDS.search(step) or FORMER_WORDS.search(step)}
