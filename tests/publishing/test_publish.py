import csv
import json

import pytest

from teiten.errors import DeliveryError, SiteFileError
from teiten.publishing.publish import publish
from teiten.publishing.text_diff import text_diff
from teiten.publishing.watch_message import MAX_LENGTH
from tests.home import Home, day
from tests.shop import Answer, product

PRICES = {n: 100 + 10 * n for n in range(12)}


def stock(shop, prices, sold_out=()):
    shop.sell(prices)
    for n, price in prices.items():
        more = f"<i>{'Sold out' if n in sold_out else 'In stock'}</i><u>{'Aoi' if n % 2 else 'Rin'}</u>"
        shop.routes[f"/p/{n}"] = product(f"Item {n}", f"${price}", more)


def watch(shop, home, hook, *watches, **more):
    site = shop.site(watches=list(watches), alerts={"channels": hook.address}, **more)
    site["fields"] |= {"in_stock": {"css": "i", "type": "stock"}, "brand": "//u"}
    home.write(site)


def look(home, hook, number=None, *, on=None, quiet=False, **options):
    """The lines about items in the messages that one run makes."""
    hook.reset()
    home.run(number, on=on, **options)
    publish(home, home.site(), day(on or home.number), quiet=quiet)
    assert [json.loads(visit.body)["type"] for visit in hook.visits] in ([], ["info"])
    return [
        line[2:] for visit in hook.visits for line in json.loads(visit.body)["message"].splitlines() if line[0] == "-"
    ]


@pytest.mark.parametrize(
    ("wanted", "lines"),
    [
        ({"when": "added"}, ["Item 12: added at 5 USD"]),
        ({"when": "removed"}, ["Item 11: removed"]),
        ({"when": "back_in_stock"}, ["Item 3: back in stock"]),
        ({"when": "price_falls"}, ["Item 0: price 100 USD → 99 USD", "Item 1: price 110 USD → 80 USD"]),
        ({"when": "price_falls", "by": "20%"}, ["Item 1: price 110 USD → 80 USD"]),
        ({"when": "price_falls", "below": 105}, ["Item 1: price 110 USD → 80 USD"]),
        ({"when": "changed", "where": {"in_stock": "Sold out"}}, []),
        ({"when": "price_falls", "by": "20%", "where": {"in_stock": "In stock"}}, ["Item 1: price 110 USD → 80 USD"]),
        ({"when": "price_falls", "where": {"brand": "Rin", "in_stock": True}}, ["Item 0: price 100 USD → 99 USD"]),
        (
            {"when": "changed", "where": {"price": {"min": 120}}},
            ["Item 2: price 120 USD → 125 USD", "Item 3: in_stock false → true"],
        ),
        ({"when": "changed", "field": "brand"}, []),
    ],
)
def test_each_kind_of_watch(shop, home, hook, wanted, lines):
    watch(shop, home, hook, wanted)
    stock(shop, PRICES, sold_out=[3])
    assert look(home, hook, 1) == []
    stock(shop, {n: PRICES[n] for n in range(11)} | {0: 99, 1: 80, 2: 125, 12: 5})
    assert look(home, hook, 2) == lines


def test_nothing_is_told_twice_or_stale(shop, tmp_path, hook, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        watch(shop, home, hook, {"when": "changed"})
        for number, price in ((1, 100), (2, 90)):
            stock(shop, PRICES | {0: price})
            assert len(look(home, hook, number)) == number - 1
        assert look(home, hook, 2) == look(home, hook, 3, on=2) == look(home, hook, 3, on=1) == []
        stock(shop, PRICES | {0: 80})
        assert look(home, hook, 3, quiet=True) == []
        assert look(home, hook, 3) == ["Item 0: price 90 USD → 80 USD"]


def test_a_replay_under_other_rules_is_no_news(shop, home, hook):
    watch(shop, home, hook, {"when": "changed"})
    stock(shop, PRICES)
    shop.routes["/p/0"] += "<h2>Another name</h2>"
    look(home, hook, 1), look(home, hook, 2)
    home.write(home.sites.file("shop").read_text().replace('"//h1"', '{"first_of": ["//h2", "//h1"]}'))
    assert look(home, hook, 2) == look(home, hook, 3) == []


def test_an_edited_rule_hides_only_its_own_fields_changes(shop, home, hook):
    watch(shop, home, hook, {"when": "changed"}, health={"values": {"witness": 0}})
    stock(shop, PRICES)
    look(home, hook, 1), look(home, hook, 2)
    text = home.sites.file("shop").read_text().replace('"type": "price"', '"type": "price", "divide_by": 1.25')
    home.write(text.replace(hook.address, f"{hook.address}/moved"))
    stock(shop, PRICES, sold_out=[1])
    assert look(home, hook, 2, new_pass="noon") == ["Item 1: in_stock true → false"]
    assert not any("E+" in str(price) for price in home.prices().values())
    assert look(home, hook, 2, on=1) == look(home, hook, 3) == []


def test_a_whole_shop_can_come_back_in_stock(shop, home, hook):
    watch(shop, home, hook, {"when": "back_in_stock"})
    for number in (1, 2, 3):
        stock(shop, PRICES, sold_out=PRICES if number < 3 else ())
        assert len(look(home, hook, number)) == 12 * (number == 3)


def test_each_pass_is_compared_with_the_one_before_and_history_keeps_the_last(shop, home, hook):
    watch(shop, home, hook, {"when": "changed"}, schedule="0 */6 * * *")
    told = []
    for number, hour, price in (
        (1, 1, 100),
        (1, 7, 90),
        (1, 8, 1),
        (1, 13, 100),
        (2, 1, 100),
        (2, 7, 95),
        (2, 19, 100),
    ):
        home.number, home.hour = number, hour
        stock(shop, PRICES | {0: price})
        hook.reset()
        assert home.command("run", "shop").returncode == 0
        told += [json.loads(visit.body)["message"].splitlines()[0].partition("price ")[2] for visit in hook.visits]
    assert told == ["100 USD → 90 USD", "90 USD → 100 USD", "100 USD → 95 USD", "95 USD → 100 USD"]
    assert home.changes(2) == [] and len(home.rows("spans")) == 12


def test_changes_wait_while_the_values_look_broken(shop, home, hook):
    watch(shop, home, hook, {"when": "price_falls"})
    for number, prices in enumerate([PRICES, PRICES, *[{n: p // 10 for n, p in PRICES.items()}] * 2], 1):
        stock(shop, prices)
        assert look(home, hook, number) == []
    stock(shop, PRICES | {5: 140})
    assert look(home, hook, 5) == ["Item 5: price 150 USD → 140 USD"]


def test_a_channel_that_is_down_fails_publish_and_catches_up_alone(shop, home, hook):
    watch(shop, home, hook, {"when": "added", "channels": [f"{hook.address}/a", f"{hook.address}/b"]})
    stock(shop, PRICES)
    look(home, hook, 1)
    stock(shop, PRICES | {20: 1})
    hook.routes["/a"] = Answer(status=503)
    with pytest.raises(DeliveryError, match="503"):
        look(home, hook, 2)
    assert hook.paths() == ["/a", "/b"] and len(home.items()) == 13
    del hook.routes["/a"]
    assert look(home, hook, 3) == ["Item 20: added at 1 USD"] and hook.paths() == ["/a"]


def test_a_message_is_bounded_and_inert(shop, home, hook):
    watch(shop, home, hook, {"when": "added"})
    stock(shop, PRICES)
    look(home, hook, 1)
    stock(shop, PRICES | dict.fromkeys(range(100, 300), 150))
    shop.routes["/p/100"] = shop.routes["/p/100"].replace("Item 100", "@everyone &lt;!here&gt;")
    look(home, hook, 2)
    body = json.loads(hook.visits[0].body)["message"]
    assert len(body) < MAX_LENGTH + 300 and "more; see" in body and "@everyone" not in body and "<!" not in body


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("We are open on Monday.", "We are closed on Monday.", "We are [-open-]{+closed+} on Monday."),
        ("営業時間は10時からです", "営業時間は11時までです", "営業時間は[-10時から-]{+11時まで+}です"),
        ("a " * 99 + "end", "a " * 99 + "end, truly", "… a a a a a a a a a a a a a end{+, truly+}"),
    ],
)
def test_text_is_shown_as_a_diff(old, new, diff):
    assert text_diff(old, new) == diff


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ({"when": "changed", "field": "prise"}, 'watches.field: there is no field "prise". Did you mean "price"?'),
        ({"when": "added", "where": {"colour": "red"}}, 'there is no field "colour"'),
        ({"when": "price_falls", "field": "title"}, "needs a field of type price"),
        ({"when": "added", "below": 5}, "below goes with when: price_falls"),
        ({"when": "price_falls", "by": 10}, "write 10%"),
    ],
)
def test_a_bad_watch_is_named(shop, home, hook, wanted, message):
    watch(shop, home, hook, wanted)
    with pytest.raises(SiteFileError) as raised:
        home.site()
    assert message in str(raised.value)


def test_a_file_for_a_month_has_all_its_changes_and_its_latest_items(shop, home, hook):
    watch(shop, home, hook, exports=["{day:%m}.csv", {"to": "{day:%m}.jsonl", "what": "changes"}])
    for number, price in ((30, 100), (31, 90), (32, 80)):
        stock(shop, {0: price})
        look(home, hook, number)
    look(home, hook, 33, on=30)
    may, june = (list(map(json.loads, (home.folder / f"0{n}.jsonl").read_text().splitlines())) for n in (5, 6))
    assert [(row["day"], row["kind"]) for row in may] == [("2025-05-30", "added"), ("2025-05-31", "changed")]
    assert [row["day"] for row in june] == ["2025-06-01"]
    assert next(csv.DictReader((home.folder / "05.csv").read_text("utf-8-sig").splitlines()))["price"] == "90"


def test_automatic_exports(shop, home, hook):
    watch(shop, home, hook, exports=["out/{site}.csv", {"to": "out/{day}.jsonl", "what": "changes"}])
    for number, price in ((1, 100), (2, 90)):
        stock(shop, PRICES | {0: price})
        look(home, hook, number)
    look(home, hook, 3, on=1)
    out = home.folder / "out"
    assert sorted(file.name for file in out.iterdir()) == ["2025-05-01.jsonl", "2025-05-02.jsonl", "shop.csv"]
    assert next(csv.DictReader((out / "shop.csv").read_text("utf-8-sig").splitlines()))["price"] == "90"
    assert json.loads((out / "2025-05-02.jsonl").read_text())["new"]["amount"] == 90
