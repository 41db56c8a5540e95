"""Time and peak memory of `teiten match` on two nights: python -m tests.benchmarks.matching [OURS THEIRS]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from random import Random

from tests.home import TEITEN, Home
from tests.market.shops import sell

COLOURS = ("black", "white", "red", "blue", "silver", "green")


def products(number):
    """Words are as unevenly common as in real titles. Half have a model number, and none a barcode."""
    rng = Random(1)
    words = ["".join(rng.choices("aeioubcdfghklmnprst", k=rng.randint(3, 9))) for _ in range(30_000)]
    weights = list(accumulate(1 / (rank + 5) for rank in range(len(words))))
    for _ in range(number):
        code = f"{rng.choice(words)[:2]}-{rng.randint(1000, 99999)}" * rng.randrange(2)
        more = [code, f"{rng.choice([100, 250, 500, 750])}ml", rng.choice(COLOURS)]
        yield [rng.choice(words[:2000]), *rng.choices(words, cum_weights=weights, k=7), *more]


def timed(home):
    began = time.perf_counter()
    with (home.folder / "matches").open("wb") as out:
        words = [TEITEN, "match", "ours", "theirs", "--format", "jsonl"]
        _, status, usage = os.wait4(subprocess.Popen(words, cwd=home.folder, env=home.environment(), stdout=out).pid, 0)
    assert status == 0
    seconds, rows = time.perf_counter() - began, map(json.loads, (home.folder / "matches").read_text().splitlines())
    right = [row["key"] == row["other_key"] for row in rows if row["status"] == "matched"]
    return f"{seconds:.0f} s, {usage.ru_maxrss / 1024:.0f} MB; {len(right):,} matched, {right.count(False):,} wrongly"


def load(folder, ours, theirs, night):
    """In a process of its own, since a child's peak memory begins at its parent's."""
    rng, all_of = Random(2), list(products(theirs + ours))
    with Home(Path(folder)) as home:
        shortened = ([word for word in one if rng.random() < 0.85] for one in all_of[theirs - ours * 3 // 4 :][:ours])
        own = [{"id": str(n), "title": " ".join(one)} for n, one in enumerate(shortened, theirs - ours * 3 // 4)]
        edited = ([*one, *["improved"] * (night == 2 and n % 200 == 0)] for n, one in enumerate(all_of[:theirs]))
        sell(home, "ours", own, on=night)
        sell(home, "theirs", [{"id": str(n), "title": " ".join(one)} for n, one in enumerate(edited)], on=night)


def main(ours=10_000, theirs=200_000):
    with tempfile.TemporaryDirectory() as folder:
        for night in (1, 2):
            code = f"from tests.benchmarks.matching import load; load({folder!r}, {ours}, {theirs}, {night})"
            subprocess.run([sys.executable, "-c", code], check=True)
            with Home(Path(folder)) as home:
                home.number = night
                print(f"Night {night}, {ours:,} against {theirs:,}: {timed(home)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
