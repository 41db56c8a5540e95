"""How a value that a rule reads today stands to the one that is expected."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any, Literal

from teiten.authoring.suggest.evaluate import AMOUNTS, amount_of, folded, same
from teiten.authoring.suggest.repair.expected import ExpectedValue
from teiten.config.rule import Type

Grade = Literal["same", "reworded", "moved", "wrong", "missing", "blank"]
"""`moved` is a change that a night can bring; `blank` is nothing where nothing is expected."""
POINTS: dict[Grade, float] = {"same": 1, "blank": 1, "reworded": 0.7, "moved": 0.3, "missing": 0, "wrong": -1}


def grade(value: Any, known: ExpectedValue, type: Type) -> Grade:
    expected = known.value
    if value is None:
        return "blank" if expected is None or (known.sold_out and type == "price") else "missing"
    if expected is None:
        return "moved" if type in (*AMOUNTS, "stock") else "wrong"  # back in stock, with a price and a count
    if value == expected or (same(value, expected, type) and not _other_currency(value, expected)):
        return "same"
    if type in ("text", "multiline", "html") and isinstance(value, str) and isinstance(expected, str):
        return "reworded" if is_reworded(value, expected) else "wrong"
    if known.confirmed:
        return "wrong"
    if type in ("price", "number") and not known.reduced and not _other_currency(value, expected):
        low, high = sorted(abs(amount_of(one) or Decimal()) for one in (value, expected))
        return "moved" if high < 3 * low else "wrong"
    return "moved" if type in ("stock", "integer", "date") else "wrong"


def is_respelt(text: str, known: str) -> bool:
    return re.sub(r"\W", "", folded(text)) == re.sub(r"\W", "", folded(known))


def is_reworded(text: str, known: str) -> bool:
    """Another item's title can differ by one digit, so the figures must be kept."""
    new, old = folded(text), folded(known)
    if is_respelt(text, known):
        return True
    if not set(re.findall(r"\d+", old)) <= set(re.findall(r"\d+", new)) or not 6 <= len(old) <= 400:
        return False
    words = set(re.findall(r"\w+", old))
    kept_words = len(words) > 1 and words <= set(re.findall(r"\w+", new))
    return len(new) <= 2.5 * len(old) and (old in new or kept_words or SequenceMatcher(None, old, new).ratio() > 0.8)


def graded_reads(
    values: Sequence[Any], knowns: Sequence[ExpectedValue], type: Type
) -> list[tuple[Grade, ExpectedValue]]:
    """Of the pages on which a rule gives a value."""
    pairs = zip(values, knowns, strict=True)
    return [(grade(value, known, type), known) for value, known in pairs if value is not None]


def agrees(read: Sequence[tuple[Grade, ExpectedValue]], type: Type) -> bool:
    """Whether a rule reads the known values on as many of these pages as a night's changes allow."""
    grades = Counter(one for one, _ in read)
    agreeing = grades["same"] + grades["reworded"]
    needed = 0.5 if type == "price" else 0.6 if type in ("stock", "integer", "number", "date") else 0.85
    return agreeing > 0 and agreeing >= needed * grades.total() and grades["wrong"] <= 0.15 * grades.total()


def beats_a_constant(read: Sequence[tuple[Grade, ExpectedValue]], type: Type) -> bool:
    """A constant agrees with the commonest value, so the others have to be got right too.

    There may be few of those, so this is for all pages: on a part of them, chance decides.
    """
    ((commonest, _),) = Counter(str(known.value) for _, known in read).most_common(1)
    rare = [
        one in ("same", "reworded") for one, known in read if str(known.value) != commonest and known.value is not None
    ]
    if len(rare) >= 2 and sum(rare) < 0.5 * len(rare):
        return False
    usual = [one in ("same", "reworded") for one, known in read if str(known.value) == commonest]
    return type != "stock" or len(rare) < 2 or sum(rare) / len(rare) + sum(usual) / len(usual) >= 1.4


def _other_currency(value: Any, expected: Any) -> bool:
    both = isinstance(value, dict) and isinstance(expected, dict) and value["currency"] and expected["currency"]
    return bool(both) and value["currency"] != expected["currency"]
