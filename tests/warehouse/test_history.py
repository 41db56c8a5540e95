"""The warehouse against a naive model that goes through the days in order and keeps everything."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from statistics import median

import pytest
from sqlalchemy import func, select

from teiten.model import DayStats, Item, Reading
from teiten.warehouse import tables
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import changes_on, items_on
from teiten.warehouse.loading import accept_day, load_day
from tests.home import day

NOW = datetime(2025, 6, 1, tzinfo=UTC)


@dataclass
class Day:
    seen: dict  # key -> (address, price)
    unread: set = frozenset()
    gone: set = frozenset()
    complete: bool = True


@pytest.fixture
def warehouse(database):
    opened = Warehouse(database)
    yield opened
    opened.close()


def load(warehouse, site_id, number, contents, now=NOW, field="n"):
    readings = [Reading(url, [Item(key, {field: value})]) for key, (url, value) in contents.seen.items()]
    readings += [Reading(url, unread=True) for url in contents.unread]
    readings += [Reading(url, gone=True, removal="page not found") for url in contents.gone]
    found = len(contents.seen)
    incomplete = "" if contents.complete else "a list failed"
    stats = DayStats(items=found, listed_items=found, reached=len(readings), incomplete=incomplete)
    stats.confirmed = contents.complete
    return load_day(warehouse, site_id, day(number), stats, readings, now)


def invent(rng):
    contents = Day({}, set(), set(), rng.random() < 0.75)
    absent = rng.choice([0.1, 0.1, 0.25, 0.7])
    for key in range(20):
        url = f"/p/{key}" + "-moved" * (rng.random() < 0.05)
        if rng.random() > absent:
            contents.seen[f"k{key}"] = (url, rng.choice([1, 1, 1, 1, 2]))
        else:
            rng.choice([contents.unread, contents.gone, set(), set()]).add(url)
    return contents


def model(days, accepted):
    """Yields each day's number, items and changes."""
    held, first_seen, levels, size = {}, {}, [], 0
    for number, today in sorted(days.items()):
        week = [level for level in levels if level[0] >= number - 7] or levels[-1:]
        since = max((at for at, level in enumerate(week) if level[0] in accepted), default=0)
        usual = median(level[1] for level in week[since:]) if week else 0
        short = usual - len(today.seen)
        may_remove = number in accepted or not (short > 5 and short > usual / 5)
        changes = set()
        for key, (url, _, _) in list(held.items()):
            unreached = today.complete and url not in today.unread
            if key not in today.seen and may_remove and (url in today.gone or unreached):
                changes.add((key, "removed", None, None))
                del held[key]
        for key, (url, value) in today.seen.items():
            if key not in held:
                changes.add((key, "returned" if key in first_seen else "added", None, None))
            elif held[key][1] != value:
                changes.add((key, "changed", held[key][1], value))
            first_seen.setdefault(key, number)
            held[key] = (url, value, number)
        size = min(len(held), max(size, len(today.seen) + len(today.unread) + len(today.gone)))
        levels.append((number, len(today.seen) if number in accepted else size))
        yield number, {k: (url, v, day(first_seen[k]), day(last)) for k, (url, v, last) in held.items()}, changes


def assert_agrees(warehouse, site_id, days, accepted=()):
    for number, held, changes in model(days, accepted):
        items = items_on(warehouse, site_id, day(number))
        assert {one.key: (one.url, one.fields["n"], one.first_seen, one.last_seen) for one in items} == held
        assert {(one.key, one.kind, one.old, one.new) for one in changes_on(warehouse, site_id, day(number))} == changes
    with warehouse.reading() as connection:
        rows = connection.execute(select(tables.items).filter_by(site_id=site_id)).all()
    assert {row.item_key for row in rows} == {key for one in days.values() for key in one.seen}
    current = {r.item_key: (r.url, int(r.fields[5:-1]), r.first_seen, r.last_seen) for r in rows if not r.removed_on}
    assert current == held


def stored(warehouse, site_id):
    span, counts = tables.spans.c, [column for column in tables.days.c if column.name not in ("site_id", "revision")]
    query = select(tables.items.c.item_key, span.first_day, span.last_day, span.next_day, span.ends_on, span.digest)
    with warehouse.reading() as connection:
        return (
            sorted(connection.execute(query.join_from(tables.spans, tables.items).where(span.site_id == site_id))),
            sorted(connection.execute(select(*counts).filter_by(site_id=site_id))),
        )


def test_any_order_of_loads_reloads_and_acceptances_gives_the_naive_answer(warehouse):
    for seed in range(25 if warehouse.engine.dialect.name == "sqlite" else 6):
        rng = random.Random(seed)
        numbers = rng.sample(range(1, rng.choice([11, 16, 40])), 9)
        accepted = set(rng.sample(numbers, rng.randint(0, 2)))
        events = [(n, invent(rng)) for n in numbers + rng.choices(numbers, k=6)] + [(n, None) for n in accepted]
        rng.shuffle(events)
        shuffled, in_order = warehouse.site_id(f"a{seed}", NOW), warehouse.site_id(f"b{seed}", NOW)
        days = {number: contents for number, contents in events if contents}
        for number, contents in events:
            if contents:
                load(warehouse, shuffled, number, contents)
            else:
                accept_day(warehouse, shuffled, day(number), "a test", NOW)
        assert_agrees(warehouse, shuffled, days, accepted)
        for number in sorted(days):
            if number in accepted:
                accept_day(warehouse, in_order, day(number), "a test", NOW)
            load(warehouse, in_order, number, days[number])
        assert stored(warehouse, shuffled) == stored(warehouse, in_order), f"seed {seed}"


def test_ten_days_load_at_once_into_a_warehouse_that_none_has_set_up(database):
    rng = random.Random(1)
    days = {number: invent(rng) for number in range(1, 11)}

    def worker(number):
        own = Warehouse(database)
        load(own, own.site_id("shop", NOW), number, days[number])
        own.close()

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(worker, days))
    warehouse = Warehouse(database)
    assert_agrees(warehouse, warehouse.find_site("shop"), days)
    warehouse.close()


def test_history_grows_with_changes_and_not_with_days(warehouse):
    site_id = warehouse.site_id("shop", NOW)
    for number in (5, 1, 3, 2, 6, 4):
        load(warehouse, site_id, number, Day({f"k{n}": (f"/{n}", n == 0 and number > 3) for n in range(1500)}))
    with warehouse.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.spans)) == 1501


def test_an_upsert_keeps_created_at_and_a_brand_is_inserted_once(warehouse):
    site_id, later = warehouse.site_id("shop", NOW), NOW + timedelta(1)
    load(warehouse, site_id, 1, Day({"a": ("/a", "Aoi"), "b": ("/b", "aoi")}), field="brand")
    load(warehouse, site_id, 2, Day({"a": ("/a", "aoi"), "b": ("/b", "Rin")}), later, field="brand")
    with warehouse.reading() as connection:
        items = {(r.item_key, r.brand, r.created_at, r.updated_at) for r in connection.execute(select(tables.items))}
        brands = {(row.name, row.created_at) for row in connection.execute(select(tables.brands))}
    assert items == {("a", "aoi", NOW, later), ("b", "Rin", NOW, later)}
    assert brands == {("Aoi", NOW), ("aoi", NOW), ("Rin", later)}


def test_keys_and_amounts_come_back_exactly(warehouse):
    site_id, price = warehouse.site_id("shop", NOW), {"amount": Decimal("123456789012.10"), "currency": "KWD"}
    keys = {"sku", "SKU", "靴👟", "'; --", "x" * 1999 + "a", "x" * 1999 + "b"}
    load(warehouse, site_id, 1, Day({key: (f"/{n}", price) for n, key in enumerate(keys)}), field="price")
    items = list(items_on(warehouse, site_id, day(1)))
    assert {item.key for item in items} == keys
    assert str(items[0].fields["price"]["amount"]) == "123456789012.10"
    with warehouse.reading() as connection:
        row = connection.execute(select(tables.items.c.price, tables.items.c.currency)).first()
    assert (Decimal(str(row.price)), row.currency) == (price["amount"], "KWD")


def test_a_load_that_fails_halfway_leaves_nothing(warehouse):
    site_id = warehouse.site_id("shop", NOW)
    load(warehouse, site_id, 1, Day({"k0": ("/0", 1)}))
    before = stored(warehouse, site_id)

    def readings():
        yield from (Reading(f"/{n}", [Item(f"k{n}", {"n": 2})]) for n in range(1500))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_day(warehouse, site_id, day(2), DayStats(), readings(), NOW)
    assert stored(warehouse, site_id) == before
