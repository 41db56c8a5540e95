"""Judge, then publish; and never drop news."""

import json

import pytest

from teiten.errors import DeliveryError, ParseError, SiteFileError
from teiten.publishing.exports import export_changes
from teiten.publishing.text_diff import text_diff
from teiten.warehouse import writes
from tests.edited_shop import FEE, GROSS, NET, EditedShop, page
from tests.home import Home, day
from tests.shop import Answer

FALL = "Item 0: price 100 USD → 70 USD"


def rows_in(home, name):
    return [json.loads(line) for line in (home.folder / name).read_text().splitlines()]


def prices_in(home, name):
    return sorted(row["fields"]["price"]["amount"] for row in rows_in(home, name))


def redesign(edited):
    """The old rule then reads the shipping fee."""
    edited.serve(net="cost", more='<b class="net">$5</b>')


def test_a_day_in_doubt_is_marked_and_not_published_until_it_is_mended(shop, tmp_path, hook, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:

        def in_doubt():
            with home.warehouse.reading() as connection:
                return set(map(bool, connection.exec_driver_sql("SELECT in_doubt FROM current_items").scalars()))

        edited = EditedShop(shop, home, hook, exports=["items.jsonl", "{day:%m}.jsonl"])
        edited.run(1), edited.run(2)
        right = sorted(edited.prices.values())
        assert in_doubt() == {False}
        edited.prices[0] = 70
        redesign(edited)
        assert edited.run(3) == [] and in_doubt() == {True}
        assert prices_in(home, "items.jsonl") == prices_in(home, "05.jsonl") == right
        edited.edit({"price": {"css": ".cost", "type": "price"}})
        assert edited.run(4) == [FALL] and in_doubt() == {False}
        assert prices_in(home, "items.jsonl") == sorted(edited.prices.values())


def test_accepting_a_day_publishes_what_was_held_back(shop, home, hook):
    exports = ["items.jsonl", {"to": "{day}.jsonl", "what": "changes"}]
    edited = EditedShop(shop, home, hook, {"when": "removed"}, exports=exports)
    edited.run(1), edited.run(2)
    edited.prices = {n: 10 + n for n in range(5)}
    edited.serve()
    assert edited.run(3) == [] and len(rows_in(home, "items.jsonl")) == 12
    home.command("health")
    assert home.command("incidents", "accept", "shop").returncode == 0
    assert prices_in(home, "items.jsonl") == [10, 11, 12, 13, 14]
    assert [row["kind"] for row in rows_in(home, f"{day(3)}.jsonl")].count("removed") == 7
    assert "news of 7 items" in json.loads(hook.visits[-1].body)["title"]


def test_a_day_that_loads_late_rewrites_the_files_of_the_days_that_it_changes(shop, home):
    edited = EditedShop(shop, home, exports=[{"to": "{day}.jsonl", "what": "changes"}])
    edited.run(1)
    edited.prices |= {0: 70, 1: 80}
    edited.serve(net="cost")
    with pytest.raises(ParseError):
        edited.run(2)
    edited.edit({"price": {"first_of": [{"css": ".cost"}, {"css": ".net"}], "type": "price"}})
    shop.routes["/p/1"] = Answer(status=500)
    edited.run(3), edited.run(4)
    edited.serve()
    edited.run(5)
    assert [len(rows_in(home, f"{day(n)}.jsonl")) for n in (3, 4, 5)] == [1, 0, 1]
    edited.run(5, on=2)
    for number, rows in ((2, 2), (3, 0), (5, 0)):
        assert (
            len(rows_in(home, f"{day(number)}.jsonl"))
            == len(list(export_changes(home, "shop", [day(number)]).rows))
            == rows
        )


@pytest.mark.parametrize("theirs", ["out/shop.csv", "./out/../out/shop.csv", "out/{site}.csv"])
def test_two_sites_that_would_write_one_file_are_a_bad_site_file_and_still_crawl(shop, home, theirs):
    shop.sell({1: 1})
    home.write(shop.site(exports=[theirs]))
    home.write(shop.site(exports=["out/shop.csv"]), "other")
    with pytest.raises(SiteFileError, match=r"other.yaml:\d+: exports: out/shop.csv is also written by shop"):
        home.site("other")
    assert home.command("run", "other").returncode == 2
    assert len(home.items(name="other")) == 1 and not (home.folder / "out").exists()


@pytest.mark.parametrize("away", [page(0, 0, more="<u>Sold out</u>"), Answer(status=404)], ids=["sold out", "removed"])
@pytest.mark.parametrize(("edit", "told"), [(NET, FALL), (GROSS, "Item 0: price 110 USD → 77 USD")])
def test_a_fall_across_a_sell_out_is_told(shop, home, hook, away, edit, told):
    edited = EditedShop(shop, home, hook, {"when": "price_falls", "by": "20%"})
    edited.edit({"in_stock": {"css": "u", "type": "stock", "required": False}})
    edited.run(1)
    shop.routes["/p/0"] = away
    assert edited.run(2) == edited.run(3) == []
    edited.edit({"price": edit})
    shop.routes["/p/0"] = page(0, 70)
    assert edited.run(4) == [told] and edited.run(5) == []


def test_news_waits_for_as_long_as_the_values_are_broken_also_where_health_never_runs(shop, home, hook):
    edited = EditedShop(shop, home, hook)
    edited.run(1), edited.run(2)
    edited.prices[0] = 70
    redesign(edited)
    assert [line for number in range(3, 45, 2) for line in edited.run(number)] == []
    edited.serve()
    assert edited.run(45) == [FALL]


def test_a_later_pass_is_told_after_one_with_many_changes(shop, home, hook, monkeypatch):
    monkeypatch.setattr(writes, "BATCH", 5)
    edited = EditedShop(shop, home, hook)
    edited.run(1)
    edited.prices = {number: price + 1 for number, price in edited.prices.items()}
    edited.serve()
    assert len(edited.run(2)) == 12 and len(home.rows("watch_states")) == 6
    shop.routes["/p/9"] = page(9, 70)
    assert edited.run(2, new_pass="noon") == ["Item 9: price 191 USD → 70 USD"]


def test_a_channel_that_is_down_at_its_first_message_catches_up(shop, home, hook):
    edited = EditedShop(shop, home)
    edited.run(1)
    edited.hook = hook
    edited.edit(watches=[{"when": "changed", "channels": f"{hook.address}/a"}])
    shop.routes["/p/0"], hook.routes["/a"] = page(0, 70), Answer(status=503)
    with pytest.raises(DeliveryError):
        edited.run(2)
    del hook.routes["/a"]
    assert edited.run(3) == [FALL]


def test_a_diff_of_a_long_text_shows_each_edit():
    old = [f"word{n % 17}" for n in range(4000)]
    new = ["Now", *old[1:2000], "not", *old[2000:-1], "later"]
    diff = text_diff(" ".join(old), " ".join(new))
    assert all(f"{{+{word}" in diff.replace("+ ", "+") for word in ("Now", "not", "later")) and len(diff) < 300


def test_a_day_in_doubt_names_the_ways_out_and_is_accepted_before_health_has_seen_it(shop, home, hook):
    edited = EditedShop(shop, home, hook, exports=["items.jsonl"])
    edited.edit({"price": FEE})
    edited.run(1), edited.run(2)
    edited.edit({"price": NET})
    edited.run(3)
    (said,) = (row.message for row in home.rows("steps", day=day(3), step="publish"))
    assert f"{day(2)} was read by other rules" in said and "teiten incidents accept shop" in said
    assert set(prices_in(home, "items.jsonl")) == {5}
    assert home.command("incidents", "accept", "shop").returncode == 0
    assert prices_in(home, "items.jsonl") == sorted(edited.prices.values())


@pytest.mark.parametrize("nights", [1, 2])
@pytest.mark.parametrize("channel_down", [False, True])
def test_a_key_and_a_rule_edited_at_once_lose_no_news_and_repeat_none(shop, home, hook, nights, channel_down):
    edited = EditedShop(shop, home, hook, watches=[{"when": "changed"}, {"when": "removed"}])
    edited.run(1)
    if nights == 2:
        edited.prices[0] = 70
        edited.serve()
        assert edited.run(2) == [FALL]
    edited.prices[1] = 50
    del edited.prices[2]
    edited.serve()
    if channel_down:
        answer, hook.fallback = hook.fallback, Answer(status=500)
        with pytest.raises(DeliveryError):
            edited.run(3)
        hook.fallback = answer
    edited.edit({"price": GROSS}, key="sku")
    assert edited.run(4) == ["Item 1: price 121 USD → 55 USD", "Item 2: removed"]
    assert edited.run(5) == []


def test_a_message_names_the_variant_also_on_the_night_that_variants_are_added(shop, home, hook):
    edited = EditedShop(shop, home, hook, {"when": "price_falls"})
    edited.run(1)
    edited.prices[0] = 70
    edited.serve()
    edited.edit(variants={"rows": {"css": "option"}, "key": "size", "fields": {"size": "."}})
    assert edited.run(2) == [f"Item 0 ({size}): price 100 USD → 70 USD" for size in "MS"]
