"""A site's row: paused, retired, renamed or erased."""

from collections.abc import Collection
from datetime import date

from sqlalchemy import ColumnElement, Connection, delete, func, select, update

from teiten.warehouse.database import Warehouse
from teiten.warehouse.loading import history_lock
from teiten.warehouse.tables import metadata, page_log, sites
from teiten.warehouse.updates import rename_stream, withdraw


def paused_sites(connection: Connection) -> set[str]:
    return set(connection.scalars(select(sites.c.name).where(sites.c.paused)))


def record_paused(connection: Connection, names: Collection[str]) -> None:
    _flag(connection, "paused", sites.c.name.in_(list(names)))


def retire_all_but(connection: Connection, names: Collection[str]) -> list[str]:
    """Returns the sites that were not retired before."""
    others = sites.c.name.not_in(list(names))
    newly = list(connection.scalars(select(sites.c.name).where(others, ~sites.c.retired).order_by(sites.c.name)))
    _flag(connection, "retired", others)
    return newly


def site_names(warehouse: Warehouse) -> list[str]:
    with warehouse.reading() as connection:
        return list(connection.scalars(select(sites.c.name).order_by(sites.c.name)))


def names_by_id(connection: Connection) -> dict[int, str]:
    return dict(connection.execute(select(sites.c.id, sites.c.name)).all())


def rename_site(warehouse: Warehouse, old: str, new: str) -> None:
    """Whatever is stored under the new name gives way."""
    if (site_id := warehouse.find_site(old)) is not None:
        erase_site(warehouse, new)
        with warehouse.writing() as connection:
            connection.execute(update(sites).where(sites.c.id == site_id).values(name=new, retired=False))
    rename_stream(warehouse, old, new)


def erase_site(warehouse: Warehouse, name: str) -> None:
    if (site_id := warehouse.find_site(name)) is None:
        return
    with history_lock(warehouse, site_id), warehouse.writing() as connection:
        for table in (one for one in reversed(metadata.sorted_tables) if one is sites or "site_id" in one.c):
            connection.execute(delete(table).where(table.c["id" if table is sites else "site_id"] == site_id))
            if "other_site_id" in table.c:
                connection.execute(delete(table).filter_by(other_site_id=site_id))
    withdraw(warehouse, name)


def trim_page_log(warehouse: Warehouse, name: str, before: date, *, dry_run: bool) -> int:
    """Returns the number of lines."""
    old = (page_log.c.site_id == (warehouse.find_site(name) or 0)) & (page_log.c.day < before)
    with warehouse.reading() as connection:
        lines = connection.scalar(select(func.count()).where(old)) or 0
    if lines and not dry_run:
        with warehouse.writing() as connection:
            connection.execute(delete(page_log).where(old))
    return lines


def _flag(connection: Connection, name: str, wanted: ColumnElement[bool]) -> None:
    """Only the rows that change are locked, since every load holds a lock on its site's row."""
    for row in connection.execute(select(sites.c.id, sites.c[name], wanted)).all():
        if bool(row[1]) != bool(row[2]):
            connection.execute(update(sites).where(sites.c.id == row.id).values({name: bool(row[2])}))
