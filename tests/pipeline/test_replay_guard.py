"""A replay may correct a day, and does not quietly make it worse."""

import json
import shutil

import pytest

from teiten.errors import NothingArchivedError, ParseError, WorseError
from tests.edited_shop import FEE, GROSS, NET, EditedShop, page
from tests.home import day
from tests.shop import Answer, links, product


@pytest.fixture
def edited(shop, home):
    return EditedShop(shop, home)


def stored(home, on):
    return home.items(on), home.rows("day_stats", day=day(on)), home.rows("page_log", day=day(on))


@pytest.mark.parametrize("name", ["fee", "gross"])
@pytest.mark.parametrize("new_day_loaded", [True, False])
def test_a_rule_for_a_new_design_does_not_overwrite_the_old_days(home, edited, name, new_day_loaded):
    edited.run(1), edited.run(2)
    before = stored(home, 1)
    edited.serve(net=name)
    if not new_day_loaded:
        with pytest.raises(ParseError):
            edited.run(3)
    edited.edit({"price": {"css": f".{name}", "type": "price"}})
    if new_day_loaded:
        edited.run(3)
    with pytest.raises(WorseError, match=r"(?s)price would.*for example.*--force.*until: 2025-05-02"):
        edited.run(5, on=1)
    assert stored(home, 1) == before
    edited.edit({"price": {"first_of": [{"css": ".net", "until": "2025-05-02"}, {"css": f".{name}"}], "type": "price"}})
    for number in (1, 2, 3):
        edited.run(5, on=number)
        assert home.prices(number) == edited.prices


def test_the_command_fails_and_force_overrides(home, edited):
    edited.run(1)
    edited.edit({"price": FEE})
    home.number = 5
    done = home.command("run", "shop", "--day", str(day(1)))
    assert done.returncode == 1 and 'price would become "5 USD" on 12 of 12 items' in done.stderr
    assert home.prices() == edited.prices
    assert home.command("run", "shop", "--day", str(day(1)), "--force").returncode == 0
    assert set(home.prices().values()) == {5}


def test_a_newly_required_field_erases_no_item(shop, home, edited):
    shop.routes |= {f"/p/{n}": page(n, 100 + 10 * n, more="<u>Aoi</u>") for n in range(11)}
    edited.run(1)
    edited.edit({"brand": "//u"})
    with pytest.raises(WorseError, match=r"(?s)1 item would be lost for want of brand.*/p/11.*`since: 2025-05-02`"):
        edited.run(5, on=1)
    edited.edit({"brand": {"xpath": "//u", "required": False}})
    edited.run(5, on=1)
    assert [row["fields"]["brand"] for row in home.items()].count("Aoi") == 11


def test_an_optional_field_is_not_emptied(edited):
    edited.edit({"ean": {"css": ".ean", "required": False}})
    edited.run(1)
    edited.edit({"ean": {"css": ".barcode", "required": False}})
    with pytest.raises(WorseError, match="ean would be emptied on 12 items"):
        edited.run(5, on=1)


@pytest.mark.parametrize(
    ("name", "wrong", "right", "value"),
    [
        ("price", FEE, NET, {"amount": 110, "currency": "USD"}),
        ("price", NET, GROSS, {"amount": 121, "currency": "USD"}),
        ("price", NET | {"divide_by": 100}, NET, {"amount": 110, "currency": "USD"}),
        ("price", {"css": ".net"}, NET, {"amount": 110, "currency": "USD"}),
        ("title", "//title", "//h1", "Item 1"),
        ("title", "//main", "//h1", "Item 1"),
        ("sku", {"css": ".ean"}, {"css": ".sku"}, "S-1"),
    ],
)
@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_an_ordinary_correction_needs_no_override(home, edited, name, wrong, right, value, order):
    edited.edit({name: wrong})
    edited.run(1), edited.run(2)
    edited.edit({name: right})
    for number in order:
        edited.run(5, on=number)
        assert [row["fields"][name] for row in home.items(number) if row["url"].endswith("/1")] == [value]
    assert edited.changes(2) == []


@pytest.fixture
def dated(shop, home):
    shop.routes = {f"/new/{day(n)}": links(["/p/1", f"/lots/{day(n):%Y/%m/%d}"]) for n in (1, 2)}
    shop.routes |= {f"/lots/{day(n):%Y/%m/%d}": product("Item 9", "$90") for n in (1, 2)}
    shop.routes["/p/1"] = product("Item 1", "$7")
    home.write(site := shop.site(start=shop.url + "/new/{day}"))
    return site


def test_a_backfill_asks_only_for_pages_that_name_their_day_unless_the_site_file_allows_more(shop, home, dated):
    home.run(10, on=1)
    assert home.prices(1) == {9: 90} and "/p/1" not in shop.paths()
    assert "fetch.undated_pages" in home.rows("page_log")[0].message
    home.write(dated | {"fetch": dated["fetch"] | {"undated_pages": True}})
    home.run(10, on=1)
    assert home.prices(1) == {1: 7, 9: 90}


def test_a_past_day_with_no_page_of_its_own_is_skipped(shop, home, dated):
    shop.routes[f"/lots/{day(1):%Y/%m/%d}"] = Answer(status=302, headers={"Location": "/p/1"})
    with pytest.raises(NothingArchivedError, match="does not name the day"):
        home.run(10, on=1)


def test_a_day_whose_pages_were_deleted_is_not_fetched_anew(shop, home, dated):
    home.run(1)
    shutil.rmtree(f"{home.archive.root}/sites")
    shop.reset()
    with pytest.raises(NothingArchivedError, match="no longer in the archive"):
        home.run(60, on=1)
    assert home.prices(1) == {1: 7, 9: 90} and shop.visits == []


def with_stock(number, price, sold_out, name="price"):
    offer = {"@type": "Product", "name": f"Item {number}", "offers": {"price": price, "priceCurrency": "USD"}}
    shown = f'<b class="{name}">${price}</b><script type="application/ld+json">{json.dumps(offer)}</script>' * bool(
        price
    )
    return f"<h1>Item {number}</h1>{shown}<i>{'Sold out' if sold_out else 'In stock'}</i>"


@pytest.mark.parametrize(("renamed", "sold_out"), [(20, 10), (6, 3), (20, 20)], ids=["all", "some", "all sold out"])
def test_a_price_rule_that_breaks_does_not_blank_what_is_sold_out(shop, home, renamed, sold_out):
    shop.sell(prices := {n: 10 + n for n in range(20)})
    site = shop.site(health={"stop_above": 1})
    site["fields"]["in_stock"] = {"css": "i", "type": "stock"}
    home.write(site)
    shop.routes |= {f"/p/{n}": with_stock(n, 10 + n, n < sold_out) for n in prices}
    home.run(1)
    shop.routes |= {f"/p/{n}": with_stock(n, 10 + n, n < sold_out, "cost") for n in range(renamed)}
    try:
        failed = home.run(2)["parse"].figures["failed"]
    except ParseError:
        failed = len(home.rows("page_log"))
    assert failed == renamed and home.prices() == prices
