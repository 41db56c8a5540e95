from urllib.parse import urljoin

import pytest
from lxml import html

from teiten.monitoring.board import board_rows
from teiten.monitoring.verdicts import CheckRunner
from tests.home import day
from tests.shop import Answer
from tests.web.shops import NEW, OLD, PRICES, TEXT, nights, stock


def evidence(web, check, number):
    """For each page, its caption and the texts of its marks by their kind."""
    found = []
    for figure in html.fromstring(web.get("sites/shop/evidence", check=check, day=day(number)).text).iter("figure"):
        frames = [html.fromstring(web.get(urljoin("sites/shop", one)).text) for one in figure.xpath(".//iframe/@src")]
        marks = [
            (one.get("data-teiten-mark"), one.text) for page in frames for one in page.xpath("//*[@data-teiten-mark]")
        ]
        found.append((" ".join(figure.text_content().split()), marks))
    return found


def detail(home, check):
    return board_rows(home, ["shop"])[0].verdicts[check].detail


def test_a_rule_that_finds_nothing_shows_where_the_value_went(web, home, shop):
    nights(home, shop, [1, 2])
    nights(home, shop, [3, 4], design=NEW)
    (before, was), (after, now) = evidence(web, "parse", 4)
    assert f"Before, on {day(2)}" in before and "price: 20 USD" in before and was == [("read", "$20")]
    assert "price: the rule finds nothing" in after and now == [("other", "$20")]


def test_wrong_values_are_marked_on_both_days(web, home, shop):
    nights(home, shop, [1, 2, 3])
    nights(home, shop, [4], title="Welcome")
    (before, was), (after, now) = evidence(web, "values", 4)
    assert was[0][1].startswith("Item") and f"title: {was[0][1]}" in before
    assert now == [("read", "Welcome")] and "title: Welcome" in after


def test_fewer_pages_name_and_show_the_list_page_that_changed(web, home, shop):
    nights(home, shop, range(1, 6))
    nights(home, shop, [6], pager="onward")
    assert f"The list page {shop.url}/list had 1 link to more list pages on {day(5)}, and has 0." in detail(
        home, "pages"
    )
    (_, was), (after, now) = evidence(web, "pages", 6)
    assert ("read", "Next") in was and ("other", "Next") in now and "They miss 1 link" in after


def test_pages_that_are_not_found_are_not_called_errors_of_the_server(web, home, shop):
    nights(home, shop, [1])
    shop.routes |= {f"/p/{n}": Answer("Sorry", 404 if n < 6 else 500) for n in range(7)}
    said = home.run(2)["parse"].summary
    assert "Not found: 6, such as" in said and "Not fetched: 1, such as" in said
    list(CheckRunner(home).run(["shop"]))
    page = html.fromstring(web.get("sites/shop").text)
    assert page.xpath("//*[@class='log']//*[@class='badge']/text()") == ["not found", "not fetched"]
    (_, was), (after, _) = evidence(web, "crawl", 2)
    assert ("read", "Item 0") in was and "HTTP 404" in after


def test_a_day_that_did_not_run_has_only_a_page_from_before(web, home, shop):
    nights(home, shop, [1])
    home.number = 2
    list(CheckRunner(home).run(["shop"]))
    (_, was), (after, now) = evidence(web, "crawl", 2)
    assert was and not now and "No page of that day is archived" in after
    assert web.get("sites/shop/evidence", check="crawl", day=day(1)).status_code == 404


def test_a_field_that_always_fails_on_a_few_pages_is_not_named_with_the_broken_one(web, home, shop):
    home.write(TEXT.format(url=shop.url) + "  stars: {xpath: //@data-rating, type: integer, min: 1, required: false}\n")
    nights(home, shop, [1, 2])
    nights(home, shop, [3], design=NEW)
    assert "price is missing" in detail(home, "parse") and "stars" not in detail(home, "parse")
    page = html.fromstring(web.get("sites/shop").text)
    assert [bool(page.xpath(f"//*[@aria-label='{name}']//@data-mark")) for name in ("price", "stars")] == [True, False]


def test_style_sheets_are_asked_for_once_a_week_and_when_the_rules_fail(web, home, shop):
    asked = []
    for number, design in ((1, OLD), (1, OLD), (2, OLD), (7, OLD), (8, OLD), (9, NEW)):
        shop.reset()
        nights(home, shop, [number], design=design)
        asked.append(sum(".css" in path for path in shop.paths()))
    assert asked == [2, 0, 0, 0, 2, 2]
    frame = web.get("sites/shop/frame", url=f"{shop.url}/p/1", day=day(7)).text
    assert frame.index("rgb(4, 5, 6)") < frame.index("rgb(1, 2, 3)") and "url(" not in frame
    assert "rgb(" not in web.get("sites/shop/frame", url=f"{shop.url}/p/1", plain=True).text


@pytest.mark.parametrize("fetch", ["{delay: 0, retry: {attempts: 1}}", "{delay: 0, styles: false}"])
def test_no_day_depends_on_its_style_sheets(home, shop, hook, fetch):
    stock(shop)
    shop.routes["/shop.css?v=1"] = Answer(status=500)
    shop.routes["/p/0"] += f'<link rel="stylesheet" href="{hook.url}/other.css">'
    home.write(TEXT.format(url=shop.url).replace("{delay: 0}", fetch))
    home.run(1)
    assert home.prices() == PRICES and not home.rows("page_log") and not hook.visits
    assert bool(shop.paths("/shop.css")) == ("styles" not in fetch)


def test_a_sites_page_speaks_plainly(web, home, shop):
    nights(home, shop, [1, 1])
    text = html.fromstring(web.get("sites/shop").text).text_content()
    assert "The archive already holds the day's 2 list pages and 12 item pages" in text
    assert not [
        word
        for word in ("0 requests", "manifest", "Discovery", " live", " pass", "be had", str(home.folder))
        if word in text
    ]


def test_a_title_that_is_mended_from_the_pages_title_turns_green_though_every_heading_is_the_same(web, home, shop):
    file = nights(home, shop, [1, 2, 3])
    shop.routes = {
        path: page.replace("<h1>", "<h1>Welcome</h1><template>")
        .replace("</h1><img", "</template><img")
        .replace("A shop", f"Item {path[3:]}")
        if path.startswith("/p/")
        else page
        for path, page in shop.routes.items()
    }
    home.run(4)
    list(CheckRunner(home).run(["shop"]))
    (_, was), (_, now) = evidence(web, "values", 4)
    assert ("other", was[0][1]) in now
    home.write(file.read_text().replace("//h1", f"{{first_of: [{{xpath: //title, since: {day(4)}}}, //h1]}}"))
    home.run(4)
    list(CheckRunner(home).run(["shop"]))
    assert not board_rows(home, ["shop"])[0].red


def test_a_mended_link_rule_hides_no_item_that_came_meanwhile(home, shop):
    file = nights(home, shop, [1, 2])
    nights(home, shop, [3], pager="onward")
    nights(home, shop, [4], pager="onward", prices={12: 9} | PRICES)
    home.write(file.read_text().replace("{css: a.next}", "{first_of: [{css: a.onward}, {css: a.next}]}"))
    home.run(4, on=3), home.run(4)
    assert home.changes(4) == [("12", "added")]
