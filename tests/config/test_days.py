from datetime import date, datetime

import pytest

from teiten.config.days import day_at, live_until, parse_day, parse_days
from teiten.config.site import Site
from teiten.errors import UsageError

TODAY = date(2024, 3, 31)


def site(schedule, timezone):
    return Site(name="s", pages="http://s.example", fields={"a": "//a"}, schedule=schedule, timezone=timezone)


def test_the_day_is_the_sites_own():
    assert day_at(site(None, "Asia/Tokyo"), datetime.fromisoformat("2024-03-01T15:00Z")) == date(2024, 3, 2)


@pytest.mark.parametrize(
    ("schedule", "timezone", "until"),
    [
        ("0 3 * * *", "Asia/Tokyo", "2024-03-30T18:00Z"),
        ("0 3 * * *", "Europe/Berlin", "2024-03-31T02:00Z"),  # 24 real hours, across a change of the clocks
        ("0 0,12 * * *", "UTC", "2024-03-31T00:00Z"),
        ("30 5 * * mon", "UTC", "2024-03-31T05:30Z"),
    ],
)
def test_a_day_is_live_until_24_hours_after_its_start(schedule, timezone, until):
    assert live_until(site(schedule, timezone), date(2024, 3, 30)) == datetime.fromisoformat(until)


@pytest.mark.parametrize(
    ("text", "first", "days"),
    [
        ("yesterday", "2024-03-30", 1),
        ("2024-02", "2024-02-01", 29),
        ("2024-03-28..today", "2024-03-28", 4),
        ("last month", "2024-02-01", 29),
        ("1 month ago", "2024-02-29", 1),
        ("13 Months ago", "2023-02-28", 1),
        ("2 weeks ago..this month", "2024-03-17", 15),
    ],
)
def test_days_as_people_name_them(text, first, days):
    named = parse_days(text, TODAY)
    assert (named[0].isoformat(), len(named)) == (first, days)


@pytest.mark.parametrize("text", ["soon", "2024-02-30", "2024-03-02..2024-03-01", "2024-03-02..", "next month"])
def test_what_is_not_one_day_is_refused(text):
    with pytest.raises(UsageError):
        parse_day(text, TODAY)
