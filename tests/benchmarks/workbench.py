"""How long the workbench takes to answer, for a site of many large pages among 300 sites.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.workbench [ITEMS]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.home import Home
from tests.shop import Shop, links, product
from tests.web.hosting import hosted
from tests.web.test_workbench import form_of

SITES, ROUNDS = 300, 20
MENU = "".join(
    f'<li class="entry"><a href="/c/{n}"><span>Category {n}</span></a> of fine things</li>' for n in range(1000)
)


def timed(label, ask, rounds=ROUNDS):
    times = []
    for number in range(rounds):
        start = time.perf_counter()
        ask(number).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def main(items):
    shop = Shop()
    shop.routes["/list"] = links(f"/p/{n}" for n in range(items))
    shop.fallback = lambda visit: product(f"Item {visit.path}", "$10", f"<ul>{MENU}</ul>")
    shop.routes["/robots.txt"] = ""
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as home, hosted(home) as web:
        for name in ("shop", *(f"s{n}" for n in range(1, SITES))):
            home.write(shop.site(), name)
        home.run(1)
        print(f"{items:,} pages of {len(MENU) // 1000} kB")
        timed("Opening, with nothing cached", lambda _: web.get("sites/shop/rules"), 1)
        form = form_of(web.get("sites/shop/rules"))

        def post(path, rule, **more):
            return web.post(f"sites/shop/rules{path}", **form | {"text": form["text"].replace("//h1", rule)}, **more)

        timed("Preview", lambda n: post("/preview", f"//h1[not(@data-n{n})]"))
        timed("Preview of a brittle rule", lambda _: post("/preview", "/html/body/main/h1[1]"))
        timed("Rules for a click", lambda _: post("/offers", "//h1", field="price", element=6), 5)
        timed("Save", lambda _: post("", "//main/h1"), 1)
    shop.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3000)
