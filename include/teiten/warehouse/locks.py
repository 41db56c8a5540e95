"""Named locks that end with their process, held wherever all workers meet: in the database, or beside its file."""

import fcntl
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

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
    while True:
        with path.open("w") as file:

            def take() -> bool:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return False
                return True

            _wait(name, take)
            # The last holder removed the file as it left, and a lock on a removed file keeps nobody out.
            if os.fstat(file.fileno()).st_nlink:
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return
