"""A 304 is taken for today's page only where it can be trusted."""

from collections import Counter

import pytest

from tests.shop import Answer, links, product

MODIFIED = "Mon, 01 Jan 2024 00:00:00 GMT"


@pytest.fixture
def prices(shop, home):
    """The shop's prices. Its pages have an ETag that follows them."""
    amounts = dict.fromkeys(range(20), 5)
    serve(shop, amounts, lambda price: {"ETag": f'"{price}"'})
    home.write(shop.site())
    return amounts


def serve(shop, prices, headers_for):
    def page(visit):
        headers = headers_for(price := prices[number := int(visit.path[3:])])
        asked = visit.headers["If-None-Match"] or visit.headers["If-Modified-Since"]
        if asked and asked in headers.values():
            return Answer(status=304)
        return Answer(product(f"Item {number}", f"${price}"), headers=headers)

    shop.routes = {f"/p/{number}": page for number in prices}
    shop.routes["/list"] = Answer(links(list(shop.routes)), headers={"ETag": '"list"'})


def conditional(shop):
    return {one.path for one in shop.visits if one.headers["If-None-Match"] or one.headers["If-Modified-Since"]}


def test_item_pages_are_asked_for_conditionally_and_lists_outright(shop, home, prices):
    home.run(1)
    prices[3] = 6
    assert home.run(2)["fetch"].figures["not_modified"] == 19
    assert home.prices() == prices and conditional(shop) == {f"/p/{number}" for number in prices}


@pytest.mark.parametrize("header", [{"Cache-Control": "private, No-Store"}, {"Vary": "*"}, {"Vary": "Accept, Cookie"}])
def test_what_must_not_be_stored_or_depends_on_the_visitor_is_asked_for_outright(shop, home, prices, header):
    serve(shop, prices, lambda _: {"Last-Modified": MODIFIED} | header)
    home.run(1)
    prices[3] = 6
    home.run(2)
    assert home.prices() == prices and not conditional(shop)


@pytest.mark.parametrize(
    ("fetch", "run"),
    [
        ({"conditional": False}, {}),
        ({"headers": {"Accept-Language": "de"}}, {}),
        ({"cookies": {"currency": "EUR"}}, {}),
        ({}, {"refetch": True, "new_pass": "again"}),
    ],
)
def test_none_is_sent_when_switched_off_on_a_refetch_or_after_the_headers_changed(shop, home, prices, fetch, run):
    home.run(1)
    home.write(shop.site(fetch=fetch))
    home.run(2, **run)
    assert home.prices(2) == prices and not conditional(shop)


def test_each_page_is_read_in_full_every_week_or_two_and_not_all_on_one_day(shop, home, prices):
    home.run(1)
    days = {}
    for number in range(2, 15):
        shop.reset()
        home.run(number)
        days |= dict.fromkeys(set(shop.paths("/p/")) - conditional(shop), number)
    assert len(days) == 20 and min(days.values()) >= 8 and max(Counter(days.values()).values()) < 12


def test_a_shop_whose_304_proves_false_is_no_longer_trusted(shop, home, prices):
    serve(shop, prices, lambda _: {"Last-Modified": MODIFIED})
    home.run(1)
    prices |= dict.fromkeys(prices, 6)
    for number in range(2, 15):
        if "304 proved false" in home.run(number)["fetch"].summary:
            break
    assert home.prices() == prices
    shop.reset()
    prices[3] = 7
    home.run(number + 1)
    assert home.prices() == prices and len(conditional(shop)) <= 1  # the one that changed is put to the test again
