"""What the second witness adds to a large day's parse: python -m tests.benchmarks.witness PAGES.zip [NUMBER]

PAGES.zip holds real product pages as html/*.html, which are repeated.
"""

import os
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

from teiten.authoring.preview.sample_pages import archived_pages
from teiten.extract.hints import Hints
from teiten.extract.witness import second_reading
from teiten.pipeline.fetch import fetch
from teiten.pipeline.parse import parse
from teiten.pipeline.store_raw import store_raw
from teiten.pipeline.witnessing import pages_to_witness
from tests.benchmarks.reading import BY_HAND
from tests.home import Home, day
from tests.shop import Shop, links


def main(file, number=5000):
    with zipfile.ZipFile(file) as packed:
        real = [packed.read(name) for name in packed.namelist() if name.endswith(".html")]
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home, closing(Shop()) as shop:
        shop.fallback = lambda visit: real[hash(visit.path) % len(real)] + f"<h1>{visit.path}</h1>".encode()
        shop.routes = {"/robots.txt": "", "/list": links(f"/p/{n}" for n in range(int(number)))}
        home.write(shop.site(fields=BY_HAND))
        site = home.site()
        fetch(home, site, day(1)), store_raw(home, site, day(1))
        began = sum(os.times()[:4])
        parse(home, site, day(1))
        whole, own = sum(os.times()[:4]) - began, 0
        with archived_pages(home, site, day(1)) as archived:
            for url in (sample := pages_to_witness(archived._pages)):
                page = archived.at(url).page
                page.tree  # noqa: B018 - the rules have parsed it
                began = time.process_time()
                second_reading(page, Hints.of(site), day(1))
                own += time.process_time() - began
    print(f"{len(sample)} of {int(number):,} pages: {own:.1f} s of parse's {whole:.0f} s of CPU, or {own / whole:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
