"""Applies a site's field rules to a page, and decides which items it yields and what goes in the page log."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.metadata import version
from math import inf
from typing import Any

from lxml import etree

from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.field import NOT_FOLLOWED, Field, FieldOutcome, key_text, outcomes_of
from teiten.extract.hints import Hints
from teiten.extract.links import follow_links
from teiten.extract.not_found import stands_in
from teiten.extract.presence import PresenceRule
from teiten.extract.rows import Rows
from teiten.extract.scope import RuleScope
from teiten.extract.variants import Followed, VariantReader
from teiten.model import Item, Problem, Reading, digest, joined_key
from teiten.page.document import Page

PARSER_VERSION = 4
"""Raise it whenever the same page and rules can give another reading, so that stored readings are not reused."""
MAX_KEY = 2000
NO_VARIANTS = FieldOutcome(why="the page has no variants", missing=True)


@cache
def parser_version() -> str:
    return f"{PARSER_VERSION} {version('teiten')} {etree.__version__}"


@dataclass
class Candidate:
    """What the rules find for one page, row or variant, before it is decided whether that makes an item."""

    outcomes: dict[str, FieldOutcome]
    where: str = ""
    key_fields: tuple[str, ...] = ()
    is_variant: bool = False
    outage: str = ""  # why the reply to `follow` could not be had


class ItemReader:
    """Turns a page into items by a site's rules. Safe to share between threads."""

    def __init__(self, site: Site) -> None:
        self._site, self._rules, self._hints = site, site.item_fields, Hints.of(site)
        self._rows = Rows(site.rows) if site.rows else None
        self._gone = PresenceRule(site.gone) if site.gone else None
        self._follow = follow_links(site)
        self._fields = {
            name: Field(rule, name=name, in_row=bool(site.rows) and rule.from_ == "page", hints=self._hints)
            for name, rule in site.fields.items()
        }
        self._variants = VariantReader(site, self._fields) if site.variants else None
        self._stock = [name for name, rule in self._rules.items() if rule.type == "stock"]
        self._prices = [name for name, rule in self._rules.items() if rule.type == "price" and not rule.many]
        self._sells = bool(self._stock or self._prices) and not site.rows
        read_by = {"rows", "follow", "key", "gone", "currency", "encoding", "words", "fields", "variants"}
        self._written = site.model_dump(include=read_by, exclude_defaults=True)
        if site.follows_items:  # its address is cleaned like any link
            self._written |= site.links.model_dump(include={"drop_params", "rewrite"}, exclude_defaults=True)
            self._written |= {"params": sorted(site.fetch.params)}
        self.runs_own_code = any(key == "python" and isinstance(value, str) for key, value in within(self._written))

    def fingerprint(self, day: date) -> str:
        """Equal for two days, or two site files, on which a page reads the same. It cannot see into `python` rules."""
        sides = [(value < day, value <= day) for _, value in within(self._written) if isinstance(value, date)]
        return digest(f"{parser_version()} {self._written} {sides}")

    def read(self, page: Page, url: str, day: date, followed: Followed = lambda _: None) -> Reading:
        """`url` is the address that was asked for, and `page.url` is where redirects ended."""
        try:
            page.must_be_readable()
        except UnreadableError as error:
            return Reading(url, problems=[Problem("parse", str(error))], unread=True)
        if self.is_gone(page, url, day):
            return Reading(url, gone=True, removal="page says gone")
        if self._sells and (instead := stands_in(page, url, self._hints, day)):
            problem = Problem("no_content", f"{instead} stands in place of the product")
            return Reading(url, problems=[problem], unread=True, replaced=True)
        reading = Reading(url)
        try:
            candidates = list(self.candidates(page, url, day, followed))
        except UnreadableError as error:
            return Reading(
                url, problems=[Problem("parse", f"{'rows' if self._rows else 'variants'}: {error}")], unread=True
            )
        for candidate in candidates:
            telling = [outcome for outcome in candidate.outcomes.values() if not outcome.computed]
            if not (telling and all(outcome.missing for outcome in telling)):
                self._decide(candidate, reading)
        if not (reading.items or reading.problems):
            why = "no field's rule finds anything" if candidates else "the rule for rows finds nothing"
            return Reading(url, problems=[Problem("no_content", f"{why} on this page")], unread=True)
        if reading.unpriced and not self._rows:
            reading.shows_price = bool(product(page, self._hints, day)["price"])
        return reading

    def is_gone(self, page: Page, url: str, day: date) -> bool:
        return self._gone is not None and self._gone.within(RuleScope(page, None, day, url))

    def candidates(self, page: Page, url: str, day: date, followed: Followed) -> Iterator[Candidate]:
        """Raises UnreadableError if a rule for rows cannot be applied."""
        whole = RuleScope(page, None, day, url)
        for number, scope in enumerate(self._rows.of(whole) if self._rows else [whole], 1):
            scopes, outage = {"page": scope}, ""
            try:
                if (request := self._follow and self._follow.first(scope)) and (reply := followed(request)):
                    scopes["follow"] = RuleScope(reply, None, day)
            except UnreadableError as error:
                outage = str(error)
            where = f"row {number}: " if self._rows else ""
            own = Candidate(outcomes_of(self._fields, scopes), where, self._site.key, outage=outage)
            for candidate in self._with_variants(own, scopes, followed) if self._variants and not outage else [own]:
                self._as_an_offer(candidate, page, day)
                yield candidate

    def key_of(self, candidate: Candidate, url: str) -> str:
        """Empty if a part is missing."""
        parts = [] if self._site.key else [url]
        parts += [key_text(candidate.outcomes[name].value) for name in candidate.key_fields]
        return joined_key(parts) if all(parts) else ""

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

    def _as_an_offer(self, candidate: Candidate, page: Page, day: date) -> None:
        """Zero is no price for what is sold out, and a list price is one only above the price."""
        outcomes = candidate.outcomes
        amounts = {name: one.value["amount"] for name in self._prices if (one := outcomes.get(name)) and one.value}
        if amounts.get("price") == 0:
            stated = [outcomes[name].value for name in self._stock if name in outcomes]
            if False in (stated or [bool(self._rows) or product(page, self._hints, day)["in_stock"]]):
                outcomes["price"] = FieldOutcome(why="zero on a sold-out item is no price", priceless=True, raw="0")
        if amounts.get("list_price", inf) <= amounts.get("price", 0):
            outcomes["list_price"] = FieldOutcome(raw=outcomes["list_price"].raw)

    def _decide(self, candidate: Candidate, reading: Reading) -> None:
        outcomes, key = candidate.outcomes, self.key_of(candidate, reading.url)
        if candidate.key_fields and len(key) > MAX_KEY:
            why = f"the key has {len(key):,} characters; the limit is {MAX_KEY:,}"
            key, outcomes[candidate.key_fields[-1]] = "", FieldOutcome(why=why, kind="invalid")
        sold_out = any(name in outcomes and outcomes[name].value is False for name in self._stock)
        # Even an optional field keeps its value through an outage.
        if failed := bool(candidate.outage):
            reading.problems.append(Problem("server", candidate.where + candidate.outage))
        for name, outcome in outcomes.items():
            if not outcome.why or outcome is NO_VARIANTS or (candidate.outage and outcome is NOT_FOLLOWED):
                continue
            rule = self._rules[name] if candidate.is_variant else self._site.fields[name]
            is_key = name in candidate.key_fields
            if sold_out and rule.type == "price" and (outcome.missing or outcome.priceless) and not is_key:
                reading.unpriced += [(key, name)] * (rule.required and not outcome.priceless)
                continue
            if rule.required or is_key:
                failed = True
            elif outcome.missing:
                continue
            reading.problems.append(Problem(outcome.kind, candidate.where + outcome.why, name))
        if not failed:
            reading.items.append(Item(key, {name: outcome.value for name, outcome in outcomes.items()}))
        elif candidate.key_fields and key:
            reading.unread_keys.append(key)
        reading.failed_rows += bool(failed and self._rows)
        reading.unread |= failed
        reading.variants |= candidate.is_variant
        if self._variants and key and not (candidate.is_variant or sold_out):
            reading.plain.append(key)


def page_reader(site: Site) -> ItemReader | None:
    """During a crawl the reply to `follow` is not at hand, so only the page's own fields can be tried."""
    own = {name: rule for name, rule in site.fields.items() if rule.from_ == "page"}
    variants = site.variants if site.variants and site.variants.from_ == "page" and not site.variants.pages else None
    alone = site.model_copy(update={"fields": own, "follow": None, "key": (), "variants": variants})
    return ItemReader(alone) if own else None


def within(part: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in part.items() if isinstance(part, dict) else enumerate(part):
        yield key, value
        if isinstance(value, dict | list | tuple):
            yield from within(value)
