"""MySQL commits each change to its tables at once, so a migration that was killed there must be able to run again."""

from typing import Any

from alembic import op
from sqlalchemy import ClauseElement, Column, Integer, MetaData, Table, inspect

from teiten.warehouse.columns import TABLE_OPTIONS


def create_table(name: str, *parts: Any) -> None:
    connection, known = op.get_bind(), MetaData()
    table = Table(name, known, *parts, **TABLE_OPTIONS)
    for target in {key.target_fullname.partition(".")[0] for key in table.foreign_keys}:
        Table(target, known, Column("id", Integer))  # only so that the foreign key can be written out
    table.create(connection, checkfirst=True)
    for index in table.indexes:
        index.create(connection, checkfirst=True)


def add_column(table: str, column: Column[Any]) -> None:
    if column.name not in {one["name"] for one in inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


def create_view(name: str, query: ClauseElement) -> None:
    text = query.compile(dialect=op.get_bind().dialect, compile_kwargs={"literal_binds": True})
    op.execute(f"DROP VIEW IF EXISTS {name}")
    op.execute(f"CREATE VIEW {name} AS {text}")
