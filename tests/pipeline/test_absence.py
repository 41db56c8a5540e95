"""Why an item is removed, and what becomes of one that cannot be read."""

import csv
import json
from datetime import UTC, datetime

import pytest

from teiten.monitoring.verdicts import CheckRunner
from teiten.publishing.exports import export_changes, export_history
from tests.home import Home, day
from tests.shop import Answer, links, product

PRICES = {n: 10 + n for n in range(20)}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    shop.routes["/"] = "<title>A shop</title><p>Welcome"
    home.write(shop.site(gone={"css": ".ended"}))


def reasons(home, on):
    rows = export_changes(home, "shop", [day(on)]).rows
    return {row["key"].rpartition("/")[2]: row["reason"] for row in rows if row["kind"] == "removed"}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer(status=404), "page not found"),
        (product("Item 3", "$13", '<i class="ended">Ended</i>'), "page says gone"),
        ("<title>404 Not Found</title><p>Sorry", "page replaced"),
        (Answer(status=302, headers={"Location": "/"}), "page replaced"),
        (Answer(status=302, headers={"Location": "/list"}), "page replaced"),
        (product("Item 3", "$13"), None),
        (Answer(status=500), None),
        ("<p>Just a moment", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_where_the_list_is_not_confirmed_an_items_own_page_decides(shop, home, answer, reason):
    home.run(1)
    shop.routes["/list"] = links((f"/p/{n}" for n in PRICES if n != 3), "/list?page=2")
    shop.routes |= {"/list?page=2": Answer(status=500), "/p/3": answer}
    home.run(2)
    assert reasons(home, 2) == ({"3": reason} if reason else {})


def test_the_reason_is_stored_and_shown(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        home.run(1)
        shop.routes |= {"/list": links(f"/p/{n}" for n in PRICES if n != 3), "/p/4": Answer(status=410)}
        home.run(2)
        assert reasons(home, 2) == {"3": "no longer listed", "4": "page not found"}
        (span,) = export_history(home, "shop", f"{shop.url}/p/3", None).rows
        assert span["removal_reason"] == "no longer listed"
        with home.warehouse.reading() as connection:
            query = "SELECT title, reason FROM item_changes WHERE kind = 'removed' ORDER BY title"
            assert connection.exec_driver_sql(query).all() == [
                ("Item 3", "no longer listed"),
                ("Item 4", "page not found"),
            ]


def test_an_item_unread_for_a_week_is_stale_and_not_removed(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:

        def stale():
            with home.warehouse.reading() as connection:
                viewed = connection.exec_driver_sql("SELECT title, stale FROM current_items").all()
            exported = sorted(row["fields"]["title"] for row in home.items() if row["stale"])
            assert len(viewed) == len(PRICES) and sorted(title for title, flag in viewed if flag) == exported
            return exported

        today = (datetime.now(UTC).date() - day(0)).days  # the view goes by the database's clock
        home.run(today - 7)
        shop.routes |= {"/p/3": Answer(status=500), "/p/4": "<h1>Item 4</h1>"}
        home.run(today - 1)
        assert not any(row["stale"] for row in home.items())
        home.run(today)
        assert stale() == ["Item 3", "Item 4"]
        list(CheckRunner(home).run(["shop"]))
        (verdict,) = home.rows("verdicts", check_name="crawl", day=day(today))
        assert "Stale, after a week unread: 2 items" in verdict.detail
        shop.sell(PRICES)
        home.run(new_pass="mended")
        assert stale() == []


def test_a_field_named_stale_keeps_its_column(shop, home):
    home.write(shop.site(fields={"title": "//h1", "stale": {"value": "bread"}}))
    home.run(1)
    rows = list(csv.DictReader(home.command("export", "shop", "--format", "csv").stdout.splitlines()))
    assert {row["stale"] for row in rows} == {"bread"}


def sized(number, sizes, name="size", more=""):
    options = "".join(f"<option>{size}</option>" for size in sizes)
    return product(f"Item {number}", "$5", f'<select class="{name}">{options}</select>{more}')


@pytest.fixture
def with_sizes(shop, home):
    shop.routes |= {f"/p/{n}": sized(n, "SM") for n in range(4)}
    home.write(shop.site(variants={"rows": {"css": ".size option"}, "key": "size", "fields": {"size": "."}}))
    home.run(1)


@pytest.mark.usefixtures("with_sizes")
def test_a_variants_rule_that_finds_nothing_anywhere_changes_nothing(shop, home):
    shop.routes |= {f"/p/{n}": sized(n, "SM", "renamed") for n in range(4)}
    home.run(2)
    assert home.changes(2) == []
    assert [(row.field, row.kind) for row in home.rows("page_log")] == [("variants", "parse")] * 4


@pytest.mark.usefixtures("with_sizes")
def test_a_variant_that_leaves_its_page_is_removed_whatever_the_list_does(shop, home):
    shop.routes |= {"/p/1": sized(1, "S"), "/p/2": sized(2, ""), "/more": Answer(status=500)}
    shop.routes["/list"] += links([], "/more")
    home.run(2)
    assert reasons(home, 2) == dict.fromkeys(["1|M", "2|S", "2|M"], "left its page")


@pytest.mark.parametrize(
    ("page", "limit"),
    [("<b>x</b>" * 5_000_000, "2,000,000 tags"), (json.dumps([0] * 8_100_000), "8,000,000 JSON values")],
    ids=["tags", "json"],
)
def test_a_page_too_large_to_parse_is_logged_and_the_day_loads(shop, home, page, limit):
    shop.routes["/p/3"] = page
    home.run(1)
    (logged,) = home.rows("page_log")
    assert logged.url.endswith("/p/3") and limit in logged.message
    assert home.prices() == {n: price for n, price in PRICES.items() if n != 3}


def test_an_item_whose_link_now_redirects_to_its_old_address_is_still_on_sale(shop, home):
    home.run(1)
    shop.routes["/go/3"] = Answer(status=302, headers={"Location": "/p/3"})
    shop.routes["/list"] = links(f"/go/{n}" if n == 3 else f"/p/{n}" for n in PRICES)
    home.run(2)
    assert home.prices() == PRICES and len(home.items()) == len(PRICES)
