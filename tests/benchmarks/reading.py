"""What reading a page costs: `python -m tests.benchmarks.reading PAGES.zip [INCLUDE]`.

PAGES.zip holds real product pages as html/*.html. INCLUDE is the include/ folder of another version to compare with.
"""

import json
import os
import subprocess
import sys
import time
import zipfile
from datetime import date

from teiten.config.site import Site
from teiten.extract.reader import ItemReader
from teiten.page.document import Page

URL = "https://shop.example/p/1"
OPTIONAL = {"required": False}
BY_HAND = {
    "title": "//h1",
    "price": {"css": ".price", "type": "price"} | OPTIONAL,
    "in_stock": {"css": ".stock, .availability", "type": "stock"} | OPTIONAL,
    "image": {"xpath": "//meta[@property='og:image']/@content", "type": "url"} | OPTIONAL,
}


def seconds(pages, fields, rounds=1, **more):
    """The CPU time to parse the pages and read them, each at its quickest of so many rounds."""
    reader = ItemReader(Site.model_validate({"name": "shop", "pages": URL, "fields": fields, **more}))

    def once(content):
        began = time.process_time()
        reader.read(Page(URL, content, "text/html; charset=utf-8"), URL, date(2026, 1, 1))
        return time.process_time() - began

    return sum(map(min, zip(*(list(map(once, pages)) for _ in range(rounds)), strict=True)))


def labelled_rows(count):
    rows = "".join(f"<tr><th>Code<td>{n}" for n in range(count))
    return f"<table>{rows}</table>", {"sku": {"label": "Code"}}, {"rows": "//tr", "key": "sku"}


def variants(count):
    offers = [{"sku": str(n), "price": n + 1, "priceCurrency": "USD"} for n in range(count)]
    data = json.dumps({"@type": "Product", "name": "Mug", "offers": offers})
    options = "".join(f"<option>{n}</option>" for n in range(count))
    rule = {"rows": "//option", "key": "size", "fields": {"size": ".", "price": {"schema": "price", "type": "price"}}}
    return (
        f'<h1>Mug</h1><script type="application/ld+json">{data}</script>{options}',
        {"title": "//h1"},
        {"variants": rule},
    )


def repeated_label(count):
    return (
        "<div>" + "".join(f"<b class=c{n}>Brand</b><i>x</i>" for n in range(count)),
        {"brand": {"label": "Brand"}},
        {},
    )


def measure(archive):
    with zipfile.ZipFile(archive) as zipped:
        pages = [zipped.read(name) for name in zipped.namelist() if name.endswith(".html")]
    print(f"By hand: {1000 * seconds(pages, BY_HAND, 15) / len(pages):.1f} ms a page")
    print(f"auto: {1000 * seconds(pages, {'title': 'auto', 'price': 'auto'}, 2) / len(pages):.1f} ms a page")
    for make, count in ((labelled_rows, 2000), (variants, 500), (repeated_label, 300)):
        half, whole = (
            seconds([markup.encode()], fields, 2, **more) for markup, fields, more in map(make, (count // 2, count))
        )
        print(f"{make.__name__} x {count:,}: {whole:.2f} s, {whole / half:.1f} times that of half as many")


if __name__ == "__main__":
    measure(sys.argv[1])
    for other in sys.argv[2:]:
        print(f"With {other}:", flush=True)
        subprocess.run([sys.executable, __file__, sys.argv[1]], env=os.environ | {"PYTHONPATH": other}, check=True)
