"""One product, one history."""

import json
import re
from itertools import permutations

import pytest
from sqlalchemy import update

from teiten.extract import keys
from teiten.publishing.exports import export_history
from teiten.warehouse import tables
from tests.edited_shop import NET, EditedShop, page
from tests.home import Home, day
from tests.moving_shop import MovingShop
from tests.shop import Answer


@pytest.fixture
def edited(shop, home, hook):
    return EditedShop(shop, home, hook, watches=[{"when": when} for when in ("changed", "added", "removed")])


def first_days(home):
    return {row["first_seen"] for row in home.items()}


@pytest.mark.parametrize("key", ["sku", "ean"])
def test_setting_a_key_joins_the_history_by_itself(shop, tmp_path, hook, database, key):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        edited = EditedShop(shop, home, hook)
        edited.run(1)
        edited.edit({"ean": {"css": ".ean"}}, key=key)
        shop.routes |= {"/p/1": page(1, 50), "/p/2": Answer(status=500), "/p/3": Answer(status=404)}
        assert edited.run(2) == ["Item 1: price 110 USD → 50 USD"]
        assert edited.changes(2) == [("1", "changed", 110, 50), ("3", "removed")]
        edited.serve()
        edited.run(3)
        assert edited.changes(3) == [("1", "changed", 50, 110), ("3", "returned")]
        assert first_days(home) == {day(1)} and len(home.rows("items")) == 12


def test_a_key_also_joins_what_moved_before_it_was_set(shop, home, edited):
    edited.run(1)
    shop.routes["/new/1"] = shop.routes.pop("/p/1")
    edited.list()
    edited.run(2)
    assert edited.changes(2) == [("1", "added"), ("1", "removed")]
    edited.edit(key="sku")
    assert edited.run(3) == edited.changes(2) == edited.changes(3) == []
    assert [row["first_day"] for row in export_history(home, "shop", "S-1", None).rows] == [day(1), day(2)]


def redirect(edited, status, target=None):
    shop = edited.shop
    shop.routes["/new/1"] = target or shop.routes["/p/1"]
    shop.routes["/p/1"] = Answer(status=status, headers={"Location": "/new/1"})
    edited.list(without=["/p/1"])


def test_a_permanent_redirect_joins_the_history_in_any_order_of_loading(shop, home, tmp_path, edited):
    edited.run(1)
    redirect(edited, 301, page(1, 50))
    assert edited.run(2) == ["Item 1: price 110 USD → 50 USD"]
    assert edited.run(3) == edited.run(3, on=1) == []
    for order in permutations((1, 2, 3)):
        with Home(tmp_path, TEITEN_DATABASE=f"sqlite:///{tmp_path}/{order}.db") as edited.home:
            for number in order:
                edited.home.run(9, on=number)
            assert (edited.changes(2), edited.changes(3)) == ([("1", "changed", 110, 50)], [])
            assert edited.home.items() == home.items() and len(edited.home.rows("spans")) == 13


@pytest.mark.parametrize(("status", "target"), [(302, None), (301, page(99, 50))], ids=["temporary", "successor"])
def test_other_redirects_join_nothing(edited, status, target):
    edited.run(1)
    redirect(edited, status, target)
    edited.run(2)
    assert edited.changes(2) == [("1", "added"), ("1", "removed")]


@pytest.mark.parametrize("sku", ["N/A", "X-100"])
@pytest.mark.parametrize("down", [1, 2])
def test_two_products_that_share_a_key_never_trade_values(shop, tmp_path, database, sku, down):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        edited = EditedShop(shop, home, key="sku")
        sofa, cushion = page(0, 900, sku, "Sofa"), page(1, 20, sku, "Cushion")
        for number in (1, 2, 3):
            shop.routes |= {"/p/0": Answer(status=503) if number == down else sofa, "/p/1": cushion}
            edited.run(number)
        assert [edited.changes(number) for number in (2, 3)] == [[("0", "added")] * (down == 1), []]
        shop.routes["/p/0"] = Answer(status=404)
        edited.run(4)
        assert edited.changes(4) == [("0", "removed")]
        assert [row["key"] for row in home.items() if row["fields"]["sku"] == sku] == [f"{sku} ⟨{shop.url}/p/1⟩"]


def test_a_placeholder_that_an_earlier_version_stored_as_one_item_is_dealt_out(shop, home, edited, monkeypatch):
    edited.edit(key="sku")
    with monkeypatch.context() as earlier:
        earlier.setattr(keys, "_PLACEHOLDER", re.compile("(?!)"))
        for number, up in ((1, 0), (2, 1)):
            shop.routes |= {f"/p/{up}": page(up, 900, "N/A"), f"/p/{1 - up}": Answer(status=503)}
            edited.run(number)
    with home.warehouse.writing() as connection:
        connection.execute(update(tables.sites).values(keyed_by=""))
    shop.routes["/p/0"] = page(0, 900, "N/A")
    edited.run(3)
    assert edited.changes(3) == []
    first_seen = {row["url"][-4:]: row["first_seen"] for row in home.items() if row["fields"]["sku"] == "N/A"}
    assert first_seen == {"/p/0": day(1), "/p/1": day(2)}


def test_what_release_0_1_told_is_not_told_again_under_a_new_key(shop, home, edited):
    edited.run(1)
    shop.routes["/p/1"] = page(1, 50)
    assert edited.run(2) == ["Item 1: price 110 USD → 50 USD"]
    with home.warehouse.writing() as connection:
        for row in home.rows("watch_states"):
            state = {name: json.loads(row.state)[name] for name in ("day", "rules", "base", "since")}
            connection.execute(update(tables.watch_states).filter_by(hash=row.hash).values(state=json.dumps(state)))
    edited.edit(key="sku")
    assert edited.run(3) == []


def test_rows_that_share_a_key_are_told_apart_by_their_titles(shop, home):
    moving = MovingShop(shop, "rows", range(12))
    site = moving.site(key="code")
    site["fields"]["code"] = {"json": "name", "regex": r"(\d)$"}
    home.write(site)
    home.run(1)
    moving.stock.reverse()
    home.run(2)
    assert home.changes(2) == [] and set(home.prices()) == set(range(12))


def test_a_key_rule_that_reads_one_text_on_most_pages_changes_nothing(shop, home, edited):
    edited.edit(key="sku")
    edited.run(1)
    shop.routes |= {f"/p/{n}": page(n, 100 + 10 * n, "Code:") for n in range(9)}
    edited.run(2)
    assert edited.changes(2) == [] and len(home.items()) == 12


def test_pages_with_a_placeholder_stay_apart_under_one_title_and_follow_a_redirect(shop, home, edited):
    edited.edit(key="sku")
    shop.routes |= {"/p/0": page(0, 900, "N/A", "Gift set"), "/p/1": page(1, 20, "N/A", "Gift set")}
    edited.run(1)
    shop.routes |= {"/new": shop.routes["/p/1"], "/p/1": Answer(status=301, headers={"Location": "/new"})}
    edited.list(without=["/p/1"])
    assert edited.run(2) == edited.changes(2) == [] and first_days(home) == {day(1)}
    gifts = [row for row in home.items() if row["fields"]["title"] == "Gift set"]
    assert {row["url"].rpartition("/")[2]: row["fields"]["price"]["amount"] for row in gifts} == {"0": 900, "new": 20}


@pytest.mark.parametrize("sku", ["N/A", "X-1"])
def test_rows_that_cannot_be_told_apart_give_no_value(shop, home, sku):
    def serve(*prices):
        rows = [*(page(0, price, sku, "Gift set") for price in prices), *(page(n, 10 + n) for n in range(1, 6))]
        shop.routes["/list"] = "".join(f"<section>{row}</section>" for row in rows)

    fields = {"title": {"css": "h1"}, "price": NET, "sku": {"css": ".sku"}}
    home.write(shop.site(links=None, rows="//section", key="sku", fields=fields))
    for number, prices in enumerate([(45, 45), (49, 45), (45, 49)], 1):
        serve(*prices)
        home.run(number)
        gifts = [row["fields"]["price"]["amount"] for row in home.items() if row["fields"]["sku"] == sku]
        assert gifts == [45] and (number == 1 or home.changes(number) == [])
    assert all('the name "Gift set"' in row.message for row in home.rows("page_log", day=day(3)))
    assert len(home.rows("page_log", day=day(3))) > 0
