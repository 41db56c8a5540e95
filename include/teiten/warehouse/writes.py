"""Upsert and insert-if-absent, each in the dialect's own way."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, bindparam, update

BATCH = 1000
Values = dict[str, Any]
T = TypeVar("T")


def batches(things: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def upsert(connection: Connection, table: Table, rows: Sequence[Values], key: Collection[str] = ()) -> None:
    """A row whose key, by default the primary one, is there already keeps its `created_at`."""
    if not rows:
        return
    key = key or table.primary_key.columns.keys()
    changing = [name for name in rows[0] if name not in key and name != "created_at"]
    insert = _insert(connection, table)
    if _on_mysql(connection):
        statement = insert.on_duplicate_key_update({name: insert.inserted[name] for name in changing})
    else:
        statement = insert.on_conflict_do_update(index_elements=key, set_={n: insert.excluded[n] for n in changing})
    connection.execute(statement, rows)


def insert_if_absent(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    if not rows:
        return
    insert = _insert(connection, table)
    if _on_mysql(connection):
        # INSERT IGNORE would swallow every other error too.
        unchanged = table.primary_key.columns[0]
        connection.execute(insert.on_duplicate_key_update({unchanged.name: unchanged}), rows)
    else:
        connection.execute(insert.on_conflict_do_nothing(), rows)


def update_by_id(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Each row holds `row_id` and the same columns to set."""
    if rows:
        connection.execute(update(table).where(table.c.id == bindparam("row_id")), rows)


def _on_mysql(connection: Connection) -> bool:
    return connection.dialect.name in ("mysql", "mariadb")


def _insert(connection: Connection, table: Table) -> Any:
    dialect = "mysql" if _on_mysql(connection) else connection.dialect.name
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
