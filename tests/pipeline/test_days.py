"""A shop followed over days: what is added, changed and removed, and what must not be."""

import json

import pytest

from teiten.errors import CrawlError, NothingArchivedError, ParseError, UsageError
from teiten.monitoring.verdicts import CheckRunner
from teiten.warehouse.loading import accept_day
from tests.home import Home, day
from tests.shop import Answer, links, product

PRICES = {n: 10 + n for n in range(40)}


def paginate(shop, first_page):
    paths = [path for path in shop.routes if path.startswith("/p/")]
    shop.routes |= {"/list": links(paths[:first_page], "/list2"), "/list2": links(paths[first_page:])}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def test_items_are_added_changed_removed_and_return(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        for number, prices in enumerate(({1: 5, 2: 6}, {2: 7, 3: 8}, {1: 5, 2: 7, 3: 8}), 1):
            shop.sell(prices)
            home.run(number)
        assert home.changes(2) == [("1", "removed"), ("2", "changed"), ("3", "added")]
        assert home.changes(3) == [("1", "returned")]
        assert home.prices(2) == {2: 7, 3: 8}
        assert {(row.step, row.status) for row in home.rows("steps")} == {
            (step, "done") for step in ("fetch", "store_raw", "parse", "load")
        }


@pytest.mark.parametrize(
    ("answer", "kind", "changes"),
    [
        (Answer(status=410), "server", [("3", "removed")]),
        (Answer(status=500), "server", []),
        (Answer(status=403), "server", []),
        ("<p>Just a moment", "no_content", []),
        ("<h1>Item 3</h1>", "parse", []),
        (product("x" * 100_001, "$1"), "invalid", []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_page_is_logged_by_kind_and_only_a_missing_one_removes(shop, home, answer, kind, changes):
    home.run(1)
    shop.routes["/p/3"] = answer
    home.run(2)
    assert home.changes(2) == changes
    assert [(row.url, row.kind) for row in home.rows("page_log")] == [(f"{shop.url}/p/3", kind)]


@pytest.mark.parametrize(
    "answer", [Answer(status=503), Answer(status=404), links([]), Answer(status=302, headers={"Location": "/list"})]
)
def test_a_lost_list_page_removes_nothing_and_its_items_are_still_fetched(shop, home, answer):
    paginate(shop, 37)
    home.run(1)
    shop.routes |= {"/list2": answer, "/p/38": product("Item 38", "$1"), "/p/39": Answer(status=500)}
    for number in (2, 3):
        assert "The lists were not read in full" in home.run(number)["fetch"].summary
        assert home.prices() == PRICES | {38: 1}


def test_a_list_that_was_always_empty_or_missing_does_not_hold_removals_back(shop, home):
    for number, listed in ((1, 40), (2, 39)):
        shop.routes |= {"/list": links([f"/p/{n}" for n in range(listed)], "/sale"), "/sale": links([], "/dead")}
        home.run(number)
    assert home.changes(2) == [("39", "removed")]


def test_far_fewer_items_remove_nothing_until_a_person_accepts_it(shop, home):
    home.run(1)
    shop.routes["/list"] = links(f"/p/{n}" for n in range(20))
    for number in range(2, 12):
        assert home.run(number)["fetch"].figures["unlisted"] == 20
    assert home.prices() == PRICES
    accept_day(home.warehouse, home.warehouse.find_site("shop"), day(11), "Aki", home.now())
    assert home.run(12)["load"].figures["removed"] == 20


def test_known_items_are_fetched_even_when_the_start_page_is_gone(shop, home):
    home.run(1)
    shop.sell(PRICES | {0: 1})
    del shop.routes["/list"]
    with pytest.raises(CrawlError, match=r"/list failed \(HTTP 404"):
        home.run(2)
    home.run(5, on=2)
    assert home.prices(2) == PRICES | {0: 1}


def test_a_dead_server_stops_the_crawl_and_the_next_try_resumes(shop, home):
    prices = {n: n + 1 for n in range(200)}
    shop.sell(prices)
    pages = dict(shop.routes)
    dying = lambda visit: pages[visit.path] if len(shop.visits) <= 52 else Answer(status=502)  # noqa: E731
    shop.routes = dict.fromkeys(pages, dying)
    with pytest.raises(CrawlError, match="nearly all recent requests failed"):
        home.run()
    assert len(shop.visits) < 140
    assert [(row.step, row.status) for row in home.rows("steps")] == [("fetch", "failed")]
    shop.routes = pages
    shop.reset()
    home.run()
    assert home.prices() == prices and 150 <= len(shop.paths("/p/")) <= 154


def test_pages_that_always_fail_are_not_taken_for_a_dead_server(shop, home):
    shop.sell(dict.fromkeys(range(140), 1))
    shop.routes |= {f"/p/{n}": Answer(status=500) for n in range(40)}
    assert home.run()["fetch"].figures["failed"] == home.run()["fetch"].figures["failed"] == 40


def test_running_again_asks_for_nothing(shop, home):
    home.run()
    shop.reset()
    home.run()
    assert shop.visits == [] and home.prices() == PRICES


def test_a_new_pass_asks_again_its_retry_does_not_and_the_latest_good_answer_counts(shop, home):
    home.run()
    shop.sell({n: price for n, price in PRICES.items() if n != 2} | {0: 1})
    shop.routes["/p/1"] = Answer(status=500)
    home.run(new_pass="noon")
    assert home.prices() == {n: price for n, price in PRICES.items() if n != 2} | {0: 1}
    shop.reset()
    assert home.run(new_pass="noon")["fetch"].figures["pass"] == 2
    assert set(shop.paths("/p/")) == {"/p/1"}


def test_a_mended_link_rule_takes_effect_on_a_live_day(shop, home):
    shop.routes["/list"] += "".join(f'<a href="/help/{n}">help</a>' for n in range(50))
    shop.fallback = "<p>Help"
    home.write(shop.site(links={"items": "//a"}))
    with pytest.raises(ParseError, match="50 of 90 item pages failed"):
        home.run()
    home.write(shop.site())
    shop.reset()
    home.run()
    assert home.prices() == PRICES and shop.visits == [] and home.rows("page_log") == []


def test_a_broken_rule_fails_parse_leaves_the_load_and_replays_once_mended(shop, home):
    home.run(1)
    home.write(shop.site(fields={"title": "//h1", "price": {"css": ".cost", "type": "price"}}))
    for number in (2, 1):
        with pytest.raises(ParseError, match="price not readable: 40, such as"):
            home.run(2, on=number)
    assert home.prices() == PRICES and len(home.rows("page_log", day=day(2))) == 40
    home.write(shop.site())
    shop.sell({})
    shop.reset()
    home.run(9, on=2)
    assert home.prices(2) == PRICES and shop.visits == [] and home.rows("page_log", day=day(2)) == []


def test_a_past_day_with_no_pages_is_skipped_and_a_future_one_refused(shop, home):
    with pytest.raises(NothingArchivedError):
        home.run(5, on=3)
    with pytest.raises(UsageError, match="has not begun"):
        home.run(on=6)
    assert shop.visits == [] and [row.status for row in home.rows("steps")] == ["skipped"]


def test_the_past_of_a_dated_address_is_fetched_and_that_of_an_undated_one_is_not(shop, home):
    shop.routes["/on/2025/05/03"] = links(["/p/3"])
    home.write(shop.site(start=[shop.url + "/on/{day:%Y/%m/%d}", shop.url + "/list"], fetch={"undated_pages": True}))
    home.run(20, on=3)
    assert home.prices(3) == {3: 13} and "/list" not in shop.paths()


def test_a_dated_sites_past_day_keeps_the_pages_that_it_has(shop, home):
    shop.routes[f"/on/{day(2)}"] = links(["/p/3", "/p/4", "/p/5"])
    home.write(shop.site(start=shop.url + "/on/{day}", fetch={"second_look": 2}))
    shop.routes |= {"/p/4": Answer(status=503), "/p/5": "<p>One moment"}
    home.run(2)
    home.write(shop.site(start=shop.url + "/on/{day}", fetch={"budget": 2}))
    home.run(2, new_pass="cut short")
    home.write(shop.site(start=shop.url + "/on/{day}", fetch={"second_look": 2, "undated_pages": True}))
    shop.routes |= {f"/p/{n}": product(f"Item {n}", "$777") for n in (3, 4, 5)}
    shop.reset()
    home.run(20, on=2, new_pass="refetch")
    assert home.prices(2) == {3: 13, 4: 777} and shop.paths("/p/") == ["/p/4"]


def test_a_crawl_ends_green_and_partial_when_the_live_day_runs_out(shop, home):
    home.run(1)

    def midnight(visit):
        home.number = 3
        return product("Item 0", "$10")

    shop.routes = dict.fromkeys(shop.routes, midnight) | {"/list": shop.routes["/list"]}
    home.write(shop.site(fetch={"delay": 0.1}))
    outcomes = home.run(2)
    assert outcomes["fetch"].figures["deferred"] > 20
    assert outcomes["load"].figures["held"] == 40 and home.rows("page_log") == []
    assert "The pace was" in outcomes["fetch"].summary
    list(CheckRunner(home, days=lambda _: [day(2)]).run(["shop"]))
    (verdict,) = home.rows("verdicts", check_name="crawl", day=day(2))
    assert verdict.status == "alert" and "item pages not asked for" in verdict.detail


def test_fixed_pages_need_no_list(shop, home):
    home.write(shop.site(start=None, links=None, pages=[f"{shop.url}/p/1", f"{shop.url}/p/2"]))
    home.run()
    assert home.prices() == {1: 11, 2: 12}


def test_of_one_product_at_two_addresses_the_smaller_wins(shop, home):
    site = shop.site(key="code")
    site["fields"]["code"] = {"css": "h1", "regex": r"\d+"}
    home.write(site)
    shop.routes["/p/9"] = product("Item 10", "$1")
    home.run()
    assert home.prices()[10] == 20
    assert [(row.url, row.kind) for row in home.rows("page_log")] == [(f"{shop.url}/p/9", "invalid")]


def test_a_failing_row_is_logged_and_protected_while_the_others_load(shop, home):
    def table(prices):
        return "".join(f"<section>{product(f'Item {n}', price)}</section>" for n, price in prices.items())

    home.write(shop.site(rows={"css": "section"}, key="title", links={"lists": {"css": "a.next"}}))
    shop.routes = {"/list": links([], "/a"), "/a": table({1: "$1", 2: "$2"}) + links([], "/b"), "/b": table({3: "$3"})}
    home.run(1)
    shop.routes |= {"/a": table({1: "$9"}) + links([], "/b"), "/b": table({2: "ask us", 3: "$3"})}
    assert home.run(2)["parse"].figures == {"items": 2, "tried": 3, "failed": 1, "parse": 1}
    assert home.prices() == {1: 9, 2: 2, 3: 3}
    shop.routes["/b"] = table({3: "$3"})
    home.run(3)
    assert home.changes(3) == [("Item 2", "removed")]


def test_each_field_has_its_statistics(shop, home):
    site = shop.site()
    site["fields"]["note"] = {"css": "i", "required": False}
    home.write(site)
    shop.routes |= {"/p/0": product("Item 0", "€10", "<i>new</i>"), "/p/1": "<h1>Item 1</h1>"}
    home.run()
    stats = json.loads(home.rows("day_stats")[0].stats)
    price, note = stats["fields"]["price"], stats["fields"]["note"]
    assert (stats["discovered"], stats["items"], stats["failed"]) == (40, 39, 1)
    assert (price["failed"], price["example"], price["size"]) == (1, f"{shop.url}/p/1", 30)
    assert price["shapes"] == {"EUR": 1, "USD": 38} and (note["present"], note["empty"]) == (1, 38)


def test_a_start_page_that_was_late_is_asked_for_again(shop, home):
    listing = shop.routes.pop("/list")
    with pytest.raises(CrawlError):
        home.run()
    shop.routes["/list"] = listing
    home.run()
    assert home.prices() == PRICES


def test_a_challenge_page_in_a_later_pass_does_not_replace_a_good_one(shop, home):
    home.run()
    shop.routes["/p/1"] = "<p>Just a moment"
    home.run(new_pass="noon")
    assert home.prices() == PRICES


def test_an_item_that_redirects_to_another_does_not_take_its_values(shop, home):
    home.run(1)
    shop.routes["/p/1"] = Answer(status=301, headers={"Location": "/p/2"})
    home.run(2)
    assert home.changes(2) == [("1", "removed")]


def test_an_item_that_redirects_home_does_not_take_the_home_pages_values(shop, home):
    home.run(1)
    shop.routes |= {"/p/1": Answer(status=302, headers={"Location": "/"}), "/": product("Item 99", "$99")}
    home.run(2)
    assert home.prices() == PRICES


def test_dated_addresses_neither_change_an_item_nor_lose_it_to_an_outage(shop, home):
    home.write(shop.site(start=None, key="title", pages=[f"{shop.url}/{{day}}/{n}" for n in (1, 2)]))
    shop.routes = {f"/{day(d)}/{n}": product(f"Item {n}", "$5") for d in (1, 2) for n in (1, 2)}
    shop.routes[f"/{day(2)}/2"] = Answer(status=503)
    home.run(1)
    assert home.run(2)["load"].figures == {"seen": 1, "held": 2, "added": 0, "changed": 0, "removed": 0}


def test_a_page_that_matches_gone_removes_its_item(shop, home):
    home.write(shop.site(gone="//*[text()='Discontinued']"))
    home.run(1)
    shop.routes["/p/1"] = product("Item 1", "$11", "<p>Discontinued</p>")
    home.run(2)
    assert home.changes(2) == [("1", "removed")] and home.rows("page_log") == []


def test_adding_a_field_reports_no_changes(shop, home):
    home.run(1)
    site = shop.site()
    site["fields"]["shop"] = {"value": "ours"}
    home.write(site)
    home.run(2)
    assert home.changes(2) == [] and home.items()[0]["fields"]["shop"] == "ours"


def test_changing_the_key_and_replaying_joins_the_history_of_moved_items(shop, home):
    home.run(1)
    shop.routes = {f"/new{path}": page for path, page in shop.routes.items()}
    shop.routes["/list"] = links(f"/new/p/{n}" for n in PRICES)
    home.run(2)
    assert len(home.changes(2)) == 80
    home.write(shop.site(key="title"))
    home.run(9, on=2), home.run(on=1)
    assert home.changes(2) == [] and {row.first_seen for row in home.rows("items")} == {day(1)}
    assert len(home.rows("items")) == 40


def test_encoding_overrules_a_shop_that_declares_the_wrong_one_also_on_a_replay(shop, home):
    shop.routes["/p/1"] = Answer(
        product("Żółć 1", "$11").encode("iso8859_2"), headers={"Content-Type": "text/html; charset=latin1"}
    )
    home.run(1)
    assert "Żółć 1" not in {row["fields"]["title"] for row in home.items()}
    home.write(shop.site(encoding="ISO-8859-2"))
    home.run(3, on=1)
    assert "Żółć 1" in {row["fields"]["title"] for row in home.items()}
