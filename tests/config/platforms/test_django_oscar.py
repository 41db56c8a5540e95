"""The bundled site file for django-oscar, against the real program."""

import re

import pytest

from teiten.authoring.drafting import platforms
from teiten.authoring.drafting.draft import draft_site
from teiten.publishing.exports import export_changes
from tests.config.platforms.oscar_shop import OscarShop, Product
from tests.home import day

pytestmark = pytest.mark.xdist_group("oscar")

CATALOGUE = [
    Product("KLN-1001", "Tea cup", "12.50", 5),
    Product("KLN-1002", "Rice bowl with a blue rim", "18.00", 1),  # a list cuts its title short
    Product("KLN-1003", "Tall vase", "1240.00", 2),
    Product("KLN-1004", "Sake flask", "31.00", 0),
    Product("KLN-1005", "Spoon rest", "4.99", 40),
    Product("KLN-2000", "Plate"),
    Product("KLN-2001", "Plate - Small", "9.00", 3, "KLN-2000"),
    Product("KLN-2002", "Plate - Medium", "14.00", 3, "KLN-2000"),
    Product("KLN-2003", "Plate - Large", "21.00", 0, "KLN-2000"),
]
# The parent is no item, and no page links to its sold-out child.
ITEMS = {
    "KLN-1001": ("Tea cup", "12.50 GBP", True, None),
    "KLN-1002": ("Rice bowl with a blue rim", "18.00 GBP", True, None),
    "KLN-1003": ("Tall vase", "1240.00 GBP", True, None),
    "KLN-1004": ("Sake flask", "31.00 GBP", False, None),
    "KLN-1005": ("Spoon rest", "4.99 GBP", True, None),
    "KLN-2001": ("Plate - Small", "9.00 GBP", True, "Small"),
    "KLN-2002": ("Plate - Medium", "14.00 GBP", True, "Medium"),
}


@pytest.fixture(scope="module")
def oscar(tmp_path_factory):
    with OscarShop(tmp_path_factory.mktemp("oscar")) as shop:
        yield shop


def crawled(home, number):
    """The items by SKU, after a day on which nothing failed."""
    steps = home.run(number)
    assert not steps["fetch"].figures["failed"] and "incomplete" not in steps["fetch"].summary, steps["fetch"].summary
    assert not steps["parse"].figures["failed"], steps["parse"].summary
    rows = [row["fields"] for row in home.items()]
    assert len({row["sku"] for row in rows}) == len(rows)
    return {
        row["sku"]: (
            row["title"],
            row["price"] and "{amount:.2f} {currency}".format(**row["price"]),
            row["in_stock"],
            row["variant"],
        )
        for row in rows
    }


def changes(home, number):
    """With keys that leave out the shop's address and Oscar's numbers."""
    rows = export_changes(home, "shop", [day(number)]).rows
    return sorted((re.sub(r".*/catalogue/|_\d+/", "", row["key"]), row["kind"], row.get("field")) for row in rows)


def edited(products, upc, **values):
    return [one._replace(**values) if one.upc == upc else one for one in products]


def private(paths):
    return [path for path in paths if re.search("basket|checkout|account|wishlist|dashboard", path)]


def test_a_draft_names_the_platform_and_follows_the_shop_for_two_days(home, oscar):
    oscar.sell(CATALOGUE)
    draft = draft_site(home, oscar.url + "/")
    assert "\nplatform: django-oscar" in draft.text
    assert "states 6; reached 6 products on 2 list pages;" in draft.coverage
    assert not draft.warnings
    home.write(draft.text)
    assert crawled(home, 1) == ITEMS
    assert "/catalogue/?page=2" in oscar.asked()
    assert not private(oscar.asked())

    oscar.sell([one for one in edited(CATALOGUE, "KLN-1001", price="11.00") if one.upc != "KLN-2002"])
    expected = ITEMS | {"KLN-1001": ("Tea cup", "11.00 GBP", True, None)}
    del expected["KLN-2002"]
    assert crawled(home, 2) == expected
    assert changes(home, 2) == [("plate|Medium", "removed", None), ("tea-cup", "changed", "price")]
    assert not private(oscar.asked())


def test_a_draft_by_general_means_reads_the_same_items(home, oscar, monkeypatch):
    monkeypatch.setattr(platforms, "platform_names", list)
    oscar.sell(CATALOGUE)
    draft = draft_site(home, oscar.url + "/")
    assert "platform:" not in draft.text
    home.write(draft.text)
    assert crawled(home, 1) == ITEMS, draft.text
    assert not private(oscar.asked())


def test_a_product_with_no_stock_record_is_sold_out_and_has_no_price(home, oscar):
    oscar.sell([CATALOGUE[0], Product("KLN-3001", "Teapot")])
    draft = draft_site(home, oscar.url + "/")
    assert "\nplatform: django-oscar" in draft.text
    home.write(draft.text)
    assert crawled(home, 1) == {"KLN-1001": ITEMS["KLN-1001"], "KLN-3001": ("Teapot", None, False, None)}


def test_children_with_no_title_go_by_sku_and_one_that_sells_out_leaves(home, oscar):
    jugs = [
        Product("KLN-4000", "Jug"),
        Product("KLN-4001", "", "9.50", 3, "KLN-4000"),
        Product("KLN-4002", "", "14.50", 3, "KLN-4000"),
    ]
    oscar.sell(jugs)
    home.write({"platform": "django-oscar", "start": oscar.url + "/"})
    assert crawled(home, 1) == {one.upc: ("Jug", f"{one.price} GBP", True, one.upc) for one in jugs[1:]}
    oscar.sell(edited(jugs, "KLN-4002", stock=0))
    assert list(crawled(home, 2)) == ["KLN-4001"]
    assert changes(home, 2) == [("jug|KLN-4002", "removed", None)]
