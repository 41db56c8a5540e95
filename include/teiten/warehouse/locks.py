"""Named locks that end with their process, held wherever all workers meet: in the database, or beside its file."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import BigInteger, Engine, cast, func, select

from teiten.model import digest

log = logging.getLogger(__name__)
POLL = 0.1


def lock(engine: Engine, name: str) -> AbstractContextManager[None]:
    return _file_lock(engine, name) if engine.dialect.name == "sqlite" else _server_lock(engine, name)


def _wait(name: str, take: Callable[[], object]) -> None:
    if not take():
        log.info("Waiting for another process to finish with %s.", name)
        while not take():
            time.sleep(POLL)


@contextmanager
def _server_lock(engine: Engine, name: str) -> Iterator[None]:
    key = digest(f"{engine.url.database} {name}")  # MySQL's lock names are shared by the whole server
    on_postgres = engine.dialect.name == "postgresql"
    take = func.pg_try_advisory_lock(cast(int(key[:15], 16), BigInteger)) if on_postgres else func.get_lock(key, 0)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        try:
            if not on_postgres:
                connection.exec_driver_sql("SET SESSION wait_timeout = 604800")  # a crawl outlasts the default
            _wait(name, lambda: connection.scalar(select(take)))
            yield
        finally:
            connection.invalidate()  # ending the session frees the lock, also when the server has gone


@contextmanager
def _file_lock(engine: Engine, name: str) -> Iterator[None]:
    database = Path(str(engine.url.database))
    path = database.with_name(f".{database.name}.{digest(name)}.lock")
    file = FileLock(path, blocking=False)

    def take() -> bool:
        with suppress(Timeout):
            file.acquire()
        return file.is_locked

    _wait(name, take)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)  # or one would stay for each site and day
        file.release()
