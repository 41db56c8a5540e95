"""Applies a site's field rules to a page or a feed."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from lxml import etree

from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.candidate import NO_VARIANTS, Candidate, Decider
from teiten.extract.feed.reader import PREVIEWED, FeedReader
from teiten.extract.field import Field, Outcomes, outcomes_of
from teiten.extract.from_lists import ListFields
from teiten.extract.hints import Hints
from teiten.extract.links import follow_links
from teiten.extract.not_found import stands_in
from teiten.extract.presence import PresenceRule, says_empty
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.extract.variants import Followed, VariantReader
from teiten.model import Problem, Reading, digest
from teiten.page.document import Page

PARSER_VERSION = 6
"""Raise it whenever the same page and rules can give another reading, so that stored readings are not reused."""


@cache
def parser_version() -> str:
    return f"{PARSER_VERSION} {version('teiten')} {etree.__version__}"


class Listed(NamedTuple):
    """What the lists that lead to an item give its fields."""

    outcomes: Outcomes
    outage: str = ""  # why they may have more to say


class ItemReader:
    """Turns a page into items by a site's rules. Safe to share between threads."""

    def __init__(self, site: Site) -> None:
        self._site, self._hints = site, Hints.of(site)
        self._rows = Rows(site.rows) if site.rows else None
        self._gone = PresenceRule(site.gone) if site.gone else None
        self._follow = follow_links(site)
        self._fields = {
            name: Field(rule, name=name, in_row=bool(site.rows) and rule.from_ == "page", hints=self._hints)
            for name, rule in site.fields.items()
        }
        self._variants = VariantReader(site, self._fields) if site.variants else None
        self._decider = Decider(site)
        self._sells = self._decider.sells and not site.has_rows
        self._empty = PresenceRule(site.empty) if site.empty else None
        self._lists = ListFields(site) if site.reads_lists else None
        self.feed = FeedReader(site, self._fields, self._decider) if site.feed else None
        read_by = {"rows", "follow", "key", "gone", "empty", "currency", "encoding", "words", "fields", "variants"}
        self._written = site.model_dump(include=read_by, exclude_defaults=True)
        if site.follows_items:  # its address is cleaned like any link
            self._written |= site.links.model_dump(include={"drop_params", "rewrite"}, exclude_defaults=True)
            self._written |= {"params": sorted(site.fetch.params)}
        if site.feed:  # it decides when a sale is on
            self._written |= {"timezone": site.timezone}
        self.runs_own_code = any(key == "python" and isinstance(value, str) for key, value in within(self._written))

    def fingerprint(self, day: date) -> str:
        """Equal for two days, or two site files, on which a page reads the same. It cannot see into `python` rules."""
        sides = [(value < day, value <= day) for _, value in within(self._written) if isinstance(value, date)]
        return digest(f"{parser_version()} {self._written} {sides}")

    def read(
        self, page: Page, url: str, day: date, followed: Followed = lambda _: None, listed: Listed | None = None
    ) -> Reading:
        """`url` is the address that was asked for, and `page.url` is where redirects ended.

        Without `listed`, the fields that come from lists are left out. Of a feed, only the first rows are read.
        """
        if self.feed:
            return next(self.feed.readings(page, url, day, most=PREVIEWED))
        try:
            page.must_be_readable()
        except UnreadableError as error:
            return Reading(url, problems=[Problem("parse", str(error))], unread=True)
        if self.is_gone(page, url, day):
            return Reading(url, gone=True, removal="page says gone")
        if self._empty and says_empty(self._empty, self._rows, RuleScope(page, None, day, url)):
            return Reading(url, empty=True, removal="no longer listed")
        if self._sells and (instead := stands_in(page, url, self._hints, day)):
            problem = Problem("no_content", f"{instead} stands in place of the product")
            return Reading(url, problems=[problem], unread=True, replaced=True)
        reading = Reading(url)
        try:
            candidates = list(self.candidates(page, url, day, followed, listed))
        except UnreadableError as error:
            return Reading(
                url, problems=[Problem("parse", f"{'rows' if self._rows else 'variants'}: {error}")], unread=True
            )
        for candidate in candidates:
            telling = [outcome for outcome in candidate.outcomes.values() if not outcome.computed]
            if not (telling and all(outcome.missing for outcome in telling)):
                self._decider.decide(candidate, reading)
        if not (reading.items or reading.problems):
            why = "no field's rule finds anything" if candidates else "the rule for rows finds nothing"
            return Reading(url, problems=[Problem("no_content", f"{why} on this page")], unread=True)
        if reading.unpriced and not self._rows:
            reading.shows_price = bool(product(page, self._hints, day)["price"])
        return reading

    def is_gone(self, page: Page, url: str, day: date) -> bool:
        return self._gone is not None and self._gone.within(RuleScope(page, None, day, url))

    def candidates(
        self, page: Page, url: str, day: date, followed: Followed, listed: Listed | None = None
    ) -> Iterator[Candidate]:
        """Raises UnreadableError if a rule for rows cannot be applied."""
        if self.feed:
            yield from self.feed.candidates(page, url, day)
            return
        whole = RuleScope(page, None, day, url)
        rows = self._rows.of(whole) if self._rows else [whole]
        for number, (scope, from_lists) in enumerate(zip(rows, self._from_lists(whole, rows, listed), strict=True), 1):
            scopes, outage = {"page": scope}, listed.outage if listed else ""
            try:
                if (request := self._follow and self._follow.first(scope)) and (reply := followed(request)):
                    scopes["follow"] = RuleScope(reply, None, day)
            except UnreadableError as error:
                outage = str(error)
            where, outcomes = f"row {number}: " if self._rows else "", outcomes_of(self._fields, scopes)
            if from_lists:
                outcomes = {name: one for name in self._fields if (one := outcomes.get(name) or from_lists.get(name))}
            own = Candidate(outcomes, where, self._site.key, outage=outage)
            for candidate in self._with_variants(own, scopes, followed) if self._variants and not outage else [own]:
                self._decider.as_an_offer(candidate, page, day)
                yield candidate

    def key_of(self, candidate: Candidate, url: str) -> str:
        return self._decider.key_of(candidate, url)

    def _from_lists(self, whole: RuleScope, rows: list[RuleScope], listed: Listed | None) -> list[Outcomes]:
        if self._lists and self._rows:
            return self._lists.of_rows(whole, rows)
        return [listed.outcomes if listed else {}] * len(rows)

    def _with_variants(self, own: Candidate, scopes: dict[str, RuleScope], followed: Followed) -> list[Candidate]:
        variants, day = self._site.variants, scopes["page"].day
        assert variants and self._variants
        key_fields = tuple(dict.fromkeys(own.key_fields + variants.key))
        try:
            found = [
                Candidate(outcomes, f"{own.where}variant {number}: ", key_fields, is_variant=True)
                for number, outcomes in self._variants.read(own.outcomes, scopes, followed)
            ]
        except UnreadableError as error:
            if not variants.pages:
                raise
            own.outage = str(error)  # with one page missing, its variant would seem to have left
            return [own]
        if not found:
            theirs = (name for name, one in self._variants.fields.items() if one.exists_on(day))
            own.outcomes |= {name: NO_VARIANTS for name in theirs if name not in own.outcomes}
        return found or [own]


def page_reader(site: Site) -> ItemReader | None:
    """During a crawl the reply to `follow` is not at hand, so only the page's own fields can be tried."""
    own = {name: rule for name, rule in site.fields.items() if rule.from_ == "page"}
    variants = site.variants if site.variants and site.variants.from_ == "page" and not site.variants.pages else None
    alone = site.model_copy(
        update={"fields": own, "follow": None, "key": site.key * bool(site.feed), "variants": variants}
    )
    return ItemReader(alone) if own else None


def within(part: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        yield key, value
        if isinstance(value, dict | list | tuple):
            yield from within(value)
