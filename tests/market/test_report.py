import json
from datetime import date

import pytest

from teiten.config.days import parse_days
from tests.market.shops import UNJUDGED, offer, sell
from tests.shop import links, product


def report(home, *words):
    return [json.loads(line) for line in home.command("report", *words, "--format", "jsonl").stdout.splitlines()]


def test_the_figures_and_the_items_behind_them(home):
    def rows(*changed):
        usual = {n: offer(n, 100, brand="Aoi" if n < 4 else "Rin", sale_price="") for n in range(8)}
        return [
            row
            for row in (usual | {n: usual.get(n, offer(n, 5)) | more if more else None for n, more in changed}).values()
            if row
        ]

    out, sale = {"availability": "out of stock"}, {"sale_price": 60}
    sell(home, "a", rows((0, out)), on=1)
    sell(home, "a", rows((0, out), (1, sale), (4, {"price": 110})), on=2)
    sell(home, "a", rows((4, {"price": 110}), (5, out), (7, None), (9, {"brand": "Rin"})), on=4)
    counts = {"price_rises": 2, "price_falls": 1, "sales_began": 1, "sales_ended": 1, "new": 1, "dropped": 1}
    assert report(home) == [
        {"site": "a", "items": 9, "items_out_of_stock": 0.2222, "days_out_of_stock": 0.125} | counts
    ]
    assert "Give one of them" in home.command("report", "--by", "brand", "--of", "moves").stderr
    by_brand = [(row["brand"], row["days_out_of_stock"], row["new"]) for row in report(home, "--by", "brand")]
    assert by_brand == [("Aoi", 0.1667, 0), ("Rin", 0.0833, 1)]
    assert [(row["key"], row["change"]) for row in report(home, "--of", "moves")] == [
        ("n1", 0.6667),
        ("n1", -0.4),
        ("n4", 0.1),
    ]
    assert [row["kind"] for row in report(home, "--of", "sales", "--day", "2025-05-02")] == ["began"]
    assert [(row["key"], row["days_out"], row["days"]) for row in report(home, "--of", "stock")] == [
        ("n0", 2, 3),
        ("n5", 1, 3),
    ]
    assert [(row["key"], row["kind"]) for row in report(home, "--of", "range")] == [("n7", "dropped"), ("n9", "new")]


def sizes(shop, home, days, **site):
    variants = {"rows": {"css": "option"}, "key": "variant", "fields": {"variant": "."}}
    fields = shop.site()["fields"] | {"in_stock": {"css": ".stock", "type": "stock"}}
    home.write(shop.site(variants=variants, fields=fields, health=UNJUDGED, **site))
    for number, shown in enumerate(days, 1):
        for n, some in enumerate([shown, "SML"]):
            options = "".join(f"<option>{size}" for size in some)
            stock = f'<p class="stock">{"In stock" if some else "Sold out"}</p>'
            shop.routes[f"/p/{n}"] = product(f"Item {n}", "$10", f"{stock}<select>{options}</select>")
        shop.routes["/list"] = links(["/p/0", "/p/1"])
        home.number = number
        yield home.command("run", "shop")


def test_a_size_that_leaves_its_page_is_out_of_stock_and_not_dropped(shop, home, hook):
    list(sizes(shop, home, ["SML", "SL", "", "SML"], watches={"when": "out_of_stock", "channels": hook.address}))
    (row,) = report(home)
    assert (row["items"], row["days_out_of_stock"], row["new"], row["dropped"]) == (6, round(4 / 24, 4), 0, 0)
    assert json.loads(hook.visits[0].body)["message"] == f"- Item 0 (M): out of stock\n  {shop.url}/p/0"


@pytest.mark.parametrize(("text", "first", "last"), [("this week", 5, 7), ("Last  Week", -2, 4)])
def test_a_week_begins_on_monday(text, first, last):
    days = parse_days(text, date(2025, 5, 7))
    assert [(one - date(2025, 4, 30)).days for one in days] == list(range(first, last + 1))
