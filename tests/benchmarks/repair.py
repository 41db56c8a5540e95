"""How long a proposal takes for a site of 100,000 pages.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.repair
"""

import tempfile
import time
from contextlib import suppress
from pathlib import Path

from teiten.archive.manifest import Entry
from teiten.archive.plan import Plan
from teiten.archive.writer import CaptureWriter
from teiten.errors import ParseError
from teiten.model import Response, digest
from teiten.pipeline.run import read_day
from tests.home import Home, day
from tests.shop import product

PAGES = 100_000
MENU = "<nav>" + "".join(f'<a class="aisle" href="/aisle/{n}">Aisle {n}</a>' for n in range(20)) + "</nav>"


def capture(home, number, price_class):
    archived, home.number = home.archived(number), number
    with CaptureWriter(archived, archived.so_far(), home.now) as writer:
        writer.begin_pass("")
        for n in range(PAGES):
            url = f"http://shop.example/p/{n}"
            page = product(f"Item {n}", f"${10 + n % 977}", MENU).replace('"price"', f'"{price_class}"').encode()
            writer.add(Entry(url, "item", "ok", "", digest=digest(page)), Response(url, 200, "OK", {}, page, page))
        writer.end(Plan(), [])
    with suppress(ParseError):
        read_day(home, home.site(), day(number))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home:
        home.write(
            {
                "sitemaps": "http://shop.example/map",
                "fields": {"title": "//h1", "price": {"css": ".price", "type": "price"}},
            }
        )
        capture(home, 1, "price")
        capture(home, 2, "cost")
        began = time.perf_counter()
        done = home.command("repair", "shop")
        print(f"teiten repair, {PAGES:,} pages: {time.perf_counter() - began:.1f} s")
        assert ".cost" in done.stdout, done.stderr
