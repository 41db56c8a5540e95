"""A site's figures up to a day, each beside what the checks expected of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from teiten.config.days import months_before
from teiten.config.monitoring import Health, MonitoringConfig
from teiten.model import StepRecord
from teiten.monitoring.checks.crawl import STEPS
from teiten.monitoring.checks.inputs import CheckInputs
from teiten.monitoring.checks.pages import expected_pages
from teiten.monitoring.checks.parse import allowed_rate, failure_rate
from teiten.monitoring.verdicts import SiteHistory
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.page_log import LogGroup, log_groups
from teiten.warehouse.verdicts import days_by_broken_field, red_days

LOG_LINES = 50
Band = tuple[float, float] | None


@dataclass(frozen=True)
class Trend:
    """A figure over days, with its expected band."""

    points: list[tuple[date, float | None]]
    band: list[tuple[date, float, float]]
    red: Collection[date]


@dataclass(frozen=True)
class SiteFigures:
    """What a site's page shows."""

    steps: list[StepRecord]
    parsed: bool
    pages: Trend
    new_items: Trend
    failures: Trend
    coverage: dict[str, Trend]
    log: list[LogGroup]


def site_figures(
    deployment: Deployment, site: MonitoringConfig, day: date, span: int, lines: int = LOG_LINES
) -> SiteFigures:
    """Over the `span` days that end with `day`, or as many of them as the site has lived."""
    site_id, health = deployment.warehouse.find_site(site.name) or 0, site.health
    with deployment.warehouse.reading() as connection:
        evidence = CheckQueries(connection, site_id)
        first = min(day, max(day - timedelta(span - 1), evidence.begun() or day))
        history = SiteHistory(site, evidence, first, day)
        days = [first + timedelta(number) for number in range((day - first).days + 1)]
        nights = [CheckInputs(one, **history.up_to(one)) for one in days]
        red, steps = red_days(connection, site_id, first, day), evidence.steps(day)
        broken = days_by_broken_field(connection, site_id, first, day)
        log = log_groups(connection, site_id, day, lines)
    fields = dict.fromkeys(name for night in reversed(nights) if night.stats for name in night.stats.fields)
    return SiteFigures(
        steps=[steps[step] for step in STEPS if step in steps],
        parsed=nights[-1].stats is not None,
        pages=_series(nights, _pages, lambda night: _pages_band(night, health), red["pages"] | red["crawl"]),
        new_items=_series(nights, _added, lambda night: _added_band(night, health), red["new_items"]),
        failures=_series(
            nights,
            lambda night: failure_rate(night.stats) if night.stats else None,
            lambda night: (0, min(allowed_rate(night, health.parse), 1)),
            red["parse"],
        ),
        coverage={name: _coverage(nights, name, broken[name]) for name in fields},
        log=log,
    )


def _series(
    nights: Sequence[CheckInputs],
    value: Callable[[CheckInputs], float | None],
    band: Callable[[CheckInputs], Band],
    red: set[date],
) -> Trend:
    bands = [(night.day, *edges) for night in nights if (edges := band(night))]
    return Trend([(night.day, value(night)) for night in nights], bands, red)


def _pages(night: CheckInputs) -> int | None:
    return night.stats.discovered if night.stats else None


def _pages_band(night: CheckInputs, health: Health) -> Band:
    expected = expected_pages(night.good, health.pages, night.arriving, night.largest_batch)
    return (round(expected[1]), round(expected[2])) if expected else None


def _added(night: CheckInputs) -> int | None:
    """Not of the first day, on which every item is new."""
    return night.loaded.added if night.loaded and len(night.arrivals) > 1 else None


def _added_band(night: CheckInputs, health: Health) -> Band:
    """The check judges runs of days and has no band, so this is the range of the good days in its window."""
    since = months_before(night.day, health.new_items.months)
    added = [one.added for one in night.arrivals[1:] if since <= one.day < night.day and one.day not in night.alerted]
    return (min(added), max(added)) if added else None


def _coverage(nights: Sequence[CheckInputs], name: str, red: set[date]) -> Trend:
    """Pages that were lost to another field do not count, so that only the broken field's line falls."""
    fields = {night.day: night.stats.fields[name] for night in nights if night.stats and name in night.stats.fields}
    shares = {
        day: field.present / total
        for day, field in fields.items()
        if (total := field.present + max(field.empty, field.failed))
    }
    return Trend([(night.day, shares.get(night.day)) for night in nights], [], red)
