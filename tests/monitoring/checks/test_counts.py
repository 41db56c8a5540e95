from datetime import date

import pytest

from teiten.config.days import months_before
from teiten.config.monitoring import Health, PagesLimits
from teiten.model import Arrivals, DayStats
from teiten.monitoring.checks.inputs import GoodDay
from teiten.monitoring.checks.new_items import new_items
from teiten.monitoring.checks.pages import pages
from tests.home import day


@pytest.mark.parametrize(
    ("week", "today", "status"),
    [
        ([100] * 7, 90, "ok"),
        ([100] * 7, 89, "alert"),
        ([100] * 7, 111, "alert"),
        ([80, 120] * 3 + [100], 50, "ok"),
        ([80, 120] * 3 + [100], 39, "alert"),
        ([500] + [100] * 7, 80, "alert"),
        ([6] * 7, 9, "ok"),
        ([6] * 7, 5, "alert"),
        ([100] * 2, 50, "learning"),
    ],
)
def test_pages_needs_both_three_deviations_and_a_tenth(week, today, status):
    good = [GoodDay(day(n), DayStats(discovered=found)) for n, found in enumerate(week)]
    assert pages(good, DayStats(discovered=today), PagesLimits()).status == status


def verdict(story, **settings):
    """One character a day: + brings new items, . only changes others, and _ changes nothing."""
    history = [Arrivals(day(n), mark == "+", mark != "_") for n, mark in enumerate(story, 1)]
    return new_items(history, Health(**settings)).status


@pytest.mark.parametrize(
    ("story", "status"),
    [
        ("+" * 13 + "_", "learning"),
        ("+" * 20 + "_", "alert"),
        ("+" * 20 + "..", "ok"),
        ("+" * 20 + "...", "alert"),
        ("+" + "_" * 40, "ok"),
        ("+++++.." * 4, "ok"),
        ("+++++.." * 4 + "_", "alert"),
        ("+++.." * 7 + "....", "ok"),
        ("+++.." * 7 + ".....", "alert"),
        ("+++++.." * 3 + "." * 9, "ok"),
        ("+.+....+.+..+...." * 2 + "+" + "." * 12, "ok"),
        ("+.+.+.+...." * 3 + "+" + "." * 16, "alert"),
        ("+" + "." * 9 + "+" * 9 + "_", "ok"),
        ("+" + "." * 9 + "+" * 10 + "_", "alert"),
        ("+" + "." * 9 + "+." * 17 + "_", "alert"),
        ("+" + "." * 9 + "+." * 10 + "_", "ok"),
    ],
)
def test_new_items(story, status):
    assert verdict(story) == status


def test_strict_gives_no_grace():
    assert verdict("+" * 20 + ".", strict=True) == "alert"


@pytest.mark.parametrize("holiday", ["2025-05-21", "05-21", "12-29..05-22", "2025-05-20..2025-05-21", "Wednesday"])
def test_no_new_items_are_expected_on_a_holiday(holiday):
    assert (verdict("+" * 20 + "_", holidays=holiday), verdict("+" * 22 + "_", holidays=holiday)) == ("ok", "alert")


@pytest.mark.parametrize(
    ("start", "months", "end"),
    [("2024-03-31", 1, "2024-02-29"), ("2025-03-31", 1, "2025-02-28"), ("2025-01-15", 2, "2024-11-15")],
)
def test_month_ends_are_clamped(start, months, end):
    assert months_before(date.fromisoformat(start), months).isoformat() == end
