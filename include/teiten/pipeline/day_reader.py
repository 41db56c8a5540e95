"""Reads all of a day's pages the cheapest way: from an earlier parse, in other processes, or on threads."""

import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from teiten.archive.manifest import Entry
from teiten.archive.parsed import ParsedDay, Remembered
from teiten.errors import TeitenError
from teiten.model import Reading
from teiten.pipeline.pages import CapturedPages
from teiten.pipeline.parsers import Job, Parsers, cores, parsers
from teiten.pipeline.readings import Readings
from teiten.pipeline.step import Progress

THREADS = 2  # lxml lets go of the interpreter while it parses
# Work is weighed in archived bytes, with so many added for each page.
PER_PAGE = 2000
CHUNK = 400_000
WORTH_PROCESSES = 8_000_000


@contextmanager
def read_pages(
    pages: CapturedPages, missed: list[Entry], earlier: ParsedDay | None, progress: Progress
) -> Iterator[tuple[Readings, int]]:
    """Also gives the number of pages that were not read again."""
    with ExitStack() as files:
        try:
            readings = Readings(spool := files.enter_context(_spool()))
            with _spool() as memory:
                remembered = Remembered(memory)
                if earlier and not pages.reader.runs_own_code:
                    earlier.recall(pages.reader.fingerprint(pages.day), remembered)
                unchanged = _DayReader(pages, remembered).read([*pages.entries, *missed], readings, progress)
            spool.flush()
        except OSError as error:
            raise TeitenError(f"Cannot write to {tempfile.gettempdir()}: {error.strerror}.") from error
        yield readings, unchanged


@contextmanager
def _spool() -> Iterator[IO[bytes]]:
    spool = tempfile.TemporaryFile(prefix="teiten-")  # noqa: SIM115
    try:
        yield spool
    finally:
        with suppress(OSError):  # a full disk fails the close too, and has been reported
            spool.close()


class _DayReader:
    def __init__(self, pages: CapturedPages, remembered: Remembered) -> None:
        self._pages, self._remembered = pages, remembered
        self._parsers: Parsers | None = None

    def read(self, entries: list[Entry], into: Readings, progress: Progress) -> int:
        pages, weights = self._pages, [self._weight(entry) for entry in entries]
        # Another process has neither the replies to `follow` nor the state that a `python` rule may keep.
        apart = cores() > 1 and sum(weights) > WORTH_PROCESSES and not (pages.site.follow or pages.reader.runs_own_code)
        with ExitStack() as stack:
            self._parsers = stack.enter_context(parsers(pages.site, pages.day, cores())) if apart else None
            threads = 2 * self._parsers.size if self._parsers else THREADS
            pool, running = stack.enter_context(ThreadPoolExecutor(threads)), deque[Future[tuple[list[Reading], int]]]()
            unchanged = 0
            # A few chunks at a time, so that neither memory nor stopping waits on the whole day.
            for start, end in _chunks(weights):
                running.append(pool.submit(self._read_chunk, entries[start:end]))
                while len(running) > (2 * threads if end < len(entries) else 0):
                    readings, reused = running.popleft().result()
                    unchanged += reused
                    for reading in readings:
                        into.add(reading)
                progress("Pages parsed", end, len(entries))
        return unchanged

    def _weight(self, entry: Entry) -> int:
        if not (entry.record and self._pages.needs_rules(entry)) or self._pages.identity(entry.key) in self._remembered:
            return 0
        return entry.record.length + PER_PAGE

    def _read_chunk(self, chunk: list[Entry]) -> tuple[list[Reading], int]:
        pages = self._pages
        wanted = [entry for entry in chunk if pages.needs_rules(entry)]
        sources = {entry.key: pages.identity(entry.key) for entry in wanted}
        ruled = {key: reading for key, source in sources.items() if (reading := self._recalled(source))}
        reused, new = len(ruled), [entry for entry in wanted if entry.key not in ruled]
        for entry, reading in zip(new, self._apply_rules(new), strict=True):
            # A problem may be of the moment, as when a regex runs out of time.
            reading.digest, reading.source = entry.digest, "" if reading.problems else sources[entry.key]
            ruled[entry.key] = reading
        return [reading for entry in chunk if (reading := pages.read(entry, ruled.get(entry.key)))], reused

    def _recalled(self, source: str) -> Reading | None:
        reading = self._remembered.get(source)
        return reading if reading and all(self._pages.identity(key) == was for key, was in reading.followed) else None

    def _apply_rules(self, entries: list[Entry]) -> list[Reading]:
        if not (self._parsers and entries):
            return list(map(self._pages.apply_rules, entries))
        records = self._pages.records
        return self._parsers.read([Job(one.url, one.final_url or one.url, records.record(one)) for one in entries])


def _chunks(weights: list[int]) -> Iterator[tuple[int, int]]:
    start = total = 0
    for end, weight in enumerate(weights, 1):
        total += weight or PER_PAGE
        if total >= CHUNK or end == len(weights):
            yield start, end
            start, total = end, 0
