"""How a site is watched over: when it runs, how it is judged, and who is told."""

import re
from calendar import day_name
from datetime import date
from typing import Annotated
from zoneinfo import ZoneInfo

from croniter import croniter
from pydantic import AfterValidator, Field

from teiten.config.secrets import Secret, Template
from teiten.config.section import Count, OneOrMore, Seconds, Section, Share, Text
from teiten.model import digest

_WEEKDAYS = [name.lower() for name in day_name]


def _cron(schedule: str) -> str:
    if len(schedule.split()) not in (1, 5) or not croniter.is_valid(schedule, strict=True):
        raise ValueError(f'"{schedule}" is not a cron schedule that ever comes: five parts, such as "0 3 * * *"')
    if re.search(r"(?i)(?<![a-z])r(?![a-z])", schedule):
        raise ValueError(f'R in "{schedule}" gives another time at each reading; give a figure, or leave the key out')
    return schedule


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone, such as Asia/Tokyo or UTC') from None
    return name


def _holiday(text: str) -> str:
    ends = text.split("..")
    try:
        if text.lower() not in _WEEKDAYS:
            yearly = all(re.fullmatch(r"\d\d-\d\d", end) for end in ends)
            days = [date.fromisoformat(f"2024-{end}" if yearly else end) for end in ends]
            if len(days) > 2 or not (yearly or (days == sorted(days) and ends == [str(day) for day in days])):
                raise ValueError
    except ValueError:
        raise ValueError(f'"{text}" is not a holiday, such as 2026-05-04, 12-29..01-03 or sunday') from None
    return text.lower()


Cron = Annotated[str, AfterValidator(_cron)]
Days = Annotated[Count, Field(ge=1, le=366)]
Factor = Annotated[float, Field(ge=1)]


class CheckSettings(Section):
    """What every check's settings have."""

    enabled: bool = True


class CrawlLimits(CheckSettings):
    """The settings of the check `crawl`."""

    lost: Share = 0.1
    """The share of item pages that may fail to arrive."""
    at_least: Count = 3
    """Fewer lost pages than this alert only when they are most of the site."""


class PagesLimits(CheckSettings):
    """The settings of the check `pages`."""

    days: Days = 7
    learn: Days = 3
    deviations: Annotated[float, Field(ge=0)] = 3
    change: Annotated[float, Field(ge=0)] = 0.1
    turnover: Annotated[float, Field(ge=0)] = 4
    """Standard deviations of the daily step that random arrivals and departures would make."""
    rise: Count = 5
    """A rise of up to this many pages is only a small shop getting stock."""


class NewItemsLimits(CheckSettings):
    """The settings of the check `new_items`."""

    months: Annotated[Count, Field(ge=1, le=12)] = 1
    learn: Days = 14
    streak: Days = 10
    grace: Count = 2
    runs: Count = 4
    factor: Factor = 2


class ParseLimits(CheckSettings):
    """The settings of the check `parse`."""

    above: Share = 0.05


class ValuesLimits(CheckSettings):
    """The settings of the check `values`."""

    days: Days = 7
    ignore: Annotated[tuple[Text, ...], OneOrMore] = ()
    """Fields that are not judged."""
    at_least: Annotated[Count, Field(ge=1)] = 5
    """Items needed as evidence."""
    changed: Share = 0.8
    """What counts as nearly every item."""
    partly: Share = 0.25
    """What counts as many items."""
    garbled: Share = 0.05
    converged: Share = 0.1
    constant: Share = 0.95
    replaced: Share = 0.5
    witness: Share = 0.08
    """By how much the second witness's disagreement may rise. 0 switches the witness off."""
    factor: Factor = 3
    """Prices that move one way by less than this are a sale or its end."""


class Health(Section):
    """When and how strictly a site is judged."""

    schedule: Cron = "0 7 * * *"
    """Of the DAG `health`; only _defaults.yaml decides it."""
    team: Annotated[tuple[Text, ...], OneOrMore] = ()
    stop_above: Share = 0.5
    """`parse` fails when a larger share of the item pages does."""
    due_after: Seconds = 3600
    reopen_days: Count = 14
    holidays: Annotated[tuple[Annotated[str, AfterValidator(_holiday)], ...], OneOrMore] = ()
    strict: bool = False
    """No grace in `new_items` for a shop whose other items still change."""
    self_repair: bool = False
    """Applies a repair that history and the second witness both bear out, with no person."""
    crawl: CrawlLimits = CrawlLimits()
    pages: PagesLimits = PagesLimits()
    new_items: NewItemsLimits = NewItemsLimits()
    parse: ParseLimits = ParseLimits()
    values: ValuesLimits = ValuesLimits()

    def is_holiday(self, day: date) -> bool:
        return any(_covers(holiday, day) for holiday in self.holidays)


def _covers(holiday: str, day: date) -> bool:
    if holiday in _WEEKDAYS:
        return holiday == _WEEKDAYS[day.weekday()]
    first, _, last = holiday.partition("..")
    today, last = day.isoformat()[-len(first) :], last or first
    return first <= today <= last if first <= last else today >= first or today <= last


class Alerts(Section):
    """Who is told when a site breaks."""

    channels: Annotated[tuple[Template, ...], OneOrMore] = ()
    """Apprise addresses."""
    per_hour: Count = 5
    """Alerts about failed tasks that the deployment sends in an hour."""
    sentry: Secret | None = None
    """A DSN."""
    rollbar: Secret | None = None
    """An access token."""
    rollbar_endpoint: Text | None = None


class MonitoringConfig(Section):
    """The part of a site file that is needed even when the rest is bad."""

    name: str
    extends: str | None = None
    """A file in the same folder that this one lies over."""
    schedule: Cron | None = None
    timezone: Annotated[str, AfterValidator(_zone)] = "UTC"
    health: Health = Health()
    alerts: Alerts = Alerts()

    @property
    def cron(self) -> str:
        """By default a time before 06:00 that follows from the name, so that sites do not all start at once."""
        hour, minute = divmod(int(digest(self.name), 16) % 360, 60)
        return self.schedule or f"{minute} {hour} * * *"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
