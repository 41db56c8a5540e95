"""The check `new_items`: has the shop gone without arrivals for longer than it does?"""

from collections.abc import Sequence
from datetime import date
from itertools import groupby
from statistics import fmean, pstdev

from teiten.config.days import months_before
from teiten.config.monitoring import Health
from teiten.model import Arrivals, Verdict
from teiten.text import count


def new_items(history: Sequence[Arrivals], settings: Health, accepted: frozenset[date] = frozenset()) -> Verdict:
    """`history` ends with the day to judge. Its first day does not count, since every item may be new on it."""
    limits, today = settings.new_items, history[-1]
    if (age := (today.day - history[0].day).days) < limits.learn:
        return Verdict("new_items", "learning", f"{count(limits.learn - age, 'more day')} of history needed.")
    if today.added:
        return Verdict("new_items", "ok", f"{count(today.added, 'new item')}.")
    if settings.is_holiday(today.day):
        return Verdict("new_items", "ok", "No new item, on a holiday.")
    days = [one for one in history[1:] if one.added or not settings.is_holiday(one.day)]
    *earlier, quiet = (list(run) for _, run in groupby(days, lambda one: one.added > 0))
    said = f"No new item for {count(len(quiet), 'day')}"
    since = months_before(today.day, limits.months)
    recent = [run for run in earlier if run[-1].day >= since]
    if not recent or any(one.day in accepted for one in quiet):
        return Verdict("new_items", "ok", f"{said}, which is normal for this site.")

    ended = [len(run) for run in recent if not run[0].added]
    longest, strict = max(ended, default=0), settings.strict or not today.others
    allowed = []
    if len(ended) >= (1 if strict else max(limits.runs, 1)):
        allowed.append(longest if strict else max(limits.factor * longest + limits.grace, _by_chance(ended)))
    if on_a_streak := len(recent[-1]) >= limits.streak:
        allowed.append(0 if strict else limits.grace)
    if on_a_streak:
        said += f", after {len(recent[-1])} straight days with new items"
    elif ended:
        said += f"; the longest such run since {since} was {count(longest, 'day')}"
    if allowed and len(quiet) > min(allowed):
        still = "" if today.others else " Nothing else changed either, so the crawl may be reading stale pages."
        return Verdict("new_items", "alert", f"{said}.{still}", "no new items")
    return Verdict("new_items", "ok", f"{said}.")


def _by_chance(runs: Sequence[int]) -> float:
    """Where arrivals keep to no rhythm, one quiet run in a thousand is seven times the mean."""
    return 7 * fmean(runs) if pstdev(runs) > fmean(runs) / 3 else 0
