"""Adds a sample of what this version stores: .venv/bin/python -m tests.formats.make NAME.

Run it when a release changes a format. A sample that is committed is never changed, nor made again.
"""

import gzip
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from teiten.admin.packing import pack_month
from teiten.admin.retire import retire_deleted
from teiten.monitoring import incidents
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.fetch import fetch
from teiten.publishing.comparisons import compare_and_tell
from teiten.publishing.publish import publish
from tests.home import Home, day
from tests.shop import Answer, Shop, links, product

HOST = "http://shop.example"
ASKED_ON = 40  # whether an item is stale depends on it
ASKED = [
    *(["export", "shop", "--day", str(day(number))] for number in (30, 31, 32, 34)),
    ["export", "former"],
    ["changes", "shop", "--day", "2025-05-30..2025-06-03"],
    ["history", "shop", "S-1"],
    ["log", "shop", "--day", "2025-05-30..2025-06-03"],
    ["incidents", "--all"],
    ["export", "ours"],
    ["updates", "shop", "--after", "12"],
    ["match", "ours", "--decided"],
    ["compare", "ours", "--day", str(day(34))],
]
SITE = {
    "start": f"{HOST}/list",
    "schedule": "0 0 * * *",
    "links": {"items": {"css": "a.product"}},
    "key": "sku",
    "fields": {"title": "//h1", "price": {"css": ".price", "type": "price"}, "sku": "//i", "brand": {"value": "Kiln"}},
}
OURS = {"feed": "ours.csv", "schedule": "0 0 * * *", "currency": "USD", "rivals": ["shop"]}


def sell(shop, prices, **odd):
    def page(number, price):
        body, tag = gzip.compress(product(f"靴 {number} 👟", f"${price}", f"<i>S-{number}</i>").encode()), f'"{price}"'
        whole = Answer(body, headers={"Content-Encoding": "gzip", "ETag": tag})
        return lambda visit: Answer(status=304) if visit.headers["If-None-Match"] == tag else whole

    shop.routes = {f"{HOST}/p/{number}": page(number, price) for number, price in prices.items()}
    shop.routes |= {f"{HOST}/p/{name}": answer for name, answer in odd.items()}
    shop.routes[f"{HOST}/list"] = links(list(shop.routes))


def ask(home, *words):
    done = home.command(*words, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def live(home, shop, hook):
    """A month's end, a second pass, pages that fail, an accepted incident, a watch, a retired site, a killed crawl,
    a feed with a rival, a reader's cursor and a packed month."""
    fetching = {"fetch": {"delay": 0, "proxy": shop.url, "retry": {"attempts": 1}}}
    home.write(SITE | fetching | {"watches": {"when": "changed", "channels": hook.url.replace("http", "json")}})
    home.write(SITE | fetching, "former")
    prices = {number: f"{10 + number}.50" for number in range(12)}
    sell(shop, prices)
    home.run(30, name="former")
    home.write(OURS, "ours")
    (home.folder / "ours.csv").write_text("id,title,price\n" + "".join(f"A-{n},靴 {n} 👟,15.00\n" for n in range(8)))
    nights = {30: prices, 31: prices | {1: "9.99"}, 32: prices | {1: "9.99", 12: 5}, 33: dict(list(prices.items())[:3])}
    for number, stock in nights.items():
        odd = {"down": Answer(status=503), "gone": Answer(status=404), "blank": "<p>"} if number == 31 else {}
        sell(shop, stock, **odd)
        home.run(number)
        if number == 32:
            sell(shop, stock | {2: 1})
            home.run(new_pass="again")
        publish(home, home.site(), day(number), quiet=False)
        list(CheckRunner(home).run(["shop"]))
        home.run(name="ours")
        ask(home, "updates", "shop")
    incidents.accept(home, "shop", "aki")
    sell(shop, prices)
    home.run(34)
    home.run(name="ours")
    for number, decision in enumerate(["--accept", "--accept", "--reject"]):
        ask(home, "match", "ours", "shop", decision, f"A-{number}", f"S-{number}")
    compare_and_tell(home, "ours")
    home.number = 35
    fetch(home, home.site(), day(35))
    home.sites.file("former").unlink()
    retire_deleted(home)
    pack_month(home, "shop", day(1))
    home.write(SITE)


def main(name):
    (sample := Path(__file__).with_name(name)).mkdir()
    with tempfile.TemporaryDirectory() as folder, closing(Shop()) as shop, closing(Shop()) as hook:
        hook.fallback = Answer("{}")
        # Steps record where the archive is, and that is not to be a folder of this machine.
        with Home(Path(folder), TEITEN_ARCHIVE="memory://archive", LOGNAME="aki") as home:
            live(home, shop, hook)
            for path in (*home.stored(), *home.stored(below="parsed")):
                (sample / "archive" / path).parent.mkdir(parents=True, exist_ok=True)
                (sample / "archive" / path).write_bytes(home.archive.read(path))
            home.number = ASKED_ON
            answers = [{"ask": words, "rows": ask(home, *words)} for words in ASKED]
        shutil.copytree(home.settings.sites, sample / "include" / "sites")
        with closing(sqlite3.connect(home.settings.home / "warehouse.db")) as database:
            database.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024")
            database.execute("VACUUM INTO ?", [str(sample / "warehouse.db")])
    (sample / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
