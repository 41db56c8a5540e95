"""Named locks that end with their process, held wherever all workers meet: in the database, or beside its file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import BigInteger, Engine, cast, func, select

from teiten.locks import file_lock, wait_for_lock
from teiten.model import digest

_NO_TIME_LIMITS = (
    "SELECT set_config(name, '0', true) FROM pg_settings"
    " WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')"
)


def lock(engine: Engine, name: str) -> AbstractContextManager[None]:
    if engine.dialect.name != "sqlite":
        return _server_lock(engine, name)
    database = Path(str(engine.url.database))
    return file_lock(database.with_name(f".{database.name}.{digest(name)}.lock"), name)


@contextmanager
def _server_lock(engine: Engine, name: str) -> Iterator[None]:
    key = digest(f"{engine.url.database} {name}")  # MySQL's lock names are shared by the whole server
    with engine.connect() as connection:
        try:
            if engine.dialect.name == "postgresql":
                # In an open transaction, which a pooler keeps on one connection and which is no idle session.
                connection.exec_driver_sql(_NO_TIME_LIMITS)
                take = select(func.pg_try_advisory_xact_lock(cast(int(key[:15], 16), BigInteger)))
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql("SET SESSION wait_timeout = 604800")  # a crawl outlasts the default
                take = select(func.get_lock(key, 0))
            wait_for_lock(name, lambda: connection.scalar(take))
            yield
        finally:
            connection.invalidate()  # ending the session frees the lock, also when the server has gone
