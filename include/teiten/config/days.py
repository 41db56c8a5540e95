"""Days in a site's time zone: when one starts, how long it is live, and how people name them."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta

from croniter import croniter

from teiten.config.monitoring import MonitoringConfig
from teiten.errors import UsageError

MAX_RANGE = 3660


def day_at(site: MonitoringConfig, moment: datetime) -> date:
    return moment.astimezone(site.zone).date()


def start_time(site: MonitoringConfig, day: date) -> datetime:
    """The site's first slot on the day; on a day that its schedule leaves out, the same time of day."""
    return datetime.combine(day, _next_slot(site, day).time(), site.zone).astimezone(UTC)


def live_until(site: MonitoringConfig, day: date) -> datetime:
    """The start time on the next day, by the clock on the wall: a day can have 23 or 25 hours."""
    return datetime.combine(day + timedelta(1), _next_slot(site, day).time(), site.zone).astimezone(UTC)


def is_scheduled(site: MonitoringConfig, day: date) -> bool:
    return _next_slot(site, day).date() == day


def slot_at(site: MonitoringConfig, moment: datetime) -> str | None:
    """The day's latest slot, if the schedule has had several that day: each of them makes a pass."""
    local = moment.astimezone(site.zone).replace(tzinfo=None)
    slot = croniter(site.cron, local + timedelta(seconds=1)).get_prev(datetime)
    if local.fold and slot.hour == local.hour:  # the clocks went back, and this hour comes for the second time
        return f"slot-{slot:%H:%M}-again"
    return f"slot-{slot:%H:%M}" if slot.date() == local.date() and slot > _next_slot(site, local.date()) else None


def due_time(site: MonitoringConfig, day: date) -> datetime:
    return start_time(site, day) + timedelta(seconds=site.health.due_after)


def latest_due(site: MonitoringConfig, moment: datetime) -> date:
    before = day_at(site, moment) + timedelta(1)
    while True:
        before = croniter(site.cron, datetime.combine(before, time())).get_prev(datetime).date()
        if due_time(site, before) <= moment:
            return before


def months_before(day: date, months: int) -> date:
    """A day that the earlier month lacks becomes its last: 31 March less one month is the end of February."""
    year, month = divmod(day.year * 12 + day.month - 1 - months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _next_slot(site: MonitoringConfig, day: date) -> datetime:
    slot: datetime = croniter(site.cron, datetime.combine(day, time()) - timedelta(seconds=1)).get_next(datetime)
    return slot


def parse_day(text: str, today: date) -> date:
    """Of a week or a month, its last day."""
    if ".." in text:
        raise UsageError(f'"{text}" is a range, and this takes one day.')
    return _period(text, today)[1]


def parse_days(text: str, today: date) -> list[date]:
    """A date, `today`, `yesterday`, a week, a month, or FROM..TO with any of those on each side."""
    start, dots, end = text.partition("..")
    first, last = _period(start, today)[0], _period(end if dots else start, today)[1]
    if last < first:
        raise UsageError(f'The range "{text}" ends before it begins.')
    if (last - first).days >= MAX_RANGE:
        raise UsageError(f'The range "{text}" is longer than {MAX_RANGE:,} days.')
    return [first + timedelta(n) for n in range((last - first).days + 1)]


def _period(text: str, today: date) -> tuple[date, date]:
    word = " ".join(text.lower().split())
    if word in ("this week", "last week"):
        monday = today - timedelta(today.weekday() + 7 * (word == "last week"))
        return monday, min(monday + timedelta(6), today)
    if word in ("this month", "last month"):
        word = f"{months_before(today, word == 'last month'):%Y-%m}"
    if match := re.fullmatch(r"(\d{1,3}) (day|week|month)s? ago", word):
        number, unit = int(match[1]), match[2]
        day = (
            months_before(today, number)
            if unit == "month"
            else today - timedelta(number * (7 if unit == "week" else 1))
        )
        return day, day
    if word in ("today", "yesterday"):
        day = today - timedelta(word == "yesterday")
        return day, day
    if match := re.fullmatch(r"([12]\d{3})-(\d\d?)(?:-(\d\d?))?", word):
        year, month = int(match[1]), int(match[2])
        try:
            day = date(year, month, int(match[3] or 1))
        except ValueError:
            raise UsageError(f'"{text}" is not in the calendar.') from None
        if match[3]:
            return day, day
        last = day.replace(day=monthrange(year, month)[1])
        return day, today if day <= today < last else last
    raise UsageError(
        f'"{text}" is not a day. Write 2026-03-02, yesterday, "last week", 2026-03, "2 months ago" or FROM..TO.'
    )
