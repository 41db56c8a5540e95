"""The check `values`: everything parses, but is it still what it was?"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import pairwise

from teiten.config.monitoring import ValuesLimits
from teiten.extract.plausibility.fields import NEVER_RIGHT, Finding, constant, contradicted, emptied, reshaped, resized
from teiten.extract.plausibility.item_changes import (
    CONVERGED,
    Sample,
    changed_field,
    moves,
    only_trimmed,
    replaced_keys,
    swapped,
)
from teiten.extract.plausibility.kinds import lost_within_a_kind
from teiten.extract.read_by import only_respelt
from teiten.model import DayStats, Verdict
from teiten.monitoring.checks.inputs import GoodDay

FINDINGS_NAMED = 4


def values(
    good: Sequence[GoodDay], day: date, today: DayStats, sample: Callable[[date], Sample], limits: ValuesLimits
) -> Verdict:
    if not good:
        return Verdict("values", "learning", "There is no good day yet to compare with.")
    findings: dict[str, Finding] = {}
    for finding in _findings(good[-limits.days :], day, today, sample, limits):
        findings.setdefault(finding.field, finding)
    if not findings:
        return Verdict("values", "ok", f"The fields look as they did on {good[-1].day} and before.")
    said = list(dict.fromkeys(finding.evidence for finding in findings.values()))
    first = next(iter(findings.values()))
    return Verdict("values", "alert", " ".join(said[:FINDINGS_NAMED]), first.cause, first.url, first.field)


def _findings(
    good: Sequence[GoodDay], day: date, today: DayStats, sample: Callable[[date], Sample], limits: ValuesLimits
) -> Iterator[Finding]:
    """The most telling first."""
    before, after = sample(good[-1].day), sample(day)

    def earlier(name: str = "") -> Iterator[tuple[Sample, Sample]]:
        days = [one.day for one in good if not name or _has(one.stats, name, today)]
        pairs = list(pairwise(days))[::-1]
        if name and today.fields[name].type != "price":
            pairs += _as_far_apart(days, day - good[-1].day)
        return ((sample(old), sample(new)) for old, new in dict.fromkeys(pairs))

    names = [name for name in today.fields if name not in limits.ignore and _has(good[-1].stats, name, today)]
    yield from filter(None, [_shared_keys(today, good, limits), replaced_keys(before, after, earlier, limits)])
    yield from swapped(before, after, limits, names)
    for name in names:
        field, usual = today.fields[name], [one.stats.fields[name] for one in good if _has(one.stats, name, today)]
        if (gone := emptied(name, field, usual, limits)) and not _went_with_price_or_stock(name, today, before, after):
            yield gone
        yield from filter(None, [contradicted(name, field, usual, limits)])
        edited = field.rule != good[-1].stats.fields[name].rule and only_trimmed(before, after, name)
        tests = (constant,) if edited and not any(map(field.shapes.get, NEVER_RIGHT)) else (constant, reshaped, resized)
        for found in filter(None, (test(name, field, usual, limits) for test in tests)):
            moved = next((move for move in moves(before, after, name) if move.old != move.new), None)
            said = f"{found.evidence}; {moved}." if moved else f"{found.evidence}."
            yield found._replace(evidence=said, url=moved.url if moved else "")
        by_item = changed_field(name, today, before, after, partial(earlier, name), limits)
        if by_item and (not edited or by_item.cause.endswith(CONVERGED)):
            yield by_item
        if field.rule == good[-1].stats.fields[name].rule and field.present + field.empty:
            yield from filter(None, [lost_within_a_kind(name, before, after, partial(earlier, name), limits)])


def _as_far_apart(days: list[date], gap: timedelta) -> list[tuple[date, date]]:
    """While a site stays red, the last good day recedes, and a stock count comes to differ on every item."""
    return [(max((old for old in days if old <= new - gap), default=days[0]), new) for new in days[:0:-1]]


def _has(stats: DayStats, name: str, today: DayStats) -> bool:
    """A field that was just added, or given another type or spelling, has no history."""
    field = stats.fields.get(name)
    if field is None or (field.type == "text" and only_respelt(field.rule, today.fields[name].rule)):
        return False
    return field.type == today.fields[name].type and field.present + field.empty > 0


def _shared_keys(today: DayStats, good: Sequence[GoodDay], limits: ValuesLimits) -> Finding | None:
    def share(stats: DayStats) -> float:
        return stats.duplicates / max(stats.items + stats.duplicates, 1)

    if today.duplicates < 2 or share(today) - max(share(one.stats) for one in good) <= limits.partly:
        return None
    evidence = f"{today.duplicates:,} of {today.items + today.duplicates:,} items repeat the key of another page"
    said = f"{evidence}; for example {today.examples.get('invalid')}."
    return Finding("", "many addresses give one item", said, today.page_with("invalid"))


def _went_with_price_or_stock(name: str, today: DayStats, before: Sample, after: Sample) -> bool:
    """A former price goes when a sale ends, and "3 left" when the item sells out."""
    stock = [other for other, field in today.fields.items() if field.type == "stock" and other != name]
    prices = [other for other, field in today.fields.items() if field.type == "price" and other != name]
    both = [(before[key].fields, seen.fields) for key, seen in after.items() if key in before]
    lost = [(old, new) for old, new in both if old.get(name) is not None and new.get(name) is None]
    explained = sum(any(old.get(other) != new.get(other) for other in stock + prices) for old, new in lost)
    return explained > 0.8 * len(lost)
