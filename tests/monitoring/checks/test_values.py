import random
from decimal import Decimal

import pytest

from tests.home import day
from tests.monitoring.checks.fleet import Watch, drift, healthy_nights, invent, money


def each(change, share=1):
    return lambda items: {k: f | change(k, f) if k * 7 % 20 < share * 20 else f for k, f in items.items()}


def priced(factor):
    return lambda key, fields: {"price": money(float(fields["price"]["amount"]) * factor)}


FAULTS = {
    "price moved 3-fold or more": each(priced(0.01), 0.4),
    "price changed its size": each(priced(100)),
    "price changed its currency": each(lambda k, f: {"price": money(f["price"]["amount"], "USD")}),
    "price changed": lambda items: {k: f | {"price": items[(k + 1) % len(items)]["price"]} for k, f in items.items()},
    "price moved far, both up and down": lambda items: each(lambda k, f: priced(0.5 + k % 31 / 25)(k, f), 0.6)(items),
    "price took one and the same value": each(lambda k, f: {"price": money(0)}, 0.15),
    "title took one and the same value": each(lambda k, f: {"title": "Product not found"}, 0.15),
    "brand took one and the same value": each(lambda k, f: {"brand": "Home"}, 0.7),
    "weight changed its size": each(lambda k, f: {"weight": f["weight"] * 1000}),
    "title and brand are swapped": each(lambda k, f: {"title": f["brand"], "brand": f["title"]}),
    "title changed its shape": each(lambda k, f: {"title": f["title"].encode().decode("cp1252")}),
    "title was cut short": each(lambda k, f: {"title": f["title"][:18]}),
    "title changed": each(lambda k, f: {"title": f["title"] + " | The Shop"}),
    "title was rewritten": each(lambda k, f: {"title": "You may also like"}, 0.4),
    "title is the same everywhere": lambda items: dict.fromkeys(items, items[0]),
    "brand is the same everywhere": each(lambda k, f: {"brand": "Aoi"}),
    "in_stock is the same everywhere": each(lambda k, f: {"in_stock": False, "left": None}),
    "in_stock changed": each(lambda k, f: {"in_stock": not f["in_stock"]}),
    "material went empty": each(lambda k, f: {"material": None}),
    "most keys were replaced": lambda items: {key + 10_000: fields for key, fields in items.items()},
}
EVENTS = {
    "a sale on everything": each(lambda k, f: priced(0.5)(k, f) | {"was": f["price"]}),
    "a sale in the titles": each(lambda k, f: priced(0.8)(k, f) | {"title": "SALE " + f["title"]}, 0.6),
    "a sale in every title": each(lambda k, f: {"title": "【SALE】" + f["title"]}),
    "one sale ends as another begins": each(lambda k, f: priced(0.8 if k % 2 else 1.25)(k, f)),
    "a sell-out": each(lambda k, f: {"in_stock": False, "left": None}, 0.6),
    "a restock": each(lambda k, f: {"left": f["left"] and f["left"] + 15}),
    "a new field": each(lambda k, f: {"note": f"note {k}"}),
    "nothing": lambda items: items,
}


def settled(size, **health):
    rng = random.Random(size)
    watch, items = Watch(health), {n: invent(n, rng) for n in range(size)}
    for _ in range(8):
        drift(items, rng)
        assert watch.night(items) == {}
    return watch, items


@pytest.mark.parametrize("size", [60, 700])
@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_red_while_it_lasts_and_green_when_it_ends(cause, size):
    watch, items = settled(size)
    assert [watch.night(FAULTS[cause](items))["values"].cause for _ in range(2)] == [cause] * 2
    assert watch.night(items) == {}


@pytest.mark.parametrize("size", [20, 60, 700])
@pytest.mark.parametrize("event", EVENTS)
def test_shop_life_is_green_from_start_to_end(event, size):
    watch, items = settled(size)
    nights = [watch.night(EVENTS[event](items)) for _ in range(9)] + [watch.night(items)]
    assert [night["values"] for night in nights if "values" in night] == []


def test_fields_that_always_change_are_learnt():
    rng, (watch, items) = random.Random(1), settled(60)
    for number in range(9, 25):
        restless = each(lambda k, f: {"note": f"{rng.random()} people look at this", "ships": str(day(number // 7))})  # noqa: B023
        assert "values" not in watch.night(restless(items))


def test_weekly_batches_of_arrivals_are_learnt():
    rng, watch = random.Random(1), Watch()
    items = {n: invent(n, rng) for n in range(50)}
    for number in range(1, 40):
        items |= {n: invent(n, rng) for n in range(len(items), len(items) + 15 * (number % 7 == 3))}
        drift(items, rng)
        assert watch.night(items) == {}


def test_one_watched_page_may_change_but_not_by_a_hundredfold():
    watch, page = Watch(), {"title": "Open as usual", "price": money(50)}
    assert [watch.night({1: page}), watch.night({1: page})] == [{}, {}]
    assert watch.night({1: {"title": "Closed until further notice, with our apologies", "price": money(45)}}) == {}
    assert "median price is 4,500" in watch.night({1: page | {"price": money(4500)}})["values"].detail


def test_the_evidence_shows_an_item_before_and_after():
    watch, items = settled(60)
    changed = {key: fields | {"weight": Decimal(key % 27 + 3) / 10} for key, fields in items.items()}
    detail = watch.night(changed)["values"].detail
    assert detail.startswith("weight ") and " of 60 items; for example /p/" in detail and ' and has "' in detail


@pytest.mark.parametrize("setting", [{"ignore": "price"}, {"factor": 1000}, {"enabled": False}])
def test_settings_quieten_it(setting):
    watch, items = settled(60, values=setting)
    assert watch.night(FAULTS["price changed its size"](items)) == {}


def test_healthy_shops_are_red_on_under_one_night_in_a_hundred():
    rates = (0.1, 0.3, 0.5, 1, 2, 5, 20)
    nights = [bool(red) for rate in rates for red in healthy_nights(rate, max(80, round(rate * 15)), 150, seed=1)]
    assert sum(nights) < len(nights) / 100


def test_a_count_that_drifts_while_the_site_is_red_for_its_pages_is_no_fault():
    rng, watch = random.Random(1), Watch()
    items = {n: invent(n, rng) | {"in_stock": True, "left": 10} for n in range(80)}
    for night in range(1, 16):
        items |= {n: items[n] | {"left": rng.randint(1, 24)} for n in items if n % 5 == night % 5}
        red = watch.night({n: items[n] for n in range(80 if night <= 9 else 40)})
        assert list(red) == ["pages"] * (night > 9), f"night {night}"
