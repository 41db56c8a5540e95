"""The copy of the site files that tasks leave for the web pages."""

from sqlalchemy import select

from teiten.model import digest, from_json, to_json
from teiten.warehouse.database import Warehouse, through_deadlocks
from teiten.warehouse.tables import site_files
from teiten.warehouse.writes import upsert


@through_deadlocks
def store_site_files(warehouse: Warehouse, texts: dict[str, str], in_a_checkout: bool) -> None:
    files = to_json(texts).decode()
    if (state := (digest(files), in_a_checkout)) != site_files_state(warehouse):
        with warehouse.writing() as connection:
            upsert(connection, site_files, [{"id": 1, "digest": state[0], "in_a_checkout": state[1], "files": files}])


def site_files_state(warehouse: Warehouse) -> tuple[str, bool]:
    """Their digest, and whether tasks read them from a checkout that Airflow replaces."""
    with warehouse.reading() as connection:
        row = connection.execute(select(site_files.c.digest, site_files.c.in_a_checkout)).first()
    return (row.digest, row.in_a_checkout) if row else ("", False)


def stored_site_files(warehouse: Warehouse) -> dict[str, str]:
    """By their paths in the folder."""
    with warehouse.reading() as connection:
        return dict(from_json(connection.scalar(select(site_files.c.files)) or "{}"))
