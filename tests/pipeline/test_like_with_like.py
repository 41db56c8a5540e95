"""An edit of ours is no change, and hides none."""

import random
import shutil
from contextlib import suppress

import pytest

from teiten.errors import ParseError
from teiten.extract import reader
from teiten.pipeline import reading_again
from tests.edited_shop import GROSS, NET, EditedShop, page
from tests.home import Home, day
from tests.moving_shop import MovingShop
from tests.shop import Answer, links

SIZES = {"rows": {"css": "option"}, "key": "size", "fields": {"size": "."}}


@pytest.fixture
def edited(shop, home, hook):
    made = EditedShop(shop, home, hook)
    made.run(1), made.run(2), made.run(3)
    return made


def test_an_edited_rule_is_no_change_and_a_real_one_on_that_night_is_told(shop, tmp_path, hook, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        edited = EditedShop(shop, home, hook)
        edited.run(1)
        edited.prices |= {1: 100, 2: 50}  # the first now reads just as it did by the old rule
        edited.serve()
        edited.edit({"price": GROSS, "ean": {"css": ".ean"}})
        assert edited.run(2) == ["Item 1: price 121 USD → 110 USD", "Item 2: price 132 USD → 55 USD"]
        assert edited.changes(2) == [("1", "changed", 121, 110), ("2", "changed", 132, 55)]
        assert edited.run(3) == edited.changes(3) == []


@pytest.mark.parametrize("rule", [{"css": ".cost", "type": "price"}, {"css": ".fee", "type": "price"}])
def test_a_rule_for_a_new_design_is_compared_with_what_the_old_rule_read(shop, edited, rule):
    edited.prices[2] = 50
    edited.serve(net=rule["css"][1:])
    edited.edit({"price": rule})
    assert edited.run(4) == ["Item 2: price 120 USD → 50 USD"]
    assert edited.changes(4) == [("2", "changed", 120, 50)]


def test_an_item_that_was_not_read_on_the_night_of_the_edit_shows_no_change_later(shop, edited):
    shop.routes |= dict.fromkeys(["/p/1", "/p/2"], Answer(status=500))
    edited.edit({"price": GROSS})
    edited.run(4)
    edited.prices[2] = 50
    edited.serve()
    assert edited.run(5) == ["Item 2: price 132 USD → 55 USD"]
    assert edited.changes(5) == [("2", "changed", 132, 55)]


def test_only_the_first_day_after_an_edit_reads_another_again(edited, monkeypatch):
    days, parsed = [], reading_again.parsed
    monkeypatch.setattr(
        reading_again, "parsed", lambda *args, **more: days.append(args[2].day) or parsed(*args, **more)
    )
    edited.edit({"price": GROSS})
    edited.run(4)
    assert set(days) == {3}
    days.clear()
    edited.prices[2] = 50
    edited.serve()
    assert edited.run(5) and days == []


def test_without_the_earlier_pages_an_edited_field_is_left_out(home, edited):
    shutil.rmtree(f"{home.archive.root}/sites")
    edited.edit({"price": GROSS})
    edited.shop.routes["/p/2"] = page(2, 120, title="Renamed")
    edited.run(4)
    assert edited.changes(4) == [("2", "changed", "Item 2", "Renamed")]


def test_a_new_parser_is_no_change(edited, monkeypatch):
    read = reader.ItemReader.read

    def shouting(*arguments):
        reading = read(*arguments)
        for item in reading.items:
            item.fields["title"] += "!"
        return reading

    monkeypatch.setattr(reader.ItemReader, "read", shouting)
    monkeypatch.setattr(reader, "version", lambda _: "9")
    reader.parser_version.cache_clear()
    edited.prices[2] = 50
    edited.serve()
    told = edited.run(4)
    reader.parser_version.cache_clear()
    assert told == ["Item 2!: price 120 USD → 50 USD"] and edited.changes(4) == [("2", "changed", 120, 50)]


@pytest.mark.parametrize("shop_breaks", [False, True])
def test_a_new_parsers_corrections_raise_no_alarm_and_hide_no_fault(shop, home, edited, monkeypatch, shop_breaks):
    read = reader.ItemReader.read

    def in_canada(*arguments):
        reading = read(*arguments)
        for item in reading.items:
            item.fields["price"]["currency"] = "CAD"
        return reading

    monkeypatch.setattr(reader.ItemReader, "read", in_canada)
    monkeypatch.setattr(reader, "version", lambda _: "9")
    reader.parser_version.cache_clear()
    edited.prices[2] = 50
    edited.serve(title="Our shop" if shop_breaks else None)
    told = edited.run(4), edited.run(5)
    reader.parser_version.cache_clear()
    doubts = [row.doubt for number in (4, 5) for row in home.rows("days", day=day(number))]
    if shop_breaks:
        assert told == ([], []) and all(doubt.startswith("title") and "CAD" not in doubt for doubt in doubts)
    else:
        assert told == (["Item 2: price 120 CAD → 50 CAD"], []) and doubts == ["", ""]


def test_items_that_an_edit_makes_or_unmakes_are_not_added_or_removed(shop, home, edited):
    edited.edit(variants=SIZES)
    del edited.prices[3]
    edited.prices[20] = 70
    edited.serve()
    edited.run(4)
    assert edited.changes(4) == [("20", "added"), ("20", "added"), ("3", "removed")]
    assert len(home.items()) == 24
    assert {row.removal_reason for row in home.rows("spans") if row.removed_on} == {"rule edited", "page not found"}


def test_items_that_a_link_rule_newly_reaches_or_leaves_out_are_no_change(shop, home, hook):
    def serve(*more):
        edited.serve()
        shop.routes["/list"] = links(f"/p/{n}" for n in (*range(8), *more)) + '<a class="other" href="/sale">Sale</a>'
        shop.routes["/list"] += '<a class="product featured" href="/p/8">more</a>'
        shop.routes["/list"] += '<a class="other" href="/outlet">Outlet</a>'
        shop.routes |= {"/sale": links(["/p/9"]), "/outlet": links(["/p/10"])}

    edited = EditedShop(shop, home, links={"items": "//a[@class='product']"})
    serve()
    edited.run(1)
    edited.edit(links={"items": {"css": "a.product"}, "lists": {"css": "a.other"}})
    serve(11)
    edited.run(2)
    assert edited.changes(2) == [("11", "added")] and len(home.items()) == 12
    edited.edit(links={"items": "//a[@class='product']"})
    edited.run(3)
    assert edited.changes(3) == [] and len(home.items()) == 9
    for number in (1, 2, 3):
        edited.run(9, on=number)
    assert [edited.changes(number) for number in (2, 3)] == [[("11", "added")], []]


@pytest.mark.parametrize("with_a_list", [False, True])
def test_a_page_that_is_added_to_pages_or_deleted_is_no_change(shop, home, hook, with_a_list):
    def watch(*numbers):
        edited.edit(pages=[f"{shop.url}/p/{number}" for number in numbers])

    watches = [{"when": "added"}, {"when": "removed"}]
    edited = EditedShop(shop, home, hook, watches=watches, **{} if with_a_list else {"start": None, "links": None})
    edited.list(without=[f"/p/{number}" for number in range(5)])
    watch(0, 1, 2)
    edited.run(1)
    watch(1, 2, 3)
    shop.routes["/p/2"] = Answer(status=404)
    assert len(edited.run(2)) == 1
    assert home.prices().keys() & range(5) == {1, 3}
    watch(1, 2, 3, 4)
    for number in (2, 1, 2):
        assert edited.changes(2) == [("2", "removed")]
        edited.run(9, on=number)


def test_a_replay_of_some_days_shows_no_change_at_either_end(edited):
    edited.prices[2] = 50
    edited.serve()
    edited.run(4)
    edited.edit({"price": GROSS})
    assert edited.run(4, on=2) == edited.run(4, on=3) == []
    assert [edited.changes(number) for number in (2, 3, 4)] == [[], [], [("2", "changed", 132, 55)]]


def test_rows_keep_their_history_when_the_key_becomes_a_field_that_was_not_stored(shop, home):
    moving = MovingShop(shop, "rows", range(12))
    home.write(site := moving.site())
    home.run(1)
    moving.stock[:1] = [20, 21]
    site["fields"]["id"] = {"json": "name", "regex": r"\d+"}
    home.write(site | {"key": "id"})
    home.run(2)
    assert home.changes(2) == [("0", "removed"), ("20", "added"), ("21", "added")]
    assert {row["first_seen"].day for row in home.items() if row["key"] == "7"} == {1}


EDITS = [
    *(
        {"fields": {"price": rule}}
        for rule in (NET, GROSS, NET | {"divide_by": 100}, {"first_of": ["//q", "//b"], "type": "price"})
    ),
    *({"fields": {"title": rule}} for rule in ("//h1", {"css": "h1", "regex": r"tem \d+"})),
    *({"fields": {"sku": rule}} for rule in ({"css": ".sku"}, {"css": ".sku", "regex": r"\d+"})),
    *({"fields": {"note": rule}} for rule in (None, "//title", {"css": ".none", "required": False})),
    *({"key": key, "fields": {"ean": {"css": ".ean"}}} for key in (None, "sku", "ean", ["sku", "title"])),
    *({"variants": variants} for variants in (None, SIZES)),
    *({"currency": code} for code in (None, "CAD")),
]


@pytest.mark.parametrize("seed", [*range(9), 19, 48, 123])
def test_on_a_shop_that_does_not_change_no_edits_and_replays_give_a_change_or_a_message(shop, home, hook, seed):
    watches = [{"when": when} for when in ("changed", "added", "removed", "price_falls")]
    edited, chance, today = EditedShop(shop, home, hook, watches=watches), random.Random(seed), 1
    edited.run(1)
    for turn in range(12):
        for edit in chance.sample(EDITS, chance.randint(0, 2)):
            edited.edit(**edit)
        step = chance.choice(["night", "night", "pass", "replay", "replay"])
        today += step == "night"
        on = chance.randint(1, today) if step == "replay" else today
        with suppress(ParseError):
            told = edited.run(today, on=on, new_pass=str(turn) if step == "pass" else None, force=chance.random() < 0.3)
            assert told == [], f"turn {turn}"
        for number in range(2, today + 1):
            assert edited.changes(number) == [], f"turn {turn}, day {number}"
