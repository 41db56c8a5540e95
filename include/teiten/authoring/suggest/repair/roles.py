"""What kind of amount a rule reads. Two kinds may be equal on every page today, as with a tax of nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from teiten.authoring.suggest.evaluate import Written
from teiten.errors import UnreadableError
from teiten.extract.auto import product
from teiten.extract.field import FieldOutcome
from teiten.extract.scope import RuleScope
from teiten.extract.shown.names import names_old_price, role_named, spaced
from teiten.extract.types.roles import role_in
from teiten.extract.words import BUNDLED
from teiten.page.markup import Element

PAID, TAXED, UNTAXED, FORMER = "", "with_tax", "without_tax", "former"
TO_PAY = (PAID, TAXED, UNTAXED)
_IN_NAMES = {
    UNTAXED: re.compile(
        r"\b(?:net|netto|ht|zeinuki)\b|\b(?:ex|exc|excl|excluding|without|before|pre) ?(?:tax|vat|gst)\b|tax exc"
    ),
    TAXED: re.compile(r"\b(?:gross|brutto|ttc|zeikomi)\b|\b(?:inc|incl|including|with) ?(?:tax|vat|gst)\b|tax inc"),
    FORMER: re.compile(r"\b(?:compare at|list price|rrp|msrp)\b"),
    "cost": re.compile(r"\b(?:wholesale|trade price|cost price|purchase price)\b"),
}


def role_of(name: str, option: Written, read: Sequence[tuple[RuleScope, FieldOutcome]]) -> str:
    """By the words beside what it reads, and else by its own."""
    seen = Counter(_role_read(scope, outcome) for scope, outcome in read if outcome.value is not None)
    written, usual = _in_words(f"{name} ", option), max(seen, key=seen.__getitem__, default=PAID)
    return written if written not in (PAID, TAXED) else usual or written


def clashes(own: str, other: str) -> bool:
    """An amount that nothing is said of may be of any kind."""
    return other not in (PAID, own) and (other != TAXED or own == UNTAXED)


def _role_read(scope: RuleScope, outcome: FieldOutcome) -> str:
    taken = outcome.seen[-1].taken if outcome.seen else None
    if (taken and taken.untaxed) or (
        not isinstance(outcome.match, Element) and _is_shown_untaxed(outcome.value, scope)
    ):
        return UNTAXED
    if not taken:
        return PAID
    return TAXED * taken.taxed if taken.role in ("paid", "regular", "label") else taken.role


def _is_shown_untaxed(value: Any, scope: RuleScope) -> bool:
    """For a value from data, which has no words beside it."""
    if not isinstance(value, dict) or scope.row is not None or scope.page.is_json or scope.page.is_xml:
        return False
    with suppress(UnreadableError):
        price = product(scope.page)["price"]
        return bool(price and price.get("without_tax") and price["amount"] == value["amount"])
    return False


def _in_words(name: str, option: Written) -> str:
    path = re.sub(
        r"not\((?:[^()]|\([^()]*\))*\)", "", option.get("css") or option.get("xpath") or option.get("json") or ""
    )
    labels = [
        option.get("label", ""),
        option.get("regex", ""),
        *re.findall(r"""['"]([^'"]*[A-Z ぁ-龥][^'"]*)['"]""", path),
    ]
    for label in filter(None, labels):
        if (role := role_in(label, BUNDLED)) not in (PAID, "regular"):
            return role
        if BUNDLED.pattern(TAXED).search(label.lower()):
            return TAXED
    names = " ".join(re.findall(r"[\w-]+", name + path))
    said = next((role for role, pattern in _IN_NAMES.items() if pattern.search(spaced(names))), PAID)
    return said or (FORMER if names_old_price(names) else role_named(names).replace("regular", PAID))
