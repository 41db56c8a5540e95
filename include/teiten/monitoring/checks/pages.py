"""The check `pages`: did discovery reach about as many pages as usual?"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

from teiten.config.monitoring import PagesLimits
from teiten.model import DayStats, Verdict
from teiten.monitoring.checks.inputs import GoodDay
from teiten.text import count

SHORTFALL = 0.02  # of the whole site


def pages(
    good: Sequence[GoodDay],
    today: DayStats,
    limits: PagesLimits,
    may_remove: bool = True,
    arriving: float = 0,
    batch: int = 0,
    tolerated: float = 0,
) -> Verdict:
    """`arriving` is how many new items a good day brings, and `batch` the most that one has lately.

    `tolerated` is the shortfall against stated totals that a person has accepted.
    """
    if shortfall(today) > tolerated + SHORTFALL:
        detail = f"Lists fall {count(today.short, 'item')} short of their totals; for example {today.shortest}."
        return Verdict("pages", "alert", detail, "lists fall short of their totals")
    found = f"The crawl found {count(today.discovered, 'page')}"
    if today.any_size:
        return Verdict("pages", "ok", f"{found}. The site may be empty, so any number is normal.")
    if band := expected_pages(good, limits, arriving, batch):
        mean, low, high = band
        found += f" (usually {mean:,.0f}, and {low:,.0f} to {high:,.0f} would be normal)"
        if today.discovered < low:
            why = f"; {today.incomplete}" if today.incomplete else "; a rule under links may have broken"
            return Verdict("pages", "alert", f"{found}{why}.", "far fewer pages")
        if today.discovered > high:
            return Verdict("pages", "alert", f"{found}.", "far more pages")
    elif may_remove:
        return Verdict("pages", "learning", f"{found}. {count(limits.learn, 'good day')} are needed to judge that.")
    # A slow slide stays inside the band, and would hold removals back with nobody told.
    if not may_remove and today.items + today.deferred + today.ended >= today.reached * 0.95:
        detail = f"{found}, far fewer than the site held. Nothing is removed until the day is accepted."
        return Verdict("pages", "alert", detail, "far fewer pages")
    return Verdict("pages", "ok", f"{found}.")


def shortfall(stats: DayStats) -> float:
    return stats.short / max(stats.discovered + stats.short, 1)


def expected_pages(
    good: Sequence[GoodDay], limits: PagesLimits, arriving: float, batch: int
) -> tuple[float, float, float] | None:
    """The usual count, and the lowest and highest that are normal. None while there are too few good days."""
    week = good[-limits.days :]
    counts = [day.stats.discovered for day in week]
    if len(counts) < min(limits.learn, limits.days) and not (week and week[0].accepted):
        return None
    mean = fmean(counts)
    room = max(limits.deviations * (stdev(counts) if len(counts) > 1 else 0), limits.change * mean)
    low, high = max(mean - room, 0), mean + max(room, limits.rise)
    # Items come and go at random, and a calm week understates how far that alone moves a count in a day.
    stride = limits.turnover * sqrt(2 * arriving)
    return mean, min(low, max(counts[-1] - stride, 0)), max(high, counts[-1] + max(stride, 1.5 * batch))
