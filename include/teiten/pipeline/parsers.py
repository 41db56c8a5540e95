"""Applies rules in processes of their own, since freeing a tree and reading a price both hold the interpreter.

multiprocessing will not do: a Celery worker's tasks may not start its kind of children.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import NamedTuple

from teiten.archive.warc import read_response
from teiten.config.site import Site
from teiten.errors import TeitenError
from teiten.extract.hints import Hints
from teiten.extract.reader import ItemReader
from teiten.extract.witness import second_reading
from teiten.model import Reading
from teiten.page.document import Page

MOST = 4
CHUNK = 400_000
"""The weight of the pages that go to a process at once."""
_ALLOCATOR = ("mxfast=0", "tcache_count=0", f"trim_threshold={64 << 20}", f"mmap_threshold={32 << 20}")
"""For glibc: the next tree then lies in one piece where the last one was."""


class ParseJob(NamedTuple):
    """A page for a parser's process."""

    url: str
    final_url: str
    record: bytes
    witnessed: bool


class ParserPool:
    """Processes that apply the rules. Safe to share between threads."""

    def __init__(self, lines: list[Connection]) -> None:
        self.size = len(lines)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for line in lines:
            self._idle.put(line)

    def read(self, jobs: list[ParseJob]) -> list[Reading]:
        line = self._idle.get()
        try:
            line.send([tuple(job) for job in jobs])
            answer: list[Reading] | Exception = line.recv()
        except (OSError, EOFError):
            raise TeitenError(f"A parser's process ended near {jobs[0].url}, perhaps for lack of memory.") from None
        finally:
            self._idle.put(line)
        if isinstance(answer, Exception):
            raise answer
        return answer


def weight(archived: int) -> int:
    """What parsing a page of so many archived bytes costs, roughly."""
    return archived + 2000


def can_use_processes(site: Site) -> bool:
    """Another process has neither the other pages that an item needs nor the state that a `python` rule may keep."""
    return cores() > 1 and not (site.follows_items or site.reads_lists or ItemReader(site).runs_own_code)


def cores() -> int:
    return min(MOST, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@contextmanager
def parsers(site: Site, day: date, number: int) -> Iterator[ParserPool]:
    """Each process ends when its line closes, so none outlives a task that is killed."""
    with ExitStack() as stack:
        try:
            lines = [stack.enter_context(_started()) for _ in range(number)]
            for line in lines:
                line.send((site, day))
        except OSError as error:
            raise TeitenError(f"Cannot start a parser's process: {error.strerror}.") from None
        yield ParserPool(lines)


@contextmanager
def _started() -> Iterator[Connection]:
    ours, theirs = Pipe()
    with ours:
        with theirs:
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
            environment = {
                "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{setting}" for setting in _ALLOCATOR),
                **os.environ,
                "PYTHONPATH": os.pathsep.join(str(path) for path in sys.path if path),
            }
            process = subprocess.Popen(command, pass_fds=[theirs.fileno()], env=environment)
        try:
            yield ours
        finally:
            process.kill()
            process.wait()


def _serve(line: Connection) -> None:
    site, day = line.recv()
    reader = ItemReader(site)

    def read(job: ParseJob) -> Reading:
        with Page.of(read_response(job.record, job.final_url, site.encoding)) as page:
            reading = reader.read(page, job.url, day)
            reading.second = second_reading(page, Hints.of(site), day) if job.witnessed else None
        return reading

    while True:
        jobs = line.recv()
        try:
            line.send([read(ParseJob(*job)) for job in jobs])
        except Exception as error:  # noqa: BLE001 - raised again in the task
            line.send(error)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the task's to report
    with suppress(EOFError, OSError):
        _serve(Connection(int(sys.argv[1])))
