"""Applies a site's field rules to a page, and decides which items it yields and what goes in the page log."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from teiten.config.site import Site
from teiten.errors import UnreadableError
from teiten.extract.field import Field, Outcome
from teiten.extract.links import follow_links
from teiten.extract.rows import Rows
from teiten.extract.scope import Scope
from teiten.model import Item, Problem, Reading, Request, digest
from teiten.page.document import Page

PARSER_VERSION = 1
"""Raise it whenever the same page and rules can give another reading, so that stored readings are not reused."""
MAX_KEY = 2000
NOT_FOLLOWED = Outcome(why="follow leads to no page", missing=True)
Followed = Callable[[Request], Page | None]
"""The reply to a `follow` request. None if the shop has no such page; UnreadableError if it could not be had."""


class Reader:
    """Safe to share between threads."""

    def __init__(self, site: Site) -> None:
        self._key = site.key
        self._rows = Rows(site.rows) if site.rows else None
        self._fields = {
            name: Field(rule, in_row=bool(site.rows) and rule.from_ == "page") for name, rule in site.fields.items()
        }
        self._follow = follow_links(site)
        self._stock = [name for name, rule in site.fields.items() if rule.type == "stock"]
        rules = site.model_dump_json(include={"rows", "follow", "key", "fields"}, exclude_defaults=True)
        self.fingerprint = digest(f"{PARSER_VERSION} {rules}")

    def read(self, page: Page, url: str, day: date, followed: Followed = lambda _: None) -> Reading:
        """`url` is the address that was asked for, and `page.url` is where redirects ended."""
        try:
            scopes = self._rows.of(Scope(page)) if self._rows else [Scope(page)]
        except UnreadableError as error:
            return Reading(url, problems=[Problem("parse", f"rows: {error}")], unread=True)
        reading = Reading(url)
        for number, scope in enumerate(scopes, 1):
            self._read_item(scope, followed, reading, f"row {number}: " if self._rows else "")
        if not (reading.items or reading.problems):
            why = "no field's rule finds anything" if scopes else "the rule for rows finds nothing"
            return Reading(url, problems=[Problem("no_content", f"{why} on this page")], unread=True)
        return reading

    def _read_item(self, scope: Scope, followed: Followed, reading: Reading, where: str) -> None:
        scopes, outage = {"page": scope}, ""
        try:
            if (request := self._follow and self._follow.first(scope)) and (reply := followed(request)):
                scopes["follow"] = Scope(reply)
        except UnreadableError as error:
            outage = str(error)
        outcomes = {
            name: field.read(scopes[field.rule.from_]) if field.rule.from_ in scopes else NOT_FOLLOWED
            for name, field in self._fields.items()
        }
        telling = [outcome for outcome in outcomes.values() if not outcome.computed]
        if telling and all(outcome.missing for outcome in telling):
            return
        key = _key_text(outcomes[self._key].value) if self._key else reading.url
        if self._key and len(key) > MAX_KEY:
            why = f"the key has {len(key):,} characters; the limit is {MAX_KEY:,}"
            key, outcomes[self._key] = "", Outcome(why=why, kind="invalid")

        sold_out = any(outcomes[name].value is False for name in self._stock)
        # Even an optional field keeps its value through an outage.
        if failed := bool(outage):
            reading.problems.append(Problem("server", where + outage))
        for name, outcome in outcomes.items():
            if not outcome.why or (outage and outcome is NOT_FOLLOWED):
                continue
            rule, is_key = self._fields[name].rule, name == self._key
            if sold_out and rule.type == "price" and (outcome.missing or outcome.priceless) and not is_key:
                continue
            if rule.required or is_key:
                failed = True
            elif outcome.missing:
                continue
            reading.problems.append(Problem(outcome.kind, where + outcome.why, name))

        if not failed:
            reading.items.append(Item(key, {name: outcome.value for name, outcome in outcomes.items()}))
            return
        reading.unread = True
        if self._rows:
            reading.failed_rows += 1
        if self._key and key:
            reading.unread_keys.append(key)


def _key_text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{_key_text(value['amount'])} {value['currency'] or ''}".strip()
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
