"""How long the board and a site's page take to answer, with 300 sites and a year of history.

Run from the top of the checkout: .venv/bin/python -m tests.benchmarks.web
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from sqlalchemy import insert

from teiten.model import Incident, Verdict
from teiten.warehouse import tables
from teiten.warehouse.incidents import save_incident
from teiten.warehouse.verdicts import store_verdicts
from tests.benchmarks.health import DAYS, ITEMS, build_fleet
from tests.home import Home, day
from tests.web.hosting import hosted

PATHS = ["", f"?day={day(200)}", "sites/s10", "sites/s10?span=90"]
LIMIT, TIMES = 0.3, 15


def build(home):
    """Each site has had an incident a month, and one in ten is broken, with every page in its log."""
    names = build_fleet(home)
    last, now, ids = day(DAYS - 1), home.now(), [home.warehouse.find_site(name) for name in names]
    with home.warehouse.writing() as connection:
        for site_id in ids:
            for then in map(day, range(1, DAYS - 30, 30)):
                save_incident(connection, site_id, Incident(None, "fixed", "aki", then, then, ("parse",), "-"), now)
        for site_id in ids[9::10]:
            store_verdicts(connection, site_id, last, [Verdict("parse", "alert", "price is missing.")], now)
            save_incident(connection, site_id, Incident(None, "open", "aki", last, last, ("parse",), "-"), now)
            line = {"site_id": site_id, "day": last, "kind": "parse", "field": "price", "message": "nothing matched"}
            connection.execute(insert(tables.page_log), [line | {"url": f"/p/{n}"} for n in range(ITEMS)])


def measure(home):
    medians = []
    with hosted(home) as web:
        for path in PATHS:
            times = []
            for _ in range(TIMES):
                began = time.perf_counter()
                web.get(path).raise_for_status()
                times.append(time.perf_counter() - began)
            medians.append(median(times))
            print(f"/{path}: median {medians[-1] * 1000:.0f} ms, slowest {max(times) * 1000:.0f} ms")
    assert max(medians) < LIMIT


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Home(Path(folder)) as deployment:
        build(deployment)
        measure(deployment)
