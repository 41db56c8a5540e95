"""What a year of history does to the time of a load."""

import os
import random
import shutil
import time
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from statistics import median

from teiten.archive.parsed import FORMAT, ParsedDay, ParseHeader
from teiten.config.site import Site
from teiten.extract.read_by import keyed_by, read_by
from teiten.extract.reader import ItemReader
from teiten.model import LINK_RULES, DayStats, Item, Reading
from teiten.pipeline.load import load
from teiten.warehouse.database import Warehouse
from teiten.warehouse.loading import HowRead, load_day
from tests.home import Home, day

ITEMS, CHANGED, REPLACED, ROUNDS = 5000, 150, 10, 21
NOW = datetime(2026, 6, 1, tzinfo=UTC)
SITE = {"pages": "https://shop.example/", "fields": {"title": "//h1"}}


def days():
    rng, prices = random.Random(1), dict.fromkeys(range(ITEMS), 10)
    for number in range(1, 366):
        for key in rng.sample(sorted(prices), CHANGED):
            prices[key] += 1
        for place, key in enumerate(rng.sample(sorted(prices), REPLACED)):
            prices[ITEMS + number * REPLACED + place] = prices.pop(key)
        yield number, [_reading(key, price) for key, price in prices.items()]


def _reading(key, price):
    fields = {"title": f"Item {key}", "price": {"amount": Decimal(price), "currency": "USD"}, "sku": f"S-{key}"}
    return Reading(url := f"https://shop.example/p/{key}", [Item(url, fields)])


def _load(folder, file, number, readings):
    """The time of the step `load`."""
    with Home(folder, TEITEN_DATABASE=f"sqlite:///{folder / file}") as home:
        home.number, stats = number, DayStats(items=ITEMS, listed_items=ITEMS, reached=ITEMS, confirmed=True)
        home.write(SITE)
        site = home.site()
        header = ParseHeader(FORMAT, ItemReader(site).fingerprint(day(number)), stats)
        ParsedDay(home.archive, "shop", day(number)).write(header, readings)
        os.sync()  # or the load would wait for other files to reach the disk
        began = time.perf_counter()
        load(home, site, day(number))
    return time.perf_counter() - began


def second_and_last(folder):
    """Seconds, each the median of loads into a fresh copy of the warehouse of the day before, taken in turns."""
    kept, times = {}, {2: [], 365: []}
    site = Site.model_validate(SITE | {"name": "shop"})
    how = HowRead({**read_by(site), LINK_RULES: ""}, keyed_by(site))
    with closing(Warehouse(f"sqlite:///{folder / 'year.db'}")) as warehouse:
        site_id, stats = (
            warehouse.site_id("shop", NOW),
            DayStats(items=ITEMS, listed_items=ITEMS, reached=ITEMS, confirmed=True),
        )
        for number, readings in days():
            if number in times:
                kept[number] = readings
                warehouse.close()
                shutil.copy(folder / "year.db", folder / f"before-{number}.db")
            load_day(warehouse, site_id, day(number), stats, readings, NOW, how=how)
    for _ in range(ROUNDS):
        for number, readings in kept.items():
            shutil.copy(folder / f"before-{number}.db", folder / "again.db")
            times[number].append(_load(folder, "again.db", number, readings))
    return median(times[2]), median(times[365])
