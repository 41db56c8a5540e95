"""Compares each item with itself on the last good day."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from math import log
from typing import Any, NamedTuple

from teiten.config.monitoring import ValuesLimits
from teiten.extract.plausibility.fields import Finding
from teiten.extract.shapes import shown, size
from teiten.model import DayStats, Fields

ONE_WAY = 0.9
_SALE = re.compile(
    r"\d ?[%％]|sale|セール|値下|割引|特価|\boff\b|clearance|outlet|deal|offer|promo|soldes|angebot|reduziert|rebaja"
    r"|oferta|sconto|saldi|korting|black friday|\brea\b|tilbud|wyprzedaż",
    re.I,
)
CONVERGED = "took one and the same value"


class SampledItem(NamedTuple):
    """An item of a day's sample."""

    url: str
    fields: Fields
    is_variant: bool = False


Sample = Mapping[str, SampledItem]
"""Items by their key's digest: all of a day's, or those with the lowest digests."""
SAMPLE = 200
Earlier = Callable[[], Iterator[tuple[Sample, Sample]]]
"""Pairs of good days, latest first. They are read only when a finding has to be held against them."""


class ValueChange(NamedTuple):
    """One item's value on the last good day and today."""

    url: str
    old: Any
    new: Any

    def __str__(self) -> str:
        return f'for example {self.url} had "{shown(self.old)}" and has "{shown(self.new)}"'


def moves(before: Sample, after: Sample, name: str) -> list[ValueChange]:
    """Of the items that have the field on both days, changed or not."""
    pairs = (
        (seen.url, before[key].fields.get(name), seen.fields.get(name)) for key, seen in after.items() if key in before
    )
    return [ValueChange(url, old, new) for url, old, new in pairs if old is not None and new is not None]


def only_trimmed(before: Sample, after: Sample, name: str) -> bool:
    """Whether the texts that changed have only lost or gained a part, as when a rule is made to leave out a label."""
    changed = [move for move in moves(before, after, name) if move.old != move.new]
    return sum(isinstance(move.new, str) and bool(_label(move)) for move in changed) > ONE_WAY * len(changed)


def replaced_keys(before: Sample, after: Sample, earlier: Earlier, limits: ValuesLimits) -> Finding | None:
    def share(old: Sample, new: Sample) -> float:
        # A full sample says nothing about digests above its highest.
        top = min((max(one) for one in (old, new) if len(one) >= SAMPLE), default="g")
        was, now = ({key for key in one if key <= top} for one in (old, new))
        return 1 - len(was & now) / min(len(was), len(now)) if min(len(was), len(now)) >= limits.at_least else 0

    today = share(before, after)
    if today <= limits.replaced or _usual(today, (share(*days) for days in earlier())):
        return None
    new = next(seen.url for key, seen in after.items() if key not in before)
    evidence = f"{today:.0%} of the items have a key that they did not have before; for example {new}."
    return Finding(
        "",
        "most keys were replaced",
        f"{evidence} If addresses moved, set key to a field that stays.",
        new,
    )


def swapped(before: Sample, after: Sample, limits: ValuesLimits, names: Sequence[str]) -> Iterator[Finding]:
    both = [(seen.url, before[key].fields, seen.fields) for key, seen in after.items() if key in before]
    changed = [(url, old, new) for url, old, new in both if old != new]
    for a, b in combinations(names, 2) if changed else ():
        crossed = [
            ValueChange(url, old[a], new[a])
            for url, old, new in changed
            if None not in (old.get(a), old.get(b))
            and old[a] != old[b]
            and (new.get(a), new.get(b)) == (old[b], old[a])
        ]
        if len(crossed) > limits.partly * len(both):
            said = f"{a} and {b} have changed places on {len(crossed):,} of {len(both):,} items; {crossed[0]}."
            yield from (Finding(name, f"{a} and {b} are swapped", said, crossed[0].url) for name in (a, b))


def changed_field(
    name: str, today: DayStats, before: Sample, after: Sample, earlier: Earlier, limits: ValuesLimits
) -> Finding | None:
    stats, compared = today.fields[name], moves(before, after, name)
    if len(compared) < limits.at_least:
        return None
    amounts = stats.type in ("price", "number", "integer")

    def nearly_all(some: list[ValueChange]) -> list[ValueChange]:
        changed = [move for move in some if move.old != move.new]
        if stats.type in ("text", "multiline", "html", "url"):
            return [move for move in changed if not _SALE.search(_label(move))]
        return [] if _one_way(changed) else _off_the_steps(changed) if amounts else changed

    def scattered(some: list[ValueChange]) -> list[ValueChange]:
        return [move for move in nearly_all(some) if jumps(move, 1.15)]

    def converged(some: list[ValueChange]) -> list[ValueChange]:
        """A placeholder, a heading or one recommendation, read in place of many different values."""
        changed = [move for move in some if move.old != move.new]
        ((value, _),) = Counter(str(move.new) for move in changed).most_common(1) or [("", 0)]
        hit = [move for move in changed if str(move.new) == value]
        was_rare = sum(str(move.old) == value for move in some) * 4 < len(hit)
        one_price_sale = amounts and hit and size(hit[0].new) and _one_way(hit)
        return hit if was_rare and len({str(move.old) for move in hit}) > 2 and not one_price_sale else []

    def jumped(some: list[ValueChange]) -> list[ValueChange]:
        return [move for move in some if jumps(move, limits.factor)]

    tests: list[tuple[Callable[[list[ValueChange]], list[ValueChange]], float, str]] = [
        (nearly_all, limits.changed, "changed")
    ]
    if amounts and stats.type != "integer":
        tests.insert(0, (jumped, limits.partly, f"moved {limits.factor:g}-fold or more"))
        tests.append((scattered, limits.partly, "moved far, both up and down,"))
    # Text that tells items apart does not change in bulk, as stock wording or a badge may.
    if stats.type == "text" and _telling(compared):
        tests.append((_rewritten, limits.partly, "was rewritten"))
    if stats.type in ("price", "number", "text", "url"):
        tests.append((converged, limits.converged if _telling(compared) else 2 * limits.partly, CONVERGED))
    for pick, threshold, verb in tests:
        hit = pick(compared)
        share = len(hit) / len(compared)
        if len(hit) < limits.at_least or share < threshold:
            continue
        past = (moves(*days, name) for days in earlier())
        if not _usual(share, (len(pick(some)) / len(some) for some in past if some)):
            cut = sum(_is_cut(move) for move in hit) >= ONE_WAY * len(hit)
            verb = "was cut short" if cut else verb
            return Finding(
                name,
                f"{name} {verb.rstrip(',')}",
                f"{name} {verb} on {len(hit):,} of {len(compared):,} items; {hit[0]}.",
                hit[0].url,
            )
    return None


def _usual(share: float, earlier: Iterator[float]) -> bool:
    """Whether the site has done half as much on a good day. With no such day to go by, it is still being learnt."""
    known = False
    for one in earlier:
        if one >= share / 2:
            return True
        known = True
    return not known


def _one_way(changed: list[ValueChange]) -> bool:
    """A sale, a sell-out, a restock, or dates that go with the calendar."""
    ways = Counter(_order(move.new) > _order(move.old) for move in changed)
    commonest = max(ways.values(), default=0)
    return commonest >= ONE_WAY * len(changed)


def _off_the_steps(changed: list[ValueChange]) -> list[ValueChange]:
    """Without those that share their ratio with many, as when one sale ends and another begins."""
    steps = [
        round(log((size(move.new) or 0) / old) / 0.02) if _positive(move) and (old := size(move.old)) else None
        for move in changed
    ]
    counts = Counter(step for step in steps if step is not None)

    def shared(step: int | None) -> bool:
        return step is not None and sum(counts[step + near] for near in (-1, 0, 1)) >= max(0.25 * len(changed), 4)

    return [move for move, step in zip(changed, steps, strict=True) if not shared(step)]


def _positive(move: ValueChange) -> bool:
    return (size(move.old) or 0) > 0 and (size(move.new) or 0) > 0


def _order(value: Any) -> Any:
    return value["amount"] if isinstance(value, dict) else len(value) if isinstance(value, list) else value


def jumps(move: ValueChange, factor: float) -> bool:
    low, high = sorted((abs(size(move.old) or 0), abs(size(move.new) or 0)))
    return high > 0 and high >= factor * low


def _telling(compared: list[ValueChange]) -> bool:
    return len({str(move.old) for move in compared}) > len(compared) / 2


def _rewritten(compared: list[ValueChange]) -> list[ValueChange]:
    """Changes, less a label such as "SALE" that was put on or taken off many items alike."""
    changed = [move for move in compared if move.old != move.new]
    labels = Counter(map(_label, changed))
    return [move for move in changed if not (label := _label(move)) or labels[label] * 4 < len(changed)]


def _label(move: ValueChange) -> str:
    short, long = sorted((str(move.old), str(move.new)), key=len)
    return long.replace(short, "", 1) if short in long else ""


def _is_cut(move: ValueChange) -> bool:
    return isinstance(move.new, str) and str(move.old).startswith(move.new.rstrip(".… ")) and move.old != move.new


def corrected_fields(before: Sample, after: Sample, read_alike: Mapping[str, tuple[Fields, Fields]]) -> set[str]:
    """Those that differ on more items because the two days were read differently than because the shop changed."""
    votes = Counter[str]()
    for key in before.keys() & after.keys():
        stored = before[key].fields, after[key].fields
        old, new = read_alike.get(key, stored)
        for name in stored[1]:
            votes[name] += -1 if old.get(name) != new.get(name) else stored[0].get(name) != stored[1][name]
    return set(+votes)
