"""Health and incidents on real days."""

import json
from collections import Counter
from contextlib import suppress

import pytest

from teiten.config.monitoring import Health
from teiten.errors import CrawlError, ParseError, UsageError
from teiten.model import Verdict
from teiten.monitoring import incidents
from teiten.monitoring.checks.incident import next_incident
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.fetch import fetch
from teiten.warehouse.sites import record_paused
from tests.home import Home, day
from tests.shop import Answer, links, product

PRICES = {n: 10 + n for n in range(30)}


def check(home, **options):
    return {(one.site, one.day): one for one in CheckRunner(home, **options).run(home.sites.names())}


def night(home, number):
    with suppress(CrawlError, ParseError):
        home.run(number)
    return {verdict.check: verdict.detail for verdict in check(home)["shop", day(number)].red}


def states(home):
    return [(row.state, row.first_day.day, row.last_day.day, row.reopened) for row in home.rows("incidents")]


def lose_prices(shop, count):
    shop.routes |= {f"/p/{n}": f"<h1>Item {n}</h1>" for n in range(count)}


@pytest.fixture(autouse=True)
def three_good_days(shop, home):
    shop.sell(PRICES)
    home.write("health: {team: [aki, noor]}", "_defaults")
    home.write(shop.site())
    assert [night(home, number) for number in (1, 2, 3)] == [{}] * 3


def test_parse_names_the_field_the_count_and_a_page(shop, home):
    lose_prices(shop, 20)
    said = f"price is missing or unreadable on 20 of 30 pages (usually 0); for example {shop.url}/p/0."
    assert night(home, 4) == {"parse": said}


@pytest.mark.parametrize(
    ("lost", "answer"), [(30, Answer(status=500)), (5, Answer(status=403)), (25, Answer(status=404))]
)
def test_crawl_alerts_on_a_failed_day_and_on_lost_pages(shop, home, lost, answer):
    shop.routes |= {f"/p/{n}": answer for n in range(lost)}
    red = night(home, 4)
    assert list(red) == ["crawl"] and f"HTTP {answer.status}" in red["crawl"]


def test_a_failed_second_reading_of_a_loaded_day_is_no_verdict_on_its_values(shop, home):
    shop.routes |= {f"/p/{n}": product("Odd", "$1", "<i>$900</i>") for n in range(6)}
    home.run(4)
    home.write(shop.site(fields={"title": "//h1", "price": {"css": "i", "type": "price"}}))
    assert list(night(home, 4)) == ["parse"]


def test_one_item_at_every_address_is_noticed_when_it_shares_a_key(shop, home):
    home.write(shop.site(key="title"))
    shop.routes |= {f"/p/{n}": product("Item 1", "$11") for n in PRICES}
    assert "29 of 30 items repeat the key" in night(home, 4)["values"]


def test_a_day_is_judged_once_it_is_due_and_is_pending_while_it_runs(home):
    home.number, home.hour = 4, 0
    assert list(check(home)) == [("shop", day(3))]
    home.hour = 1
    assert check(home, store=False)["shop", day(4)].red[0].detail == "2025-05-04 was due and did not run."
    assert check(home, under_way=lambda _: True)["shop", day(4)].verdicts[0].status == "pending"
    fetch(home, home.site(), day(4))
    assert check(home)["shop", day(4)].verdicts[0].status == "pending" and states(home) == []
    home.run(5)
    judged = check(home)
    assert "stopped before store_raw" in judged["shop", day(4)].red[0].detail and not judged["shop", day(5)].red
    assert states(home) == [("open", 4, 4, 0)] and list(check(home)) == [("shop", day(5))]


def test_days_off_the_schedule_and_paused_sites_are_not_judged(shop, home):
    home.write(shop.site(schedule="0 0 * * sat"))
    home.number = 6
    assert list(check(home)) == [("shop", day(3))]
    home.write(shop.site())
    with home.warehouse.writing() as connection:
        record_paused(connection, ["shop"])
    assert check(home) == {}


def test_a_bad_file_and_bad_data_stop_no_other_site(shop, home):
    home.write("feilds: {}", "bad")
    home.write(shop.site(), "corrupt")
    home.run(name="corrupt")
    with home.warehouse.writing() as connection:
        connection.exec_driver_sql("UPDATE day_stats SET stats = '[' WHERE site_id = 2")
    red = {site: [verdict.cause for verdict in one.red] for (site, _), one in check(home).items()}
    assert red == {
        "bad": ['bad.yaml:1: unknown key "feilds". Did you mean "fields"?'],
        "corrupt": ["the checks cannot run"],
        "shop": [],
    }
    assert {row.assignee for row in home.rows("incidents")} <= {"aki", "noor"}


def test_an_incident_lasts_until_it_is_fixed_and_reopens(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        night(home, 3)
        lose_prices(shop, 5)
        night(home, 4), night(home, 5)
        assert states(home) == [("open", 4, 5, 0)]
        assignee = incidents.fix(home, "shop", "aki").assignee
        check(home)
        assert [(r.state, r.changed_by, r.changed_at) for r in home.rows("incidents")] == [("fixed", "aki", home.now())]
        night(home, 6)
        assert states(home) == [("open", 4, 6, 1)] and home.rows("incidents")[0].assignee == assignee
        incidents.fix(home, "shop", "aki")
        night(home, 30)
        assert sorted(states(home)) == [("fixed", 4, 6, 1), ("open", 30, 30, 0)]


def test_a_snooze_ends_on_its_date(shop, home):
    lose_prices(shop, 5)
    night(home, 4)
    incidents.snooze(home, "shop", day(6), "noor")
    assert [night(home, number) and states(home)[0][0] for number in (5, 6)] == ["snoozed", "open"]


def test_accepting_a_smaller_shop_removes_the_rest_and_turns_green(shop, home):
    shop.sell({n: PRICES[n] for n in range(12)})
    assert "found 12 pages (usually 30" in night(home, 4)["pages"] and len(home.items()) == 30
    incidents.accept(home, "shop", "aki")
    assert len(home.items()) == 12 and states(home) == [("accepted", 4, 4, 0)]
    assert home.rows("verdicts", status="alert") == [] and night(home, 5) == {}
    shop.routes["/list"] = links(["/p/1"])
    assert "pages" in night(home, 6)


def test_an_accepted_failure_rate_is_the_new_normal(shop, home):
    lose_prices(shop, 3)
    night(home, 4)
    incidents.accept(home, "shop", "aki")
    assert night(home, 5) == {}
    lose_prices(shop, 6)
    assert "parse" in night(home, 6)


def test_a_day_that_did_not_load_cannot_be_accepted(shop, home):
    lose_prices(shop, 30)
    night(home, 4)
    with pytest.raises(UsageError, match="did not load"):
        incidents.accept(home, "shop", "aki")


def test_judging_the_past_stores_verdicts_and_opens_no_incident(shop, home):
    lose_prices(shop, 5)
    home.run(4)
    home.number = 9
    check(home, days=lambda _: [day(4)])
    assert [row.check_name for row in home.rows("verdicts", status="alert")] == ["parse"] and states(home) == []


def test_assignees_are_drawn_evenly():
    red, settings = [Verdict("parse", "alert", "")], Health(team=["a", "b", "c"])
    drawn = Counter(next_incident(None, day(1), red, settings).assignee for _ in range(6000))
    assert sorted(drawn) == ["a", "b", "c"] and min(drawn.values()) > 1750


def test_the_commands(shop, home):
    def rows(*words):
        return [json.loads(line) for line in home.command(*words, "--format", "jsonl").stdout.splitlines()]

    lose_prices(shop, 2)
    home.run(4)
    lose_prices(shop, 3)
    home.run(5)
    tried = home.command("health", "--day", "2025-05-01..today", "--dry-run")
    assert tried.returncode == 1 and ["parse", "5", "2", "40.0%", "shop", "(2)"] in map(
        str.split, tried.stdout.splitlines()
    )
    assert home.rows("verdicts", status="alert") == []
    verdicts = rows("health")
    assert list(verdicts[0]) == ["site", "day", "check", "status", "detail"]
    assert [one["status"] for one in verdicts] == ["ok", "ok", "learning", "alert", "ok"]
    assert [(line["url"][-4:], line["since"]) for line in rows("log", "shop", "--field", "price")] == [
        ("/p/0", "2025-05-04"),
        ("/p/1", "2025-05-04"),
        ("/p/2", "2025-05-05"),
    ]
    assert home.command("incidents", "assign", "shop", "--to", "nor").returncode == 2
    assert home.command("incidents", "assign", "shop", "--to", "noor").returncode == 0
    assert home.command("incidents", "fix", "shop", "--by", "aki").returncode == 0
    (incident,) = rows("incidents", "--all")
    assert (incident["state"], incident["assignee"], incident["changed_by"]) == ("fixed", "noor", "aki")


def test_a_day_that_was_left_pending_shows_its_outcome_at_once_and_is_still_told_that_night(shop, home):
    home.number = 4
    check(home, under_way=lambda _: True)
    lose_prices(shop, 5)
    assert home.command("run", "shop").returncode == 0
    assert [row.check_name for row in home.rows("verdicts", status="alert")] == ["parse"]
    home.number = 5
    told = check(home, under_way=lambda _: True)["shop", day(4)]
    assert told.red and told.current and ("shop", day(4)) not in check(home)
