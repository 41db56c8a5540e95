"""Items within the list that gave them: a count of the whole site forgets a lost category as the others grow."""

from collections.abc import Callable, Sequence
from datetime import date

from teiten.config.monitoring import PagesLimits
from teiten.extract.plausibility.item_changes import SAMPLE, Sample
from teiten.model import DayStats, count
from teiten.monitoring.checks.inputs import GoodDay


def lost_lists(
    good: Sequence[GoodDay], day: date, today: DayStats, sample: Callable[[date], Sample], limits: PagesLimits
) -> str:
    """The evidence, if lists that the site always had are gone or halved, and no others give their items."""
    if not good or today.any_size:
        return ""
    last = good[-1]
    steady = {url: size for url, size in last.stats.lists.items() if all(url in one.stats.lists for one in good[-3:])}
    lost = {url: size - today.lists.get(url, 0) for url, size in steady.items() if 2 * today.lists.get(url, 0) < size}
    least = max(limits.change * last.stats.discovered, limits.rise + 1)
    unlisted = max(today.items - today.listed_items - (last.stats.items - last.stats.listed_items), 0)
    if sum(lost.values()) < least:
        still = f"{count(unlisted, 'item')} that the lists gave on {last.day} are on none now, and are still for sale."
        return still if unlisted >= least and not today.confirmed else ""
    if _absent(sample(last.day), sample(day)) + unlisted / max(last.stats.items, 1) < 0.7 * limits.change:
        return ""
    url = max(lost, key=lost.__getitem__)
    more = f", and {count(len(lost) - 1, 'more list')} fell too" * (len(lost) > 1)
    now = f"gives {today.lists[url]:,}" if url in today.lists else "is not reached, or gives none"
    return f"The list {url} gave {count(steady[url], 'item')} on {last.day} and {now}{more}. No other list has them."


def _absent(before: Sample, after: Sample) -> float:
    top = max(after) if len(after) >= SAMPLE else "g"  # a full sample says nothing about digests above its highest
    known = [key for key in before if key <= top]
    return sum(key not in after for key in known) / max(len(known), 1)
