"""Steps whose warehouse is away, and tries that overlap."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from sqlalchemy import create_engine, make_url

from teiten.errors import SupersededError
from teiten.pipeline.fetch import fetch
from teiten.pipeline.load import load
from teiten.pipeline.parse import parse
from teiten.pipeline.run import read_day
from teiten.pipeline.store_raw import store_raw
from tests.home import Home, day
from tests.shop import product

PRICES = {n: 10 + n for n in range(60)}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def test_pages_are_archived_while_the_warehouse_is_away_and_the_steps_recorded_later(shop, home, tmp_path):
    home.run(1)
    shop.sell(today := {n: price + 1 for n, price in PRICES.items() if n})
    with Home(tmp_path, TEITEN_DATABASE=f"postgresql+psycopg://teiten@/away?host={tmp_path}") as away:
        away.number = 2
        fetch(away, away.site(), day(2))
        store_raw(away, away.site(), day(2))
    shop.sell({})
    home.number = 4
    parse(home, home.site(), day(2))
    load(home, home.site(), day(2))
    assert home.prices() == today
    assert [row.status for row in home.rows("steps", day=day(2))] == ["done"] * 4
    assert home.stored("fetch.json") == []


def test_two_tries_that_overlap_with_no_lock_in_the_warehouse_give_one_right_capture(
    shop, tmp_path, archive, monkeypatch
):
    halfway, page = threading.Event(), shop.routes["/p/30"]
    shop.routes["/p/30"] = lambda _: halfway.set() or time.sleep(0.5) or page
    with Home(tmp_path, TEITEN_ARCHIVE=archive) as home, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(type(home.warehouse), "lock", lambda *_: nullcontext())
        first = pool.submit(fetch, home, home.site(), day(1))
        assert halfway.wait(30)
        home.run(1)
        assert home.prices() == PRICES
        first.result()
        read_day(home, home.site(), day(1))
        assert home.prices() == PRICES


@pytest.mark.server
@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_lock_outlasts_the_servers_idle_timeouts(tmp_path, database):
    engine = create_engine(database, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection, Home(tmp_path, TEITEN_DATABASE=database) as home:
        warehouse = home.warehouse
        for setting in ("idle_session_timeout", "idle_in_transaction_session_timeout"):
            connection.exec_driver_sql(f"ALTER DATABASE {make_url(database).database} SET {setting} = 300")
        warehouse.close()
        held = (
            "SELECT count(*) FROM pg_locks JOIN pg_database ON pg_database.oid = database"
            " WHERE locktype = 'advisory' AND datname = current_database()"
        )
        with warehouse.lock("a crawl"):
            time.sleep(1)
            assert connection.exec_driver_sql(held).scalar() == 1
    engine.dispose()


def test_an_older_parse_that_finishes_last_leaves_the_newer_result(shop, tmp_path, database):
    shop.routes["/p/1"] = product("Item 1", "$11", "<i>$3</i>")
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        mended = home.site()
        home.run(1)
        home.write(shop.site(fields={"title": "//h1", "price": {"xpath": "(//b|//i)[last()]", "type": "price"}}))
        overtaken = []

        def overtake(*_):
            overtaken or overtaken.append(parse(home, mended, day(1)))

        with pytest.raises(SupersededError, match="began later"):
            parse(home, home.site(), day(1), progress=overtake)
        load(home, mended, day(1))
        assert home.prices() == PRICES
        assert [row.status for row in home.rows("steps", step="parse")] == ["done"]
