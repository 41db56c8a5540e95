"""Shops that answer with a success and without the page."""

from contextlib import suppress

import pytest

from teiten.errors import CrawlError, ParseError
from teiten.pipeline.load import load
from tests.home import day
from tests.shop import Answer, links, product

PRICES = {n: 10 + n for n in range(8)}
NOTICES = {
    "plain": "<title>Shop</title><h1>We'll be back soon</h1><p>We are down for maintenance.",
    "stamped": lambda visit: f"<h1>Down for maintenance</h1><p>Request {visit.time} for {visit.path}",
    "themed": f"<style>{' ' * 9000}</style><h1>A shop</h1><h2>Wartungsarbeiten</h2>",
    "shift_jis": Answer(
        "<h1>只今メンテナンス中です</h1>".encode("cp932"), headers={"Content-Type": "text/html; charset=shift_jis"}
    ),
    "in other words": "<h1>Sklep jest chwilowo nieczynny</h1>",
    "naming the address": lambda visit: f"<h1>Sorry, {visit.path} is temporarily unavailable</h1>",
    "202": Answer("<script src=/challenge.js></script>", 202),
}
each_notice = pytest.mark.parametrize("notice", NOTICES.values(), ids=NOTICES)


@pytest.fixture(autouse=True)
def a_first_day(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())
    home.run(1)


def back_with_new_prices(shop):
    shop.sell({n: price + 1 for n, price in PRICES.items()})
    shop.reset()
    return {n: price + 1 for n, price in PRICES.items()}


@each_notice
@pytest.mark.parametrize("where", ["/", "/p/"])
def test_a_notice_on_every_page_fails_fetch_and_a_retry_gets_the_day(shop, home, notice, where):
    shop.routes |= {path: notice for path in shop.routes if path.startswith(where)}
    with pytest.raises(CrawlError, match=r"notice|202"):
        home.run(2)
    wanted = back_with_new_prices(shop)
    home.run()
    assert home.prices() == wanted and len(home.changes(2)) == len(PRICES)


def test_a_notice_in_unknown_words_that_differs_each_time_is_asked_for_again(shop, home):
    shop.routes = dict.fromkeys(shop.routes, lambda visit: f"<h1>Zamknięte: {visit.path}</h1><p>{visit.time}")
    with pytest.raises(ParseError):
        home.run(2)
    wanted = back_with_new_prices(shop)
    assert "Asked again for 9 pages that had held no content." in home.run()["fetch"].summary
    assert home.prices() == wanted


@each_notice
def test_the_one_page_of_a_site_is_asked_for_again(shop, home, notice):
    home.write(shop.site(start=None, pages=f"{shop.url}/p/1"), "one")
    shop.routes["/p/1"] = notice
    with pytest.raises((CrawlError, ParseError)):
        home.run(name="one")
    shop.sell({1: 99})
    home.run(name="one")
    assert [row["fields"]["price"]["amount"] for row in home.items(name="one")] == [99]


def test_a_notice_is_no_title(shop, home):
    home.write(shop.site(fields={"title": "//h1"}))
    shop.routes["/p/1"] = "<h1>Down for maintenance</h1>"
    home.run(2)
    assert sorted(row["fields"]["title"] for row in home.items()) == [f"Item {n}" for n in PRICES]


@pytest.mark.parametrize(
    "answer",
    [
        "<p>Please wait",
        Answer(product("Item 1", "$1"), 202),
        Answer(product("Item 1", "$1"), 206, {"Content-Range": "bytes 0-85/900"}),
    ],
    ids=["no content", "202", "206"],
)
def test_clearing_fetch_asks_only_for_the_pages_that_were_not_good(shop, home, answer):
    shop.routes["/p/1"] = answer
    home.run(2)
    back_with_new_prices(shop)
    home.run()
    assert shop.paths("/p/") == ["/p/1"] and home.prices() == PRICES | {1: 12}


def test_a_part_of_a_page_gives_no_value(shop, home):
    shop.routes["/p/1"] = Answer('<h1>Item 1</h1><b class="price">$1', 206, {"Content-Range": "bytes 0-33/900"})
    home.run(2)
    assert home.prices() == PRICES


def test_a_notice_is_not_the_copy_that_a_304_confirms(shop, home):
    def page(visit):
        return Answer(status=304) if visit.headers["If-Modified-Since"] else product("Item 1", "$5")

    shop.routes["/p/1"] = Answer("<p>Please wait", headers={"Last-Modified": "Fri, 02 May 2025 00:00:00 GMT"})
    home.run(2)
    shop.routes["/p/1"] = page
    home.run()
    assert home.prices() == PRICES | {1: 5}


def test_a_broken_rule_is_no_notice_and_costs_the_shop_nothing(shop, home):
    shop.routes["/p/1"] = product("Item 1", "$11", "<h2>Scheduled maintenance tonight</h2>")
    shop.routes["/p/2"] = product("Under maintenance sign 2", "$12")
    home.run(2)
    home.write(shop.site(fields={"title": "//h1", "price": {"css": ".cost", "type": "price"}}))
    shop.reset()
    with pytest.raises(ParseError, match="mend the site file"):
        home.run()
    assert shop.visits == [] and home.rows("page_log", kind="no_content") == []


def test_a_page_that_a_broken_rule_made_look_like_a_notice_is_read_once_it_is_mended(shop, home):
    shop.routes["/p/1"] = "<h1>Under maintenance sign</h1><i data-cents=1200></i>"
    home.run(2)
    assert "a notice" in home.rows("page_log", day=day(2))[0].message
    home.write(shop.site(fields={"title": "//h1", "price": {"xpath": "//b|//i/@data-cents", "type": "price"}}))
    home.run(4, on=2)
    assert "Under maintenance sign" in {row["fields"]["title"] for row in home.items()}


def test_a_second_pass_that_got_only_notices_says_so_and_changes_nothing(shop, home):
    shop.routes = dict.fromkeys(shop.routes, NOTICES["plain"])
    with pytest.raises(CrawlError, match=r"a notice in place of the page.*keeps the pages of its earlier crawl"):
        home.run(new_pass="noon")
    shop.routes = dict.fromkeys(shop.routes, lambda visit: f"<h1>Zamknięte</h1><p>{visit.time}")
    assert "/list came back empty" in home.run(new_pass="evening")["fetch"].summary
    shop.routes["/list"] = links(f"/p/{n}" for n in PRICES)
    assert home.run(new_pass="night")["parse"].summary.startswith("The latest crawl gave no item on 8 pages")
    assert home.prices() == PRICES


def test_a_fetch_that_asked_for_nothing_says_so_first(home):
    assert home.run()["fetch"].summary.startswith("The archive already holds")


def test_load_alone_after_an_edit_goes_by_the_edited_rule(shop, home, caplog):
    home.write(shop.site(fields={"title": "//h1", "tag": {"css": ".price"}}))
    with caplog.at_level("INFO"):
        load(home, home.site(), day(1))
    assert caplog.messages[0] == "The rules have changed since parse ran, so the day is parsed again first."
    assert sorted(row["fields"]["tag"] for row in home.items()) == [f"${price}" for price in PRICES.values()]


def test_days_before_a_redesign_get_the_until_line_and_it_works(shop, home):
    home.run(2), home.run(3)
    shop.routes = {path: page.replace('"price"', '"amount"') for path, page in shop.routes.items()}
    with suppress(ParseError):
        home.run(5)
    with pytest.raises(ParseError, match="mend the site file"):
        home.run(6)
    home.write(shop.site(fields={"title": "//h1", "price": {"css": ".amount", "type": "price"}}))

    with pytest.raises(ParseError) as raised:
        home.run(7, on=2)

    said, lines = str(raised.value), str(raised.value).splitlines()
    assert "The days up to 2025-05-03 need the old rule" in said and "mend the site file" not in said
    rule = "\n".join(lines[1:-1]).replace("<the old rule>", ".price")
    assert "- {css: .price, until: 2025-05-03}" in rule
    home.write(f"start: {shop.url}/list\nlinks: {{items: {{css: a.product}}}}\nfields:\n  title: //h1\n{rule}\n")
    for number in (2, 5):
        home.run(on=number)
        assert home.prices(number) == PRICES
