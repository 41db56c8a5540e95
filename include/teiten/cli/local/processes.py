"""Starts and ends processes in an orderly way: children with all that they started, and this one on a signal."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

GRACE = 8


class ProcessTree:
    """Child processes with their descendants, noted while they run: a task leaves its group and can outlive it."""

    def __init__(self, register: Path) -> None:
        self._register = register
        self._children: list[subprocess.Popen[bytes]] = []
        self._known: dict[psutil.Process, str] = {}  # each with the name of the child that it descends from

    def end_strays(self) -> None:
        """Ends what an earlier family left running because its head was killed outright."""
        with suppress(FileNotFoundError, ValueError):
            for pid, born in json.loads(self._register.read_bytes()):
                with suppress(psutil.Error):
                    if (process := psutil.Process(pid)).create_time() == born:  # ids are used again
                        self._known[process] = ""
        self.end()

    def start(
        self, name: str, command: Sequence[str], environment: Mapping[str, str], log: Path
    ) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            # In a session of its own, it does not get the terminal's Ctrl-C.
            child = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        self._children.append(child)
        self._known[psutil.Process(child.pid)] = name
        self._write_register()
        return child

    def living(self) -> list[psutil.Process]:
        """Notes new descendants, forgets those that have ended, and returns the living."""
        self._known = {process: name for process, name in self._known.items() if _alive(process)}
        found: dict[psutil.Process, str] = {}
        for process in sorted(self._known, key=psutil.Process.create_time):
            if process not in found:
                with suppress(psutil.NoSuchProcess):
                    found |= dict.fromkeys(process.children(recursive=True), self._known[process])
        if not found.keys() <= self._known.keys():
            self._known |= found
            self._write_register()
        return list(self._known)

    def kill(self, name: str) -> None:
        """Ends what one child started. A task that is killed, unlike one that is asked to stop, loses no retry."""
        for process in self.living():
            if self._known[process] == name:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    def end(self) -> None:
        self._send(signal.SIGTERM)
        deadline = time.monotonic() + GRACE
        while self.living() and time.monotonic() < deadline + GRACE:
            if time.monotonic() > deadline:
                self._send(signal.SIGKILL)
            time.sleep(0.1)
        for child in self._children:
            if child.returncode is None:  # not yet reaped, so its id cannot have passed to another process
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
                child.wait()

    def _write_register(self) -> None:
        with suppress(OSError):  # a full disk must not keep the processes from being ended
            self._register.write_text(json.dumps([(process.pid, process.create_time()) for process in self._known]))

    def _send(self, number: signal.Signals) -> None:
        for process in self.living():
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def until_stopped() -> Iterator[None]:
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup asks for it to be ignored
        numbers.append(signal.SIGHUP)

    def stop(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not cut the cleaning up short
        raise KeyboardInterrupt

    before = {number: signal.signal(number, stop) for number in numbers}
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
