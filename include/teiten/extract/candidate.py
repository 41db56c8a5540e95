"""Decides whether what the rules found makes an item, and what goes in the page log."""

from dataclasses import dataclass
from datetime import date
from math import inf

from teiten.config.site import Site
from teiten.extract.auto import product
from teiten.extract.field import NOT_FOLLOWED, FieldOutcome, key_text
from teiten.extract.hints import Hints
from teiten.keys import joined_key
from teiten.model import Item, Problem, Reading
from teiten.page.document import Page

MAX_KEY = 2000
NO_VARIANTS = FieldOutcome(why="the page has no variants", missing=True)


@dataclass
class Candidate:
    """What the rules find for one page, row or variant, before it is decided whether that makes an item."""

    outcomes: dict[str, FieldOutcome]
    where: str = ""
    key_fields: tuple[str, ...] = ()
    is_variant: bool = False
    outage: str = ""  # why the reply to `follow`, or the list that a field comes from, could not be had


class Decider:
    def __init__(self, site: Site) -> None:
        self._site, self._rules, self._hints = site, site.item_fields, Hints.of(site)
        self._stock = [name for name, rule in self._rules.items() if rule.type == "stock"]
        self._prices = [name for name, rule in self._rules.items() if rule.type == "price" and not rule.many]
        self.sells = bool(self._stock or self._prices)

    def key_of(self, candidate: Candidate, url: str) -> str:
        """Empty if a part is missing."""
        parts = [] if self._site.key else [url]
        parts += [key_text(candidate.outcomes[name].value) for name in candidate.key_fields]
        return joined_key(parts) if all(parts) else ""

    def as_an_offer(self, candidate: Candidate, page: Page, day: date) -> None:
        """Zero is no price for what is sold out, and a list price is one only above the price."""
        outcomes = candidate.outcomes
        amounts = {name: one.value["amount"] for name in self._prices if (one := outcomes.get(name)) and one.value}
        if amounts.get("price") == 0:
            stated = [outcomes[name].value for name in self._stock if name in outcomes]
            if False in (stated or [self._site.has_rows or product(page, self._hints, day)["in_stock"]]):
                outcomes["price"] = FieldOutcome(why="zero on a sold-out item is no price", priceless=True, raw="0")
        if amounts.get("list_price", inf) <= amounts.get("price", 0):
            outcomes["list_price"] = FieldOutcome(raw=outcomes["list_price"].raw)

    def decide(self, candidate: Candidate, reading: Reading) -> None:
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
        reading.failed_rows += failed and self._site.has_rows
        reading.unread |= failed
        if "price" in outcomes and (strayed := outcomes["price"].strayed):
            reading.strayed.append(("price", strayed))
        reading.of_the_day |= any(outcome.of_the_day for outcome in outcomes.values())
        reading.variants |= candidate.is_variant
        if self._site.variants and key and not (candidate.is_variant or sold_out):
            reading.plain.append(key)
