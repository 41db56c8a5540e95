"""Keeps Airflow's components running: one that ends is started again, until it has ended too often."""

import math
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import typer

from teiten.cli.local.processes import ProcessTree
from teiten.errors import TeitenError
from teiten.text import count

WAITS = (0, 5, 15, 45, 120)  # seconds before each new start; together they outlast a restart of the database
FORGOTTEN_AFTER = 900
LOG_LINES = 10


@dataclass
class _Component:
    process: subprocess.Popen[bytes] | None = None
    endings: list[float] = field(default_factory=list)  # when it ended of late
    next_start: float = -math.inf


class Supervisor:
    def __init__(self, processes: ProcessTree, environment: Mapping[str, str], logs: Path) -> None:
        self._processes, self._environment, self._logs = processes, environment, logs
        self._components: dict[str, _Component] = {}

    def is_running(self, name: str) -> bool:
        return name in self._components and self._components[name].process is not None

    def start(self, name: str, command: Sequence[str]) -> None:
        """Unless it is running, or has ended and its wait is not over."""
        component = self._components.setdefault(name, _Component())
        if component.process is None and time.monotonic() >= component.next_start:
            if component.next_start == -math.inf:
                self.log(name).unlink(missing_ok=True)
            component.process = self._processes.start(name, command, self._environment, self.log(name))

    def check(self) -> None:
        """Says which components have ended, and raises if one keeps ending."""
        self._processes.living()
        for name, component in self._components.items():
            if component.process is None or (status := component.process.poll()) is None:
                continue
            # A scheduler's workers outlive it, and would wait for tasks for ever.
            self._processes.kill(name)
            now = time.monotonic()
            component.process = None
            component.endings = [*(at for at in component.endings if now - at < FORGOTTEN_AFTER), now]
            if (times := len(component.endings)) > len(WAITS):
                gave_up = f"That is {times} times in {FORGOTTEN_AFTER // 60} minutes, so teiten gives up."
                raise TeitenError(f"Airflow's {name} ended with status {status}. {gave_up} {log_tail(self.log(name))}")
            wait = WAITS[times - 1]
            component.next_start = now + wait
            when = f" in {count(wait, 'second')}" if wait else ""
            typer.echo(
                f"{time.strftime('%Y-%m-%d %H:%M:%S')} Airflow's {name} ended with status {status}."
                f" Starting it again{when}. Its log is {self.log(name)}.",
                err=True,
            )

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"


def log_tail(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - 20_000))
        return "\n".join([f"{log} ends:", *stream.read().decode(errors="replace").splitlines()[-LOG_LINES:]])
