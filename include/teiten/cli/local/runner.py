"""Airflow on one machine. `airflow standalone` will not do: it listens on every interface and orphans its children."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from http.client import HTTPConnection, HTTPException
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn, Self
from urllib.parse import urlsplit

import typer
from filelock import FileLock, Timeout

from teiten.cli.local.environment import (
    HOST,
    USER,
    airflow_environment,
    airflow_home,
    checked_database,
    password_file,
    sqlite_file,
)
from teiten.cli.local.layout import writing_in
from teiten.cli.local.processes import ProcessTree
from teiten.cli.local.supervisor import Supervisor, log_tail
from teiten.config.settings import Settings
from teiten.errors import TeitenError, UsageError
from teiten.private import make_private_folder
from teiten.web.addresses import direct_url

# Log servers listen on every interface, and on one machine the UI reads the files itself.
NO_LOG_SERVER = "--skip-serve-logs"
PATIENCE = 600


class LocalAirflow:
    """The Airflow of `teiten up`. It starts without waiting, so that the caller can work between calls to `tend`."""

    def __init__(self, settings: Settings, port: int, others: Mapping[str, str] | None = None) -> None:
        """`others` are more logins, with their roles. They share the administrator's password."""
        self._roles = {USER: "admin", **(others or {})}
        self._settings, self._port, self._home = settings, port, airflow_home(settings)
        self._environment = airflow_environment(settings, port, os.environ, self._roles)
        self._public = self._environment["AIRFLOW__API__BASE_URL"].rstrip("/")
        self._direct = direct_url(HOST, port, self._public)
        self._migrated = self._home / f"migrated-to-{version('apache-airflow')}"
        self._processes = ProcessTree(self._home / "processes.json")
        self._supervisor = Supervisor(self._processes, self._environment, self._home)
        self._migration: subprocess.Popen[bytes] | None = None
        self._began = datetime.now(UTC)

    def __enter__(self) -> Self:
        if not (self._settings.root / "dags").is_dir():
            raise UsageError(f"There is no dags/ folder in {self._settings.root}. Run `teiten init` first.")
        with ExitStack() as stack, writing_in(self._home):
            make_private_folder(self._home.parent)
            self._home.mkdir(mode=0o700, exist_ok=True)
            try:
                stack.enter_context(FileLock(self._home / "lock", blocking=False))
            except Timeout:
                raise UsageError(f"Airflow is already running on {self._settings.root}. Stop it first.") from None
            self._processes.end_strays()
            _check_free(self._port)
            self._password = _password(password_file(self._settings), self._roles)
            database = checked_database(self._settings)
            typer.echo(f"Starting Airflow. Its runs are kept in {database}, and its logs in {self._home}.", err=True)
            stack.callback(self._processes.end)
            if self._settings.airflow_database:
                self._migrate()  # only the server knows whether it has the tables
            elif not (self._migrated.exists() and sqlite_file(self._settings).exists()):
                self._migrated.unlink(missing_ok=True)
                self._migrate()
            self.tend(scheduling=False)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            typer.echo("Stopping Airflow.", err=True)

    def tend(self, *, scheduling: bool = True) -> None:
        """Starts each component once what it needs is ready, and again if it has ended."""
        with writing_in(self._home):
            self._supervisor.check()
            if not self._is_migrated():
                return
            self._start("api-server", "--proxy-headers")
            self._start("dag-processor")
            self._start("triggerer", NO_LOG_SERVER)
            # Started sooner, it would hand out tasks that fail because they cannot reach the API server.
            if scheduling and not self._supervisor.is_running("scheduler") and self._health():
                self._start("scheduler", NO_LOG_SERVER)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while not self._healthy():
            if time.monotonic() > deadline:
                raise TeitenError(f"Airflow is not ready after {PATIENCE} seconds. See the logs in {self._home}.")
            self.tend()
            time.sleep(0.5)

    def greeting(self) -> str:
        login = f"  User:     {USER}\n  Password: {self._password}"
        address, own = self._public, self._direct
        login += f"\n  That is AIRFLOW__API__BASE_URL. Have your proxy pass it on to {own}." * (address != own)
        return f"Airflow is ready.\n  Board:    {address}/plugin/teiten\n  Address:  {address}\n{login}"

    def watch(self) -> NoReturn:
        typer.echo("Ctrl-C stops it.", err=True)
        while True:
            self.tend()
            time.sleep(1)

    def _migrate(self) -> None:
        log = self._supervisor.log("db")
        log.unlink(missing_ok=True)
        self._migration = self._processes.start("db", _command("db", "migrate"), self._environment, log)

    def _is_migrated(self) -> bool:
        if self._migration and (status := self._migration.poll()) is not None:
            if status:
                log = log_tail(self._supervisor.log("db"))
                raise TeitenError(f"Airflow cannot set up its database. {log}")
            if not self._settings.airflow_database:
                self._migrated.touch()
            self._migration = None
        return self._migration is None

    def _start(self, name: str, *arguments: str) -> None:
        self._supervisor.start(name, _command(name, *arguments))

    def _health(self) -> dict[str, dict[str, str | None]]:
        """Empty while the API server does not answer."""
        try:
            with closing(HTTPConnection(HOST, self._port, timeout=5)) as connection:
                connection.request("GET", f"{urlsplit(self._direct).path}/api/v2/monitor/health")
                return dict(json.load(connection.getresponse()))
        except (OSError, HTTPException, ValueError):
            return {}

    def _healthy(self) -> bool:
        health = self._health()
        # After a quick restart, the last run's heartbeats still count as healthy.
        beats = [health.get(part, {}).get(f"latest_{part}_heartbeat") for part in ("scheduler", "dag_processor")]
        return all(beat and datetime.fromisoformat(beat) > self._began for beat in beats)


def _command(*arguments: str) -> list[str]:
    # -P keeps the working folder off the path, where a folder named airflow would hide the package.
    return [sys.executable, "-P", "-m", "teiten.airflow.component", *arguments]


def _check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise UsageError(f"Cannot listen on {HOST}:{port}: {reason}. Choose another port with --port.") from None


def _password(file: Path, users: Iterable[str]) -> str:
    """Airflow would make the file readable by everyone, and print the password in its log."""
    file.touch(mode=0o600)
    file.chmod(0o600)
    if not file.read_bytes().strip():
        file.write_text(json.dumps({USER: secrets.token_hex(10)}))
    try:
        known = json.loads(file.read_bytes())
        if (every := dict.fromkeys(users, known[USER]) | known) != known:
            file.write_text(json.dumps(every))
        return str(known[USER])
    except (ValueError, LookupError, TypeError):
        raise UsageError(f'{file} holds no password for "{USER}". Delete it to get a new one.') from None
