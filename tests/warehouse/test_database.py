import subprocess
import sys
import threading

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from teiten.errors import UsageError
from teiten.warehouse.database import Warehouse
from teiten.warehouse.migrate import HEAD, SCRIPTS, VERSION_TABLE
from teiten.warehouse.tables import metadata

HOLDER = """
import sys
from teiten.warehouse.database import Warehouse
with Warehouse(sys.argv[1]).lock("a day"):
    print("held", flush=True)
    input()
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
