"""Items within the list that gave them: a count of the whole site forgets a lost category as the others grow."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date

from teiten.config.monitoring import PagesLimits
from teiten.extract.plausibility.item_changes import SAMPLE, Sample
from teiten.model import DayStats, Verdict
from teiten.monitoring.checks.inputs import GoodDay
from teiten.text import count

TELLING = 0.3  # of a page's links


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


def with_changed_page(alert: Verdict, good: Sequence[GoodDay], today: DayStats) -> Verdict:
    """Names the list page whose links differ most from the last good day's, or else the list whose size does."""
    if not good:
        return replace(alert, url=next(iter(today.links), ""))
    day, before = good[-1].day, good[-1].stats
    fewer = alert.cause != "far more pages"

    def change(old: int, new: int) -> float:
        return (old - new if fewer else new - old) / max(old, new, 1)

    pages = {
        (url, what): (old, new)
        for url in sorted(before.links.keys() & today.links.keys(), key=len)
        for what, old, new in zip(("items", "more list pages"), before.links[url], today.links[url], strict=True)
    }
    telling = [one for one in pages if change(*pages[one]) >= TELLING]
    if telling:
        url, what = max(telling, key=lambda one: (pages[one][fewer] == 0, one[1] != "items", change(*pages[one])))
        old, new = pages[url, what]
        said = f"The list page {url} had {count(old, 'link')} to {what} on {day}, and has {new:,}."
        return replace(alert, detail=f"{alert.detail} {said}", url=url)
    sizes = {url: (before.lists.get(url, 0), today.lists.get(url, 0)) for url in before.lists | today.lists}
    url = max(sizes, key=lambda one: change(*sizes[one]) * max(sizes[one]), default="")
    if not url or url in alert.detail or change(*sizes[url]) <= 0:
        return replace(alert, url=url)
    said = f"The list {url} gave {count(sizes[url][0], 'item')} on {day}, and gives {sizes[url][1]:,}."
    return replace(alert, detail=f"{alert.detail} {said}", url=url)


def _absent(before: Sample, after: Sample) -> float:
    top = max(after) if len(after) >= SAMPLE else "g"  # a full sample says nothing about digests above its highest
    known = [key for key in before if key <= top]
    return sum(key not in after for key in known) / max(len(known), 1)
