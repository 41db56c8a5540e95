"""How long the checks take on 300 sites with a year of history, and how often healthy shops are red.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.health
"""

import random
import tempfile
import time
from pathlib import Path

from sqlalchemy import insert, literal, select

from teiten.model import Item, Reading, StepRecord
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.day_stats import StatsCounter
from teiten.warehouse import tables
from teiten.warehouse.loading import load_day
from teiten.warehouse.outcomes import record_parse, record_step
from tests.home import Home, day
from tests.monitoring.checks.fleet import TYPES, drift, healthy_nights, invent

SITES, DAYS, ITEMS = 300, 365, 300
SITE = {"pages": "http://shop.example", "fields": {name: {"css": "p", "type": kind} for name, kind in TYPES.items()}}


def live_a_year(home):
    rng, warehouse = random.Random(1), home.warehouse
    site_id, items = warehouse.site_id("s1", home.now()), {n: invent(n, rng) for n in range(ITEMS)}
    for number in range(1, DAYS + 1):
        home.number = number
        drift(items, rng, 0.03)
        items[ITEMS + number] = invent(number, rng)
        del items[min(items)]
        readings = [Reading(f"/p/{key}", [Item(str(key), fields)], digest="-") for key, fields in items.items()]
        tally = StatsCounter(home.site("s1"))
        for reading in readings:
            tally.add(reading)
        record_parse(warehouse, site_id, day(number), tally.stats(), [])
        load_day(warehouse, site_id, day(number), tally.stats(), readings, home.now())
        for step in ("fetch", "store_raw", "parse", "load"):
            record_step(warehouse, site_id, day(number), StepRecord(step, "done", "", {}, home.now(), home.now()))
    list(CheckRunner(home, days=lambda _: [day(number) for number in range(1, DAYS)]).run(["s1"]))


def copy_first_site(home, name):
    site_id = home.warehouse.site_id(name, home.now())
    with home.warehouse.writing() as connection:
        for table in (tables.items, tables.spans, tables.days, tables.steps, tables.day_stats, tables.verdicts):
            moved = {n: table.c[n] + site_id * 100_000 for n in ("id", "item_id") if n in table.c}
            columns = (dict(table.c.items()) | moved | {"site_id": literal(site_id)}).values()
            connection.execute(insert(table).from_select(table.c, select(*columns).where(table.c.site_id == 1)))


def build_fleet(home):
    names = [f"s{number}" for number in range(1, SITES + 1)]
    for name in names:
        home.write(SITE, name)
    live_a_year(home)
    for name in names[1:]:
        copy_first_site(home, name)
    return names


def speed():
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home:
        build_fleet(home)
        began = time.perf_counter()
        done = home.command("health", "--format", "jsonl")
        print(f"teiten health, {SITES} sites, {DAYS} days, {ITEMS} items each: {time.perf_counter() - began:.1f} s")
        assert done.stdout.count('"status":"ok"') == SITES * 5, done.stdout[:2000]


def false_alarms():
    red = nights = 0
    for rate in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20):
        sizes = [max(size, round(rate * 15)) for size in (80, 150, 400)]
        found = [bool(one) for seed, size in enumerate(sizes) for one in healthy_nights(rate, size, 365, seed)]
        print(f"{rate} new items a day: red on {sum(found)} of {len(found)} nights")
        red, nights = red + sum(found), nights + len(found)
    print(f"All rates: red on {red} of {nights} nights, {red / nights:.2%}")


if __name__ == "__main__":
    speed()
    false_alarms()
