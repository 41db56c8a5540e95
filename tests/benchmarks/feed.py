"""Peak memory and time of loading a large feed on two nights: python -m tests.benchmarks.feed [ROWS] [FORMAT...]"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Thread

from stdnum import ean

from tests.home import TEITEN, Home

NAMES = ("id", "title", "description", "link", "image_link", "price", "availability", "brand", "gtin")


def rows(number, night):
    """On the second night 2% of the prices have changed, and 1% of the rows have left."""
    chance = Random(1)
    words = ["".join(chance.choices("aeioubcdfghklmnprst", k=chance.randint(3, 9))) for _ in range(5000)]
    for n in range(number):
        title, text = (" ".join(chance.choices(words, k=k)) for k in (5, 25))
        price, code = chance.randint(100, 99999) + (night == 2 and n % 50 == 1), f"49{n * 7 + 1234567:010}"
        if night == 1 or n % 100:
            addresses = f"https://partner.example/p/{n}", f"https://partner.example/i/{n}.jpg"
            stock, gtin = "in stock" if n % 9 else "out of stock", code + ean.calc_check_digit(code)
            yield f"P{n}", title, text, *addresses, f"{price / 100:.2f} EUR", stock, words[n % 300], gtin


def write(file, number, night):
    if file.suffix == ".xlsx":
        import openpyxl

        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in (NAMES, *rows(number, night)):
            sheet.append(row)
        book.save(file)
        return
    with file.open("w") as out:
        if file.suffix == ".csv":
            out.write(",".join(NAMES) + "\n")
            out.writelines(",".join(row) + "\n" for row in rows(number, night))
            return
        out.write('<rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n')
        for row in rows(number, night):
            out.write(f"<item>{''.join(f'<g:{n}>{v}</g:{n}>' for n, v in zip(NAMES, row, strict=True))}</item>\n")
        out.write("</channel></rss>\n")


def measure(home, *words):
    began = time.monotonic()
    process = subprocess.Popen([TEITEN, *words], cwd=home.folder, env=home.environment(), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return f"{usage.ru_maxrss / 1024:,.0f} MB, {time.monotonic() - began:,.0f} s"


def main(number=500_000, *formats):
    for kind in formats or ("csv", "xml", "xlsx"):
        with tempfile.TemporaryDirectory() as folder:
            server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
            Thread(target=server.serve_forever, daemon=True).start()
            home, file = Home(Path(folder)), Path(folder) / f"feed.{kind}"
            home.write({"feed": f"http://127.0.0.1:{server.server_port}/{file.name}"})
            for home.number in (1, 2):
                # In a process of its own: a child's peak begins at its parent's size.
                code = f"from tests.benchmarks.feed import *; write(Path({str(file)!r}), {number}, {home.number})"
                subprocess.run([sys.executable, "-c", code], check=True)
                size = f"{file.stat().st_size >> 20} MB"
                print(f"{kind}, {size}, night {home.number}: run {measure(home, 'run', 'shop')}", flush=True)
            print(f"{kind}: updates {measure(home, 'updates', 'shop', '--format', 'jsonl')}", flush=True)
            server.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
