"""The peak memory of exporting a million items.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.export
"""

import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from teiten.model import DayStats, FieldStats, Item, Reading
from teiten.warehouse.loading import load_day
from tests.home import TEITEN, Home, day

ITEMS = 1_000_000
# Measured from a small parent, since a child starts out with the peak of the process that forked it.
MEASURE = (
    "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]); print(resource.getrusage(-1).ru_maxrss)"
)


def readings():
    for n in range(ITEMS):
        fields = {"title": f"藍染めのシャツ No.{n}", "price": {"amount": Decimal(n % 9000), "currency": "JPY"}}
        yield Reading(f"https://shop.example/p/{n}", [Item(f"SKU-{n}", fields)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home:
        home.write({"pages": "https://shop.example/", "fields": {"title": "//h1"}})
        stats = DayStats(items=ITEMS, fields={"title": FieldStats("text"), "price": FieldStats("price")})
        load_day(home.warehouse, home.warehouse.site_id("shop", home.now()), day(1), stats, readings(), home.now())
        for name in ("items.jsonl", "items.csv", "items.parquet"):
            began, command = (
                time.perf_counter(),
                [sys.executable, "-c", MEASURE, TEITEN, "export", "shop", "--output", name],
            )
            peak = int(subprocess.check_output(command, cwd=folder)) / 1024
            print(f"{name}: {peak:.0f} MB at the peak, {time.perf_counter() - began:.0f} s")
