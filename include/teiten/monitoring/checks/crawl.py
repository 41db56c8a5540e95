"""The check `crawl`: did the day run, and did its pages arrive?"""

from teiten.config.monitoring import CrawlLimits
from teiten.model import DayStats, Step, Verdict
from teiten.monitoring.checks.inputs import CheckInputs
from teiten.text import count

STEPS: tuple[Step, ...] = ("fetch", "store_raw", "parse", "load")


def crawl(night: CheckInputs, limits: CrawlLimits) -> Verdict:
    if not night.can_run:
        return Verdict("crawl", "alert", f"The site file cannot be used: {night.mistake}", night.mistake_as_cause)
    if unfinished := _unfinished(night):
        return unfinished
    stats = night.stats or DayStats()
    lost, asked = stats.unserved + stats.gone, _asked(stats)
    too_many = lost >= limits.at_least or lost > asked / 2
    if too_many and _lost_share(stats) > limits.lost + night.tolerated(_lost_share):
        detail = f"{lost:,} of {count(asked, 'item page')} did not arrive; for example {stats.examples.get('server')}."
        return Verdict("crawl", "alert", detail, "many pages did not arrive", stats.page_with("server"))
    if stats.overdue and _unreached_share(stats) > max(0.5, night.tolerated(_unreached_share) + 0.1):
        said = night.steps["fetch"].message if "fetch" in night.steps else ""
        detail = f"The day ended with {stats.deferred:,} of {count(asked + stats.deferred, 'item page')} not asked for."
        return Verdict("crawl", "alert", f"{detail} {said}".strip(), "the crawl is too slow")
    caveat = f" The lists were not read in full: {stats.incomplete}." if stats.incomplete else ""
    if night.loaded and night.loaded.stale:
        caveat += f" Stale, after a week unread: {count(night.loaded.stale, 'item')}."
    return Verdict("crawl", "ok", f"{asked - lost:,} of {count(asked, 'item page')} arrived.{caveat}")


def _unfinished(night: CheckInputs) -> Verdict | None:
    """A day whose rules failed has run; the check `parse` speaks for it."""
    for step in STEPS:
        record = night.steps.get(step)
        status = record.status if record else "absent"
        if record and step == "parse" and status == "failed" and record.figures:
            return None
        # Going over a loaded day again is no reason to doubt it, until that fails.
        if status == "done" or (night.loaded and status != "failed"):
            continue
        begun = status == "running" or (status == "absent" and step != "fetch")
        if night.under_way or (begun and night.live) or not (night.due or status == "failed"):
            if record and status == "failed":
                return Verdict("crawl", "pending", f"{step} failed, and is to be tried again: {record.message}")
            return Verdict("crawl", "pending", f"{step} {'is running' if status == 'running' else 'has not started'}.")
        if record and status == "failed":
            return Verdict("crawl", "alert", f"{step} failed: {record.message}", f"{step} failed")
        if begun:
            return Verdict("crawl", "alert", f"The run stopped before {step} had finished.", "the run never finished")
        return Verdict("crawl", "alert", f"{night.day} was due and did not run.", "the crawl did not run")
    return None


def _asked(stats: DayStats) -> int:
    return stats.tried + stats.unserved + stats.gone


def _unreached_share(stats: DayStats) -> float:
    return stats.deferred / max(_asked(stats) + stats.deferred, 1)


def _lost_share(stats: DayStats) -> float:
    return (stats.unserved + stats.gone) / max(_asked(stats), 1)
