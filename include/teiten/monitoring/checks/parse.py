"""The check `parse`: do the rules still read the pages?"""

from collections.abc import Callable
from statistics import median

from teiten.config.monitoring import ParseLimits
from teiten.model import DayStats, Verdict, count
from teiten.monitoring.checks.inputs import CheckInputs

FIELDS_NAMED = 4
FEWEST = 3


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
    causes = {}
    if blank := today.problems.get("no_content", 0):
        causes["pages hold none of the fields"] = (
            blank,
            f"{blank:,} of {tried} hold none of the fields{usually(lambda day: day.problems.get('no_content', 0))};"
            f" for example {today.examples.get('no_content')}.",
        )
    for name, field in today.fields.items():
        if field.failed:
            usual = usually(lambda day: day.fields[name].failed if name in day.fields else 0)  # noqa: B023
            causes[f"{name} cannot be read"] = (
                field.failed,
                f"{name} is missing or unreadable on {field.failed:,} of {tried}{usual}; for example {field.example}.",
            )
    worst = sorted(causes, key=lambda cause: -causes[cause][0])[:FIELDS_NAMED]
    said = " ".join(causes[cause][1] for cause in worst if causes[cause][0] * 10 >= causes[worst[0]][0])
    return Verdict(
        "parse", "alert", said or f"{today.failed:,} of {tried} failed.", worst[0] if worst else "pages fail"
    )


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
    return Verdict("parse", "alert", detail, "price's rule leads to another amount")


def allowed_rate(night: CheckInputs, limits: ParseLimits) -> float:
    return limits.above + night.tolerated(failure_rate)


def failure_rate(stats: DayStats) -> float:
    return (stats.failed + stats.partly_failed) / max(stats.tried, 1)
