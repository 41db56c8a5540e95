"""Opens the warehouse, and turns whatever the database says into one clear error."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from inspect import signature
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, false, make_url, select, update
from sqlalchemy.exc import ArgumentError, DBAPIError
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from teiten.errors import DeadlockError, UsageError, WarehouseError
from teiten.private import make_private_file
from teiten.text import needed_extra
from teiten.warehouse import locks, tables
from teiten.warehouse.migrate import HEAD, migrate, version
from teiten.warehouse.mysql_tls import refuse_plain, with_tls
from teiten.warehouse.writes import insert_if_absent

_DRIVERS = {"postgresql": "psycopg", "mysql": "pymysql", "mariadb": "pymysql"}
through_deadlocks = retry(
    retry=retry_if_exception_type(DeadlockError), stop=stop_after_attempt(5), wait=wait_random(0, 1), reraise=True
)
"""For a function that is one transaction and can run again."""


class Warehouse:
    """The database of items and their history. An empty or older database is set up when it is opened."""

    def __init__(self, address: str) -> None:
        self.engine = _engine(address)
        self._on_sqlite = self.engine.dialect.name == "sqlite"
        self.name = self.engine.url.set(query={}).render_as_string(hide_password=True)
        try:
            self._bring_up_to_date()
        except BaseException:
            self.close()
            raise

    def _bring_up_to_date(self) -> None:
        with self.reading() as connection:
            if version(connection) == HEAD:
                return
        with self.lock("the warehouse's tables"):
            with self.writing() as connection:
                migrate(connection, self.name)
            if self._on_sqlite:
                with self.reading() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")  # readers do not wait for a load

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._translated(DBAPIError), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction."""
        with self._translated(DBAPIError), self.engine.begin() as connection:
            if self._on_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")  # a read that later writes would fail, not wait
                # In the default 2 MB, a load reads and writes the pages of a long history over and over.
                connection.exec_driver_sql("PRAGMA cache_size = -32000")
            yield connection

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        with ExitStack() as stack:
            with self._translated(DBAPIError, OSError):
                stack.enter_context(locks.lock(self.engine, name))
            yield

    def find_site(self, name: str) -> int | None:
        with self.reading() as connection:
            found: int | None = connection.scalar(select(tables.sites.c.id).where(tables.sites.c.name == name))
            return found

    @through_deadlocks
    def site_id(self, name: str, now: datetime) -> int:
        while (found := self.find_site(name)) is None:
            with self.writing() as connection:
                insert_if_absent(connection, tables.sites, [{"name": name, "created_at": now}])
        return found

    def try_writing(self) -> None:
        """Changes nothing, and fails where the user or the file may only read."""
        with self.writing() as connection:
            connection.execute(update(tables.sites).where(false()).values(paused=False))

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _translated(self, *kinds: type[Exception]) -> Iterator[None]:
        try:
            yield
        except kinds as error:
            original = getattr(error, "orig", None) or error
            cause = str(original).strip().partition("\n")[0]
            # MySQL's number, and the standard's code for PostgreSQL.
            deadlock = original.args[:1] == (1213,) or getattr(original, "sqlstate", "") in ("40P01", "40001")
            raise (DeadlockError if deadlock else WarehouseError)(
                f"Cannot use the warehouse {self.name}: {cause}"
            ) from error


def database_url(backend: str, connection: Mapping[str, Any], options: Mapping[str, str]) -> str:
    """From the parts of an Airflow connection."""
    login, password, host, port, name = (
        connection.get(n) or None for n in ("login", "password", "host", "port", "schema")
    )
    if backend == "postgresql" and host and host.startswith("/"):  # the folder of a socket
        host, options = "", {"host": host, **options}
    url = URL.create(backend, login, password, "localhost" if host is None else host or None, port, name, options)
    return url.render_as_string(hide_password=False)


def postgres_url(variable: str, address: str) -> URL:
    """For a database that another program is to open."""
    url = _url(variable, address)
    if url.get_backend_name() != "postgresql" or not url.database:
        raise UsageError(f"{variable} must name a PostgreSQL database, such as postgresql://user@host/airflow.")
    return url.set(drivername="postgresql+psycopg")


def check_server(variable: str, url: URL) -> None:
    try:
        _create_engine(url, poolclass=NullPool).connect().close()
    except DBAPIError as error:
        cause = str(error.orig).strip().partition("\n")[0]
        raise UsageError(f"{variable} cannot be opened: {cause}. Start the server, or create the database.") from None


def _url(variable: str, address: str) -> URL:
    try:
        url = make_url(re.sub(r"^postgres\b", "postgresql", address))  # as hosting services write it
    except (ArgumentError, ValueError):
        raise UsageError(f"{variable} is not a database URL, such as postgresql://user@host/name.") from None
    if (backend := url.get_backend_name()) not in _DRIVERS:
        return url
    driver = url.drivername if "+" in url.drivername else f"{backend}+{_DRIVERS[backend]}"
    return url.set(drivername=driver, query={"connect_timeout": "10", **url.query})


def _engine(address: str) -> Engine:
    url = _url("TEITEN_DATABASE", address)
    backend = url.get_backend_name()
    options: dict[str, Any] = {"max_overflow": -1, "hide_parameters": True}
    if backend in _DRIVERS:
        options |= {"pool_pre_ping": True, "isolation_level": "READ COMMITTED"}
    elif backend == "sqlite" and url.database and url.database != ":memory:":
        options |= {"connect_args": {"timeout": 900}}
        try:
            make_private_file(Path(url.database))
        except OSError as error:
            raise WarehouseError(f"Cannot make the warehouse {url.database}: {error.strerror}") from None
    else:
        raise UsageError("TEITEN_DATABASE must name an SQLite file, or a PostgreSQL, MySQL or MariaDB database.")
    return _mysql_engine(url, options) if url.drivername.endswith("+pymysql") else _create_engine(url, **options)


def _mysql_engine(url: URL, options: dict[str, Any]) -> Engine:
    url, tls, required = with_tls(url)
    engine = _create_engine(url, connect_args=tls, **options)
    for unknown in sorted(url.query.keys() - signature(engine.dialect.loaded_dbapi.connect).parameters.keys()):
        remedy = "For TLS, write ssl_mode and ssl_ca" if re.search("ssl|tls", unknown, re.I) else "Take it out"
        raise UsageError(f"TEITEN_DATABASE: MySQL's driver has no option {unknown}. {remedy}.")
    if required:
        event.listen(engine, "connect", refuse_plain)
    return engine


def _create_engine(url: URL, **options: Any) -> Engine:
    try:
        return create_engine(url, **options)
    except (ImportError, ArgumentError) as error:
        extra = "postgres" if url.get_backend_name() == "postgresql" else "mysql"
        raise UsageError(
            f"The driver for {url.drivername} is missing ({error}). It is in {needed_extra(extra)}."
        ) from None
