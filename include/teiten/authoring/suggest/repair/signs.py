"""Mends the rules whose values are not stored: `gone` and `links.cursor`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from teiten.authoring.suggest.candidates import sturdiness
from teiten.authoring.suggest.embedded import scalars_in
from teiten.authoring.suggest.evaluate import Written, distinct
from teiten.authoring.suggest.outline import named_steps
from teiten.authoring.suggest.repair.search import NoRepairError
from teiten.authoring.suggest.selectors import selectors_for
from teiten.config.rule import Rule
from teiten.extract.presence import PresenceRule
from teiten.extract.scope import RuleScope
from teiten.extract.shown.matches import is_hidden
from teiten.extract.text import UNSEEN, text_of, tidy
from teiten.page.document import Page
from teiten.page.markup import Element

_ONWARD = re.compile(r"cursor|next|after|token|continu|offset|scroll", re.I)
_BACKWARD = re.compile(r"prev|before|start|first|current|self|has|is_?last|csrf|count|total", re.I)


def rule_for_gone(ended: Sequence[Page], words: set[str], live: Sequence[Page]) -> Written:
    """One that matches all those pages and none of these. `words` are what the old rule used to match."""
    rules = list[Written]()
    for element in _said(ended[0], words):
        rules += [{"css": step} for step in named_steps(element)]
        words_too = {"regex": re.escape(tidy(element.text or "")).replace("\\ ", " ")}
        rules += [one | words_too for one in selectors_for(element, ended[0])[:3]] + [{"css": element.tag} | words_too]
    for rule in sorted(distinct(rules), key=sturdiness, reverse=True):
        presence = PresenceRule(Rule.model_validate(rule))
        if all(map(presence.on, ended)) and not any(map(presence.on, live)):
            return rule
    raise NoRepairError("no rule tells the pages of ended items from the others")


def says(page: Page, words: set[str]) -> bool:
    return any(tidy(one.text or "") in words for one in _shown(page))


def words_matched(rule: Rule, scope: RuleScope) -> set[str]:
    matches = PresenceRule(rule).matches(scope)
    texts = (
        text_of(one) if isinstance(one, Element) else tidy(one) for one in matches if isinstance(one, Element | str)
    )
    return {text for text in texts if 4 <= len(text) <= 200}


def _shown(page: Page) -> Iterator[Element]:
    texts = (one for one in page.tree.iter("*") if one.tag not in UNSEEN and 4 <= len(tidy(one.text or "")) <= 200)
    return (one for one in texts if not any(is_hidden(outer, page) for outer in (one, *one.iterancestors())))


def _said(page: Page, words: set[str]) -> list[Element]:
    """In the old words or, if the page has none of those, in any that have no figure."""
    same = [one for one in _shown(page) if tidy(one.text or "") in words]
    return same or list(islice((one for one in _shown(page) if not re.search(r"\d", one.text or "")), 150))


def rule_for_cursor(page: Page, was: str) -> Written | None:
    """A cursor differs from day to day, so it is known by its name and its shape. None if there seems to be none."""
    found: list[tuple[Written, str, Any]] = [
        ({"json": path}, path.rpartition(".")[2], value)
        for document in page.data
        for path, value in scalars_in(document)
    ]
    for element in () if page.is_json else page.tree.iter("*"):
        found += [
            ({"xpath": f"//@{name!s}"}, str(name), value)
            for name, value in element.items()
            if re.fullmatch("data-[a-z-]+", str(name))
        ]
    fitting = [
        (rule, str(value))
        for rule, name, value in found
        if not isinstance(value, bool)
        and _ONWARD.search(name)
        and not _BACKWARD.search(name)
        and _is_like(str(value), was)
    ]
    if len({value for _, value in fitting}) > 1:
        fitting = [one for one in fitting if one[1] == was] or fitting
    if len({value for _, value in fitting}) > 1:
        raise NoRepairError("it finds nothing, and several values could be the cursor")
    return fitting[0][0] if fitting else None


def _is_like(value: str, was: str) -> bool:
    same_kind = (value.isdecimal(), "://" in value) == (was.isdecimal(), "://" in was)
    return same_kind and len(was) / 3 <= len(value) <= 3 * len(was)
