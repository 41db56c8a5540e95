from datetime import date, datetime

import pytest

from teiten.config.days import day_at, live_until, parse_day, parse_days, slot_at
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
        ("0 3 * * *", "Europe/Berlin", "2024-03-31T01:00Z"),  # the clocks go forward in between
        ("0 0,12 * * *", "UTC", "2024-03-31T00:00Z"),
        ("30 5 * * mon", "UTC", "2024-03-31T05:30Z"),
    ],
)
def test_a_day_is_live_until_its_start_time_on_the_next_day(schedule, timezone, until):
    assert live_until(site(schedule, timezone), date(2024, 3, 30)) == datetime.fromisoformat(until)


def test_the_last_slot_of_a_25_hour_day_is_live():
    berlin, last = site("0 0,23 * * *", "Europe/Berlin"), datetime.fromisoformat("2024-10-27T23:00+01:00")
    assert (day_at(berlin, last), slot_at(berlin, last)) == (date(2024, 10, 27), "slot-23:00")
    assert live_until(berlin, date(2024, 10, 27)) == datetime.fromisoformat("2024-10-28T00:00+01:00")


def test_the_hour_that_comes_twice_makes_two_passes():
    hourly = site("0 * * * *", "Europe/Berlin")
    slots = [slot_at(hourly, datetime.fromisoformat(f"2024-10-27T02:00+0{offset}:00")) for offset in (2, 1)]
    assert slots == ["slot-02:00", "slot-02:00-again"]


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
