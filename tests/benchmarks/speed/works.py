"""Each row of the table: what is done, what was measured, the target, and whether it is met."""

import gzip
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

from s3fs import S3FileSystem

from teiten.admin.doctor.stored import check_stored
from teiten.admin.packing import pack_month
from teiten.cli.local.layout import lay_out
from tests.benchmarks.speed import catalogue, crowd, history
from tests.benchmarks.speed.catalogue import PER_LIST, item_page, list_page, put, stock
from tests.benchmarks.speed.contenders import check_equal, new_home, scrapy, site_file, teiten
from tests.home import Home, day
from tests.servers import S3Server
from tests.shop import Answer, Shop


class Row(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None


class Bench(NamedTuple):
    folder: object
    nginx: object
    scrapy: str  # the Python that has it
    real_pages: object
    rounds: int

    def shop(self, name, items, page=None):
        shutil.rmtree(self.nginx.root / name, ignore_errors=True)
        stock(self.nginx.root / name, items, page)
        os.sync()
        return f"{self.nginx.url}/{name}"

    def home(self, shop, **fetch):
        return new_home(self.folder / "home", shop, **fetch)


def _against(ours, theirs, items, target, most_cpu=None):
    seconds = [median(cost.seconds for cost in costs) for costs in (ours, theirs)]
    cpu = [median(cost.cpu for cost in costs) * 1000 / items for costs in (ours, theirs)]
    ratios = sorted(other.seconds / one.seconds for one, other in zip(ours, theirs, strict=True))
    said = (
        f"{seconds[1] / seconds[0]:.2f} times ({ratios[0]:.2f} to {ratios[-1]:.2f}): {items / seconds[0]:,.0f} pages a"
        f" second against {items / seconds[1]:,.0f}; {cpu[0]:.1f} ms of CPU a page against {cpu[1]:.1f}"
    )
    met = seconds[1] / seconds[0] >= target
    if not most_cpu:
        return said, f"{target} times", met
    said += f", or {cpu[0] / cpu[1]:.0%}"
    return said, f"{target} times, with {most_cpu:.0%} of the CPU", met and cpu[0] <= most_cpu * cpu[1]


def small_pages(bench, items=10_000):
    shop, output, ours, theirs = bench.shop("plain", items, item_page), bench.folder / "scrapy.jsonl", [], []
    for _ in range(bench.rounds):
        with bench.home(shop) as home:
            ours.append(teiten(home))
            theirs.append(scrapy(bench.scrapy, shop, output))
            check_equal(home, output, items)
    yield Row(f"{items:,} item pages of {len(item_page(1)) / 1000:.0f} KB", *_against(ours, theirs, items, 3))


def real_pages(bench, items=3000):
    if not bench.real_pages.is_file():
        yield Row("Real shop pages", f"not measured: REAL_PAGES names no zip file of pages ({bench.real_pages})")
        return
    page, output = catalogue.real_pages(bench.real_pages), bench.folder / "scrapy.jsonl"
    shop, first, second, theirs = bench.shop("real", items, page), [], [], []
    for turn in range(1, bench.rounds + 1):
        with bench.home(shop) as home:
            first.append(teiten(home))
            for number in random.Random(turn).sample(range(items), items // 20):
                put(bench.nginx.root / "real", f"p/{number}", page(number, turn))
            second.append(teiten(home, 2))
            theirs.append(scrapy(bench.scrapy, shop, output))
            check_equal(home, output, items)
    size = sum(len(page(number)) for number in range(items)) / items / 1000
    yield Row(f"{items:,} real shop pages of {size:.0f} KB", *_against(first, theirs, items, 2, 0.75))
    yield Row("The next night, with 95% answering 304", *_against(second, theirs, items, 15))


def slow_shop(bench, items=10_000, wait=0.2, concurrency=32):
    """nginx cannot be told to wait, so this is a server in Python."""

    def answer(visit):
        until, (_, kind, number) = time.monotonic() + wait, [*visit.path.split("/"), ""][:3]
        body = packed.get(f"{kind}/{number}")
        time.sleep(max(0, until - time.monotonic()))
        return Answer(body, headers={"Content-Encoding": "gzip"}) if body else Answer(status=404)

    bench.shop("plain", items, item_page)
    root = bench.nginx.root / "plain"
    packed = {str(file.relative_to(root).with_suffix("")): file.read_bytes() for file in root.rglob("*.gz")}
    with closing(Shop()) as shop, bench.home(shop.url, concurrency=concurrency) as home:
        shop.fallback = answer
        seconds = teiten(home).seconds
        assert len(home.items()) == items
        limit, crawl = len(shop.visits) * wait / concurrency, shop.visits[-1].time - shop.visits[0].time + wait
    said = f"{limit / seconds:.0%} for the whole run of {items:,} pages, and {limit / crawl:.0%} for the crawl alone"
    yield Row(
        f"A shop that answers in {wait * 1000:.0f} ms, at concurrency {concurrency}",
        said,
        "90%",
        limit / seconds >= 0.9,
    )


def polite_crawl(bench, items=45):
    with bench.home(bench.shop("plain", items, item_page), delay=1, concurrency=4) as home:
        lay_out(home.folder)
        options = {"env": home.environment() | {"AIRFLOW_HOME": str(bench.folder / "airflow")}, "text": True}
        command = [sys.executable, "-m", "tests.benchmarks.speed.polite"]
        (empty, _), (peak, share) = (
            map(float, subprocess.check_output([*command, *more], **options).splitlines()[-1].split())
            for more in ([], [home.folder])
        )
    said = f"{share:.2%} of a core, and {peak - empty:.0f} MB more than an empty task's {empty:.0f}"
    yield Row("A polite crawl, at one request a second", said, "1% and 60 MB", share < 0.01 and peak - empty < 60)


def hundred_crawls(bench, items=3000):
    page = catalogue.real_pages(bench.real_pages) if bench.real_pages.is_file() else item_page
    bench.shop("real", items, page)
    with crowd.crawling(bench.folder / "cluster", [f"{url}/real" for url in bench.nginx.urls]) as cluster:
        peaks = crowd.peaks(cluster)
    worker, others = peaks.pop("worker") / 1000, sum(peaks.values()) / 1000
    said = f"{worker:.1f} GB for the worker with its tasks; {others:.1f} GB for the other services"
    yield Row(f"{len(bench.nginx.urls)} polite crawls at once under Airflow", said, "under 4 GB", worker < 4)


def ten_times(bench):
    costs = []
    for items in (10_000, 100_000):
        with bench.home(bench.shop("plain", items, item_page)) as home:
            costs.append(teiten(home))
            assert home.rows("days")[0].seen == items
    ratio, peak = costs[1].seconds / costs[0].seconds, costs[1].megabytes
    said = f"{ratio:.1f} times the time ({costs[1].seconds:.0f} s), and {peak:.0f} MB"
    yield Row("100,000 pages against 10,000", said, "11 times and 300 MB", ratio <= 11 and peak < 300)


def thirty_nights(bench, items=1000):
    """From the middle of a month, so that every page is stored twice."""
    rng = random.Random(1)
    with bench.home(bench.shop("plain", items, item_page)) as home:
        for night in range(15, 45):
            home.run(night)
            for number in rng.sample(range(items), items * 3 // 100):
                put(bench.nginx.root / "plain", f"p/{number}", item_page(number, night))
    stored = sum(file.stat().st_size for file in home.settings.home.rglob("*") if file.is_file())
    pages = [*map(item_page, range(items)), *(list_page(number, items) for number in range(items // PER_LIST))]
    share = stored / (30 * sum(len(gzip.compress(page, 6)) for page in pages))
    said = f"{share:.1%} of 30 gzipped copies: {stored / 1e6:.1f} MB for {items:,} items"
    yield Row("30 nights with 3% of pages changing", said, "20%", share < 0.2)


def packed_month(bench, items=70):
    if not bench.real_pages.is_file():
        yield Row("A packed month", f"not measured: REAL_PAGES names no zip file of pages ({bench.real_pages})")
        return
    rng, page, changes = random.Random(1), catalogue.real_pages(bench.real_pages), Counter()
    with bench.home(bench.shop("real", items)) as home:
        for night in range(32, 62):  # June
            changes.update(rng.sample(range(items), round(items * 0.03)))
            for number in range(items):
                token = f'<meta name="csrf-token" content="{rng.randbytes(32).hex()}"></head>'.encode()
                content = page(number, changes[number])
                put(bench.nginx.root / "real", f"p/{number}", re.sub(rb"(?i)</head>|\Z", token, content, count=1))
            home.run(night)
        copy = sum(len(gzip.compress(page(number), 6)) for number in range(items))
        before, began = sum(home.archive.files("sites").values()), time.process_time()
        after = before - pack_month(home, "shop", day(32))
        cpu = (time.process_time() - began) * 1000 / (30 * items)
        assert [finding.status for finding in check_stored(home, "shop", None)] == ["ok"]
    said = f"{after / copy:.2f} gzipped copies, from {before / copy:.1f}; {cpu:.1f} ms of CPU a page to pack and check"
    yield Row("A packed month of real pages that differ in a token and 3% of prices", said, "under 2", after < 2 * copy)


def a_year(bench):
    second, last = history.second_and_last(bench.folder)
    said = f"{last / second:.2f} times the 2nd: {last:.2f} s against {second:.2f}, for {history.ITEMS:,} items"
    yield Row("Loading the 365th day", said, "1.2 times", last / second <= 1.2)


def a_million(bench, items=1_000_000):
    with bench.home(bench.shop("small", items)) as home:
        for night, work in enumerate((f"{items:,} pages of 0.3 KB in one site", "Its next night"), 1):
            cost = teiten(home, night)
            assert [one.seen for one in home.rows("days")] == [items] * night
            said = f"{cost.megabytes:,.0f} MB, and {cost.seconds / 60:.1f} minutes"
            yield Row(work, said, "under 400 MB", cost.megabytes < 400)


def on_s3(bench, items=10_000):
    """Two nights, the second with 3% of the pages changed."""
    calls, call = Counter(), S3FileSystem._call_s3

    def counted(store, method, *arguments, **options):
        calls[method.partition("_")[0].upper()] += 1
        return call(store, method, *arguments, **options)

    with (
        S3Server(bench.folder / "s3") as s3,
        patch.dict(os.environ, s3.variables),
        patch.object(S3FileSystem, "_call_s3", counted),
        Home(bench.folder / "remote", TEITEN_ARCHIVE=s3.new_bucket()) as home,
    ):
        home.write(site_file(bench.shop("plain", items, item_page)))
        for night in (1, 2):
            calls.clear()
            home.run(night)
            said = ", ".join(f"{number} {kind}" for kind, number in sorted(calls.items()))
            stored = sum(size for name, size in home.archive.files("sites").items() if f"/0{night}/" in name)
            database = sum(file.stat().st_size for file in home.settings.home.glob("warehouse.db"))
            yield Row(
                f"Night {night} of {items:,} pages on S3",
                f"{said}; {stored / 1e6:.1f} MB; SQLite {database / 1e6:.1f} MB",
            )
            for number in random.Random(1).sample(range(items), items * 3 // 100):
                put(bench.nginx.root / "plain", f"p/{number}", item_page(number, night))


USUAL = (real_pages, small_pages, hundred_crawls, a_million, packed_month)
BY_NAME = {work.__name__: work for work in (*USUAL, slow_shop, polite_crawl, ten_times, thirty_nights, a_year, on_s3)}
