"""One whole run of the DAG's steps or of Scrapy, measured from outside."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.home import Home

CONCURRENCY = 16
RULES = {
    "items": "//a[@class='product']/@href",
    "lists": "//a[@rel='next']/@href",
    "fields": {
        "title": "//h1[@class='offer-title']",
        "price": "//p[@class='offer-price']",
        "sku": "//p[@class='offer-sku']",
        "in_stock": "//p[@class='offer-stock']",
    },
}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak, of the process and its children together


def measured(command, **options):
    began, peak, ended = time.perf_counter(), [0], threading.Event()
    process = subprocess.Popen(command, stderr=subprocess.PIPE, **options)

    def watch():
        while not ended.wait(1):
            with suppress(psutil.Error, OSError, IndexError):  # it has just ended
                main = psutil.Process(process.pid)
                peak.append(sum(one.memory_full_info().pss for one in (main, *main.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    said = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    assert status == 0, said
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, max(*peak, usage.ru_maxrss << 10) / 1e6)


def site_file(shop, concurrency=CONCURRENCY, delay=0):
    types = {"price": "price", "in_stock": "stock"}
    return {
        "start": f"{shop}/list/0",
        "schedule": "0 0 * * *",
        "currency": "USD",
        "links": {name: RULES[name] for name in ("items", "lists")},
        "fields": {name: {"xpath": rule, "type": types.get(name, "text")} for name, rule in RULES["fields"].items()},
        "fetch": {"delay": delay, "concurrency": concurrency},
    }


def new_home(folder, shop, **fetch):
    shutil.rmtree(folder, ignore_errors=True)
    home = Home(folder)
    home.write(site_file(shop, **fetch))
    return home


def teiten(home, number=1):
    home.number = number
    return measured(
        [sys.executable, "-P", Path(__file__).with_name("dag_steps.py"), "shop"],
        cwd=home.folder,
        env=home.environment(),
    )


def scrapy(python, shop, output):
    spider = Path(__file__).with_name("spider.py")
    return measured([python, "-P", spider, f"{shop}/list/0", str(CONCURRENCY), output, json.dumps(RULES)])


def check_equal(home, output, items):
    theirs = {row.pop("url"): row for row in map(json.loads, output.read_text().splitlines())}
    ours = {row["url"]: row["fields"] | {"price": float(row["fields"]["price"]["amount"])} for row in home.items()}
    assert ours == theirs and len(ours) == items, f"{len(ours)} items against {len(theirs)}, or other values"
