"""The check `parse`: do the rules still read the pages?"""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import NamedTuple

from teiten.config.monitoring import ParseLimits
from teiten.model import DayStats, Verdict
from teiten.monitoring.checks.inputs import CheckInputs
from teiten.text import count

FIELDS_NAMED = 4
FEWEST = 3


class _Cause(NamedTuple):
    field: str
    words: str
    pages: Callable[[DayStats], int]


def parse(night: CheckInputs, today: DayStats, limits: ParseLimits) -> Verdict:
    def usually(figure: Callable[[DayStats], int]) -> str:
        return f" (usually {median(figure(day.stats) for day in night.good):,.0f})" if night.good else ""

    tried, step = count(today.tried, "page"), night.steps.get("parse")
    stopped = step is not None and step.status == "failed"
    if step and stopped and not today.failed:
        cause = "a replay was refused" if today.items else "no item resulted"
        return Verdict("parse", "alert", step.message.partition("\n")[0] if today.items else step.message, cause)
    if failure_rate(today) <= allowed_rate(night, limits) and not stopped:
        return _strayed(night, today, limits) or Verdict(
            "parse", "ok", f"{today.failed + today.partly_failed:,} of {tried} failed."
        )
    blank = _Cause("", "pages hold none of the fields", lambda day: day.problems.get("no_content", 0))
    causes = [blank, *(_Cause(name, f"{name} cannot be read", partial(_failed, name)) for name in today.fields)]

    def rise(cause: _Cause) -> float:
        """A field that always fails on a few pages is not what broke."""
        return cause.pages(today) - median([cause.pages(day.stats) for day in night.good] or [0])

    def told(cause: _Cause) -> str:
        pages = f"{cause.pages(today):,} of {tried}"
        if cause is blank:
            example = today.examples.get("no_content")
            return f"{pages} hold none of the fields{usually(cause.pages)}; for example {example}."
        example = today.fields[cause.field].example
        return f"{cause.field} is missing or unreadable on {pages}{usually(cause.pages)}; for example {example}."

    if not (failing := sorted((one for one in causes if one.pages(today)), key=rise, reverse=True)):
        return Verdict("parse", "alert", f"{today.failed:,} of {tried} failed.", "pages fail", today.page_with("parse"))
    worst, *others = failing[:FIELDS_NAMED]
    named = [worst, *(one for one in others if rise(one) >= max(rise(worst) / 10, one.pages(today) / 2, 2))]
    url = today.page_with("no_content") if worst is blank else today.fields[worst.field].example
    return Verdict("parse", "alert", " ".join(map(told, named)), worst.words, url, worst.field)


def _failed(name: str, stats: DayStats) -> int:
    return stats.fields[name].failed if name in stats.fields else 0


def _strayed(night: CheckInputs, today: DayStats, limits: ParseLimits) -> Verdict | None:
    """The values are still right, so publishing goes on; but they now hang on the words beside them."""

    def share(stats: DayStats) -> float:
        return stats.fields["price"].strayed / max(stats.tried, 1) if "price" in stats.fields else 0

    known = [day.stats for day in night.good if "price" in day.stats.fields and day.stats.fields["price"].rule]
    usual = max(map(share, known), default=1)
    if share(today) - 2 * usual <= limits.above or today.fields["price"].strayed < min(FEWEST, today.tried):
        return None
    field = today.fields["price"]
    detail = (
        f"The rule for price leads to an amount that is not paid on {field.strayed:,} of {count(today.tried, 'page')}"
        f" (usually {usual * today.tried:,.0f}); for example {field.stray}. The price beside it was taken."
    )
    return Verdict(
        "parse", "alert", detail, "price's rule leads to another amount", field.stray.partition(" (")[0], "price"
    )


def allowed_rate(night: CheckInputs, limits: ParseLimits) -> float:
    return limits.above + night.tolerated(failure_rate)


def failure_rate(stats: DayStats) -> float:
    return (stats.failed + stats.partly_failed) / max(stats.tried, 1)
