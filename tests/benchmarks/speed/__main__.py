"""teiten against Scrapy, and against itself at size. `make bench` runs it, as docs/reference/performance.md says."""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.speed.nginx import Nginx
from tests.benchmarks.speed.works import BY_NAME, USUAL, Bench

parser = argparse.ArgumentParser(prog="make bench ARGS=")
parser.add_argument("works", nargs="*", help=f"of {', '.join(BY_NAME)}; by default the first five")
parser.add_argument("--scrapy", required=True, help="a Python that has Scrapy and uvloop")
parser.add_argument("--real-pages", type=Path, required=True, help="a zip file of saved shop pages")
parser.add_argument("--rounds", type=int, default=3, help="turns that each contender takes")
given = parser.parse_args()
if unknown := set(given.works) - set(BY_NAME):
    parser.error(f"there is no work named {min(unknown)}")

with tempfile.TemporaryDirectory() as name, Nginx(Path(name) / "nginx") as nginx:
    bench = Bench(Path(name), nginx, given.scrapy, given.real_pages, given.rounds)
    print("| Work | Measured | Target |\n|---|---|---|", flush=True)
    for work in [BY_NAME[one] for one in given.works] or USUAL:
        for row in work(bench):
            verdict = {True: ": met", False: ": **missed**", None: ""}[row.met]
            print(f"| {row.work} | {row.measured} | {row.target}{verdict} |", flush=True)
