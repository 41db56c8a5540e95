import csv
import json

from tests.home import Home
from tests.shop import product

SIZES = "<select><option>S</option><option>L</option></select><i>EAN 4902370545821</i>"


def write_site(shop, home):
    shop.sell({1: 0, 2: 0})
    shop.routes["/p/1"] = product("Item 1", "<del>3,000円</del> 2,400円", SIZES)
    shop.routes["/p/2"] = product("Item 2", "3,100円+税")
    site = shop.site(variants={"rows": "//option", "key": "variant", "fields": {"variant": "."}})
    site["fields"] |= {"list_price": {"css": ".price"}, "gtin": {"css": "i", "type": "gtin", "required": False}}
    home.write(site)


def test_the_views_have_the_whole_offer(shop, tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        write_site(shop, home)
        home.run()
        with home.warehouse.reading() as connection:
            for view in ("current_items", "daily_prices"):
                query = f"SELECT list_price, gtin, variant, without_tax, product_key FROM {view} ORDER BY item_key"
                assert [tuple(row) for row in connection.exec_driver_sql(query)] == [
                    (3000, "4902370545821", "L", False, f"{shop.url}/p/1"),
                    (3000, "4902370545821", "S", False, f"{shop.url}/p/1"),
                    (None, None, None, True, f"{shop.url}/p/2"),
                ]


def test_a_price_without_tax_is_marked_in_a_spreadsheet(shop, home):
    write_site(shop, home)
    home.run()
    rows = csv.DictReader(home.command("export", "shop", "--format", "csv").stdout.splitlines())
    assert {(row["price"], row["price_without_tax"]) for row in rows} == {("2400", "false"), ("3100", "true")}


def test_preview_and_extract_say_why(shop, home):
    write_site(shop, home)
    (home.folder / "page.html").write_text(shop.routes["/p/1"] + "<button>カートに入れる</button>")

    def amounts(*words):
        return json.loads(home.command(*words, "page.html", "--why", "--format", "jsonl").stdout.splitlines()[0])[
            "amounts"
        ]

    assert amounts("preview", "shop", "--field", "price") == [
        "3,000円 is an old or recommended price",
        "2,400円 is the price (taken)",
    ]
    assert amounts("extract") == ["2400 JPY is a price (taken)", "3000 JPY is an old or recommended price"]
