"""Brings a warehouse's tables up to date."""

import logging
from pathlib import Path

from sqlalchemy import Connection, column, inspect, select, table

from teiten.errors import UsageError
from teiten.warehouse.tables import metadata

HEAD = "0005"  # known here, so that an up-to-date warehouse does not pay for importing Alembic
VERSION_TABLE = "teiten_version"
SCRIPTS = Path(__file__).with_name("migrations")


def version(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    return found


def migrate(connection: Connection, name: str) -> None:
    if (found := version(connection)) == HEAD:  # another process was quicker
        return
    from alembic import command
    from alembic.config import Config

    logging.getLogger("alembic").setLevel(logging.WARNING)  # its chatter would open the first task's log
    present = set(inspect(connection).get_table_names())
    if found and found > HEAD:
        raise UsageError(f"The warehouse {name} is at version {found}, and this teiten knows {HEAD}. Upgrade teiten.")
    if {"dag_run", "task_instance"} <= present:
        raise UsageError(f"{name} is Airflow's own database. Give the warehouse a database of its own.")
    if VERSION_TABLE not in present and (taken := present & set(metadata.tables)):
        raise UsageError(f"{name} already has a table named {min(taken)}. Give the warehouse a database of its own.")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, HEAD)
