"""What a field's rule does to a text before it takes its type."""

import re
from copy import deepcopy
from unicodedata import normalize

import nh3

from teiten.config.rule import FieldRule
from teiten.errors import UnreadableError
from teiten.extract.pattern import Pattern
from teiten.extract.scope import RuleScope
from teiten.extract.selector import Match, options
from teiten.extract.text import UNSEEN, lines_of, tidy_lines
from teiten.page.document import Page
from teiten.page.markup import Element, parse

_TAG = re.compile(r"<(?:br|/?p|/div|/li|/h\d|/b|/i|/strong|/span|/a)\b[^<>]*>", re.I)
_OTHER_WIDTH = re.compile("[\u3000\uff01-\uffee]+")


class Cleaning:
    def __init__(self, rule: FieldRule, *, in_row: bool) -> None:
        self._rule = rule
        self._replacements = [(Pattern(one.regex), one.replacement) for one in rule.replace]
        self._excluded = [option for one in rule.exclude for option in options(one, in_row=in_row)]

    def without_excluded(self, matches: list[Match], scope: RuleScope) -> list[Match]:
        """The rules under `exclude` are tried on the page or the row, and on each match."""
        if not self._excluded:
            return matches
        scopes = [scope, *(scope._replace(row=one) for one in matches if isinstance(one, Element))]
        found = [match for option in self._excluded for within in scopes for match in option.select(within)]
        if not all(isinstance(one, Element) for one in found):
            raise UnreadableError("exclude must select elements; to take words out, use replace")
        excluded = {one for one in found if isinstance(one, Element)}
        kept = (one for one in matches if not isinstance(one, Element) or one not in excluded)
        return [_without(one, excluded) if isinstance(one, Element) else one for one in kept]

    def folded(self, text: str) -> str:
        """Only widths change: NFKC alone would also rewrite ①, ™ and ½."""
        return _OTHER_WIDTH.sub(lambda run: normalize("NFKC", run[0]), text) if self._rule.fold else text

    def respelt(self, text: str) -> str:
        for pattern, replacement in self._replacements:
            text = pattern.replace(text, replacement, 0)
        if self._replacements:
            text = text.strip() if self._rule.type in ("multiline", "html") else " ".join(text.split())
        return self._rule.map(text) if self._rule.map else text


def _without(element: Element, excluded: set[Element]) -> Element:
    if excluded.isdisjoint(element.iter()):
        return element
    copy = deepcopy(element)
    for twin in [twin for original, twin in zip(element.iter(), copy.iter(), strict=True) if original in excluded]:
        twin.clear(keep_tail=True)
        twin.tag = "template"  # which has no text, and is left out of sanitised HTML
    return copy


def sanitised(markup: str, page: Page) -> str:
    """With no scripts, styles or handlers, and with whole addresses, since it will be shown somewhere else."""

    return nh3.clean(markup, url_relative=page.resolve, clean_content_tags=set(UNSEEN)).strip()


def from_markup(text: str) -> str:
    """Feeds and APIs give a description as HTML in a string."""
    return lines_of(parse(f"<body>{text}".encode(errors="replace"))) if _TAG.search(text) else tidy_lines(text)
