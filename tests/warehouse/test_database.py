import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Engine, create_engine, event, update

from teiten.errors import UsageError
from teiten.warehouse.database import Warehouse, through_deadlocks
from teiten.warehouse.migrate import HEAD, SCRIPTS, VERSION_TABLE
from teiten.warehouse.tables import metadata, sites
from tests.home import Home
from tests.shop import Answer

HOLDER = """
import sys
from teiten.warehouse.database import Warehouse
with Warehouse(sys.argv[1]).lock("a day"):
    print("held", flush=True)
    input()
"""
WORKER = """
import logging, sys
from teiten.warehouse.database import Warehouse
logging.basicConfig(stream=sys.stdout)
logging.getLogger("alembic.runtime.migration").setLevel(logging.INFO)
print("ready", flush=True)
sys.stdin.read()
Warehouse(sys.argv[1])
"""


def execute(database, *statements):
    engine = create_engine(database)
    with engine.begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    engine.dispose()


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    assert ScriptDirectory(str(SCRIPTS)).get_heads() == [HEAD]
    warehouse = Warehouse(database)
    with warehouse.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE, "compare_type": False})
        assert compare_metadata(context, metadata) == []
    warehouse.close()


def test_a_newer_warehouse_is_refused(database):
    Warehouse(database).close()
    execute(database, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(UsageError, match="Upgrade teiten"):
        Warehouse(database)


@pytest.mark.parametrize(("names", "message"), [(["dag_run", "task_instance"], "Airflow's own"), (["items"], "items")])
def test_a_database_that_belongs_to_something_else_is_refused(tmp_path, names, message):
    database = f"sqlite:///{tmp_path}/other.db"
    execute(database, *(f"CREATE TABLE {name} (id INTEGER)" for name in names))
    with pytest.raises(UsageError, match=message):
        Warehouse(database)


def test_a_lock_is_waited_for_and_dies_with_its_process(database, caplog, monkeypatch):
    warehouse, taken, waiting = Warehouse(database), threading.Event(), threading.Event()
    caplog.set_level("INFO", "teiten")
    monkeypatch.setattr(caplog.handler, "emit", lambda record: "Waiting for" in record.msg and waiting.set())

    def take():
        with warehouse.lock("a day"):
            taken.set()

    with subprocess.Popen([sys.executable, "-c", HOLDER, database], stdin=-1, stdout=-1) as holder:
        assert holder.stdout.readline() == b"held\n"
        threading.Thread(target=take, daemon=True).start()
        assert waiting.wait(20) and not taken.is_set()
        holder.kill()
    assert taken.wait(20)
    warehouse.close()


def test_workers_that_start_together_upgrade_once(database, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("teiten.warehouse.migrate.HEAD", "0001")
        Warehouse(database).close()
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, database], stdin=-1, stdout=-1) for _ in range(3)]
    assert [worker.stdout.readline() for worker in workers] == [b"ready\n"] * 3
    for worker in workers:
        worker.stdin.close()
    said = [worker.stdout.read() for worker in workers]
    assert [worker.wait() for worker in workers] == [0] * 3
    assert b"".join(said).count(b"Running upgrade 0001 -> 0002") == 1


@pytest.mark.parametrize("statement", ["CREATE INDEX spans_by_", "CREATE TABLE missed", "CREATE VIEW daily_prices"])
def test_a_migration_that_was_cut_off_runs_again(database, statement):
    def cut(connection, cursor, text, *_):
        if text.strip().startswith(statement):
            raise KeyboardInterrupt

    event.listen(Engine, "before_cursor_execute", cut)
    try:
        with pytest.raises(KeyboardInterrupt):
            Warehouse(database)
    finally:
        event.remove(Engine, "before_cursor_execute", cut)
    test_the_migrations_make_the_tables_that_the_code_expects(database)


@pytest.mark.server
@pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
def test_the_loser_of_a_deadlock_runs_again(database):
    warehouse, both_hold_one, tries = Warehouse(database), threading.Barrier(2), []
    ids = [warehouse.site_id(name, datetime.now(UTC)) for name in "ab"]

    @through_deadlocks
    def pause(order):
        tries.append(order)
        with warehouse.writing() as connection:
            connection.execute(update(sites).filter_by(id=order[0]).values(paused=True))
            if tries.count(order) == 1:
                both_hold_one.wait(20)
            connection.execute(update(sites).filter_by(id=order[1]).values(paused=True))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(pause, [ids, ids[::-1]]))
    assert len(tries) == 3
    warehouse.close()


def test_whatever_a_page_holds_goes_into_every_database(database, shop, tmp_path):
    titles = ["Case", "case", "靴👟🇯🇵", "nul\0byte", "x" * 1990 + "a", "x" * 1990 + "b"]
    rows = [{"sku": title, "title": title} for title in titles] + [{"sku": "\0bad", "n": "\0"}]
    shop.routes["/list"] = Answer(json.dumps({"rows": rows}), headers={"Content-Type": "application/json"})
    fields = {name: {"json": name} for name in ("sku", "title")}
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        home.write(shop.site(links={}, rows={"json": "rows"}, key="sku", fields=fields | {"brand": {"json": "title"}}))
        home.run(1)
        home.run(2)
        keys = {row["key"] for row in home.items()}
        assert {"Case", "case", "靴👟🇯🇵", titles[-1], titles[-2]} <= keys and len(keys) == len(titles)
        assert [key for key in keys if key.startswith("nul") and key.endswith("byte") and "\0" not in key]
        assert home.changes(2) == [] and home.rows("page_log")
