"""Reads all of a day's pages on two threads, and settles which page has each key."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO

from teiten.archive.manifest import Entry
from teiten.archive.parsed import decode_reading
from teiten.errors import TeitenError
from teiten.extract.shapes import shown
from teiten.model import Problem, Reading, digest, to_json
from teiten.pipeline.step import Progress

THREADS = 2  # lxml lets go of the interpreter while it parses
CHUNK = 16


class Readings:
    """A day's readings, kept in a temporary file since they are gone through several times."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._winners: dict[str, str] = {}  # for each key's digest, the smallest address that gives it
        self._shared: set[str] = set()

    def add(self, reading: Reading) -> None:
        for key in (digest(item.key) for item in reading.items):
            if key in self._winners:
                self._shared.add(key)
            self._winners[key] = min(self._winners.get(key, reading.url), reading.url)
        self._spool.write(to_json(reading) + b"\n")

    def __iter__(self) -> Iterator[Reading]:
        """Each key comes once."""
        self._spool.seek(0)
        given: set[str] = set()
        for reading in map(decode_reading, self._spool):
            if self._shared:
                reading.items = [item for item in reading.items if self._wins(reading, item.key, given)]
            yield reading

    def _wins(self, reading: Reading, key: str, given: set[str]) -> bool:
        hashed = digest(key)
        if hashed not in self._shared:
            return True
        if self._winners[hashed] == reading.url and hashed not in given:
            given.add(hashed)
            return True
        reading.problems.append(Problem("invalid", f'the key "{shown(key)}" is taken from {self._winners[hashed]}'))
        return False


@contextmanager
def read_pages(read: Callable[[Entry], Reading | None], entries: list[Entry], progress: Progress) -> Iterator[Readings]:
    def read_chunk(chunk: list[Entry]) -> list[Reading]:
        return [reading for entry in chunk if (reading := read(entry))]

    with tempfile.TemporaryFile(prefix="teiten-") as spool:
        readings, running = Readings(spool), deque[Future[list[Reading]]]()
        try:
            with ThreadPoolExecutor(THREADS) as pool:
                # A few chunks at a time, so that neither memory nor stopping waits on the whole day.
                for at in range(0, len(entries), CHUNK):
                    running.append(pool.submit(read_chunk, entries[at : at + CHUNK]))
                    while len(running) > (2 * THREADS if at + CHUNK < len(entries) else 0):
                        for reading in running.popleft().result():
                            readings.add(reading)
                    progress("Pages parsed", min(at + CHUNK, len(entries)), len(entries))
            spool.flush()
        except OSError as error:
            spool.raw.close()  # or closing would try the failed write again
            raise TeitenError(f"Cannot write to {tempfile.gettempdir()}: {error.strerror}.") from error
        yield readings
