"""Who is working on a site, so that it is not renamed or erased under them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from os import urandom

from sqlalchemy import delete, insert, select, update

from teiten.errors import UsageError, WarehouseError
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import site_uses

BETWEEN_TASKS = timedelta(minutes=2)


@contextmanager
def in_use(
    warehouse: Warehouse, site: str, now: datetime, check: Callable[[], None], *, backfill: bool = False
) -> Iterator[None]:
    """Any number may use a site at once. A task of a `backfill` counts until the next one has had time to start."""
    token = urandom(16).hex()
    with ExitStack() as held:
        with warehouse.lock(f"the name {site}"):
            check()  # it may have been renamed while we waited
            held.enter_context(warehouse.lock(_lock_name(site, token)))
            row = {"site_id": warehouse.site_id(site, now), "token": token}
            with warehouse.writing() as connection:
                connection.execute(delete(site_uses).where(site_uses.c.until < datetime.now(UTC)))
                connection.execute(insert(site_uses), row)
        try:
            yield
        finally:
            with suppress(WarehouseError), warehouse.writing() as connection:
                ended = update(site_uses).values(until=datetime.now(UTC) + BETWEEN_TASKS * backfill)
                connection.execute(ended.filter_by(**row))


@contextmanager
def unused(warehouse: Warehouse, site: str) -> Iterator[None]:
    """Waits for those who use the site, and keeps others waiting."""
    with warehouse.lock(f"the name {site}"):
        query = select(site_uses).filter_by(site_id=warehouse.find_site(site) or 0)
        with warehouse.reading() as connection:
            tokens = [row.token for row in connection.execute(query.where(site_uses.c.until.is_(None)))]
        for token in tokens:
            with warehouse.lock(_lock_name(site, token)):
                pass
        with warehouse.reading() as connection:
            if connection.execute(query.where(site_uses.c.until > datetime.now(UTC))).first():
                raise UsageError(
                    f"A backfill of {site} is running in Airflow, so nothing was changed. Let it end or cancel it,"
                    f" and try again {BETWEEN_TASKS.seconds // 60} minutes after its last task."
                )
        yield


def _lock_name(site: str, token: str) -> str:
    return f"a task or a `teiten run` of {site} ({token[:8]})"
