"""Compares a field's statistics with its own on good days."""

from collections.abc import Sequence
from math import sqrt
from statistics import median
from typing import NamedTuple

from teiten.config.monitoring import ValuesLimits
from teiten.model import FieldStats

NEVER_RIGHT = ("garbled", "markup")
DIFFERS = "differs from the page"
MANY_ITEMS = 8  # that must come to share a value, so that a few restocks in a small shop do not count


class Finding(NamedTuple):
    """One thing that is wrong with a field."""

    field: str  # empty where it concerns whole items
    cause: str
    evidence: str
    url: str = ""  # of a page that shows it


def emptied(name: str, today: FieldStats, usual: Sequence[FieldStats], limits: ValuesLimits) -> Finding | None:
    total, least = today.present + today.empty, min(map(_coverage, usual))
    lost = least * total - today.present
    enough = lost >= limits.at_least or (least == 1 and not today.present and total > 1)
    if least < limits.partly or not enough or lost <= limits.partly * least * total:
        return None
    evidence = f"{name} is empty on {today.empty:,} of {total:,} items (usually {_empty(usual, total):,.0f})"
    return Finding(name, f"{name} went empty", f"{evidence}; for example {today.example}.", today.example)


def constant(name: str, today: FieldStats, usual: Sequence[FieldStats], limits: ValuesLimits) -> Finding | None:
    shares = [one.commonest_count / one.sampled for one in usual if one.sampled and one.commonest == today.commonest]
    if not today.sampled or today.commonest_count < max(limits.constant * today.sampled, 3):
        return None
    if all(one.distinct <= 1 for one in usual) and today.commonest != "false":
        return None  # it always was, or all is restocked; the comparison of items says whether it may change
    joined = today.commonest_count - max(shares, default=0) * today.sampled
    if joined < max(min(MANY_ITEMS, 0.6 * today.sampled), 0.1 * today.sampled):
        return None
    evidence = f'{name} is "{today.commonest}" on {today.commonest_count:,} of {today.sampled:,} items'
    before = f"at most {max(shares):.0%} were" if shares else "most had other values"
    return Finding(name, f"{name} is the same everywhere", f"{evidence}, where {before}")


def reshaped(name: str, today: FieldStats, usual: Sequence[FieldStats], limits: ValuesLimits) -> Finding | None:
    known = [one for one in usual if one.sampled]
    for shape, number in today.shapes.items() if known and today.type != "stock" else ():
        before = max(one.shapes.get(shape, 0) / one.sampled for one in known)
        rise = number / today.sampled - before
        if shape in NEVER_RIGHT or today.type == "price":
            threshold = limits.garbled if shape in NEVER_RIGHT else limits.partly
            odd = rise > threshold and (rise * today.sampled >= 2 or today.sampled < limits.at_least)
        else:
            # Shapes that the field has had anyway trade places in a sale or a sell-out.
            odd = rise > limits.partly and rise * today.sampled >= limits.at_least and before < limits.garbled
            odd = odd and all(one.distinct > one.sampled / 2 for one in known)
        if odd and (was := max(known[-1].shapes, key=lambda one: known[-1].shapes[one])) != shape:
            cause = f"{name} changed its {'currency' if today.type == 'price' else 'shape'}"
            evidence = f"{name} reads as {shape} on {number:,} of {today.sampled:,} items, where it was {was}"
            return Finding(name, cause, evidence)
    return None


def resized(name: str, today: FieldStats, usual: Sequence[FieldStats], limits: ValuesLimits) -> Finding | None:
    sizes = [abs(one.size) for one in usual if one.size is not None]
    if today.size is None or not sizes or (today.sampled < limits.at_least and today.type != "price"):
        return None
    size, low, high = abs(today.size), min(sizes), max(sizes)
    if low / limits.factor < size < high * limits.factor or size in (low, high):
        return None
    # Small counts and short words treble with a restock.
    if today.type not in ("price", "number") and abs(size - median(sizes)) < 20:
        return None
    what = name if today.type in ("price", "number", "integer") else f"length of {name}"
    evidence = f"The median {what} is {today.size:,.10g} (usually {median(sizes):,.10g})"
    return Finding(name, f"{name} changed its size", evidence)


def contradicted(name: str, today: FieldStats, usual: Sequence[FieldStats], limits: ValuesLimits) -> Finding | None:
    """The witness may always have differed on a share of the pages, and chance moves that share a little."""
    shares = [one.disagreed / one.compared for one in usual if 2 * one.compared >= today.compared > 0]
    if not (shares and limits.witness):
        return None
    share, pages = max(shares), today.compared
    rise = today.disagreed - share * pages
    least = max(
        limits.witness * pages,
        min(limits.at_least, max(pages / 5 * bool(share), min(pages, 3))),
        3 * sqrt(pages * share * (1 - share)),
    )
    if rise < least:
        return None
    evidence = f"{name} differs from what the page shows on {today.disagreed:,} of {pages:,} sampled pages"
    both = "; ".join(f'{url} gives "{ours}" and shows "{theirs}"' for url, ours, theirs in today.disagreements)
    said = f"{evidence} (usually {share * pages:,.0f}): {both}. If the rule is right, accept the day."
    return Finding(name, f"{name} {DIFFERS}", said, next((one[0] for one in today.disagreements), ""))


def _coverage(field: FieldStats) -> float:
    return field.present / max(field.present + field.empty, 1)


def _empty(usual: Sequence[FieldStats], total: int) -> float:
    return (1 - median(map(_coverage, usual))) * total
