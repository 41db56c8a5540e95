"""Reads all of a day's pages the cheapest way: from an earlier parse, in other processes, or on threads."""

import tempfile
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import accumulate

from teiten.archive.manifest import Entry
from teiten.archive.parsed import ParseCache, ParsedDay, new_spool
from teiten.errors import TeitenError
from teiten.model import Progress, Reading
from teiten.pipeline.absence import Absences
from teiten.pipeline.pages import CapturedPages, identity
from teiten.pipeline.parsers import CHUNK, ParseJob, ParserPool, can_use_processes, cores, parsers, weight
from teiten.pipeline.readings import Readings

THREADS = 2  # lxml lets go of the interpreter while it parses
WORTH_PROCESSES = 60 * CHUNK


@contextmanager
def read_pages(
    pages: CapturedPages, absences: Absences, with_variants: list[str], earlier: ParsedDay | None, progress: Progress
) -> Iterator[tuple[Readings, int]]:
    """Also gives the number of pages that were not read again."""
    with ExitStack() as files:
        try:
            readings = Readings(spool := files.enter_context(new_spool()), pages.site, with_variants)
            with new_spool() as memory:
                cache = ParseCache(memory)
                if earlier and not (pages.reader.runs_own_code or pages.site.feed):
                    earlier.recall(pages.reader.fingerprint(pages.day), cache)
                unchanged = _DayReader(pages, absences, cache).read(pages.entries, readings, progress)
            for reading in list(absences.not_archived()):
                readings.add(reading)
            spool.flush()
        except OSError as error:
            raise TeitenError(f"Cannot write to {tempfile.gettempdir()}: {error.strerror}.") from error
        yield readings, unchanged


class _DayReader:
    def __init__(self, pages: CapturedPages, absences: Absences, cache: ParseCache) -> None:
        self._pages, self._absences, self._cache = pages, absences, cache
        self._parsers: ParserPool | None = None

    def read(self, entries: Collection[Entry], into: Readings, progress: Progress) -> int:
        if self._pages.site.feed:
            self._read_feeds(entries, into, progress)
            return 0
        pages, heavy = self._pages, any(total > WORTH_PROCESSES for total in accumulate(map(self._weight, entries)))
        apart = heavy and can_use_processes(pages.site)
        with ExitStack() as stack:
            self._parsers = stack.enter_context(parsers(pages.site, pages.day, cores())) if apart else None
            threads = 2 * self._parsers.size if self._parsers else THREADS
            pool, running = stack.enter_context(ThreadPoolExecutor(threads)), deque[Future[tuple[list[Reading], int]]]()
            unchanged = end = 0
            # A few chunks at a time, so that neither memory nor stopping waits on the whole day.
            for chunk in self._chunks(entries):
                running.append(pool.submit(self._read_chunk, chunk))
                end += len(chunk)
                while len(running) > (2 * threads if end < len(entries) else 0):
                    readings, reused = running.popleft().result()
                    unchanged += reused
                    for reading in readings:
                        self._absences.note(reading)
                        into.add(reading)
                progress("Pages parsed", end, len(entries))
        return unchanged

    def _read_feeds(self, entries: Collection[Entry], into: Readings, progress: Progress) -> None:
        rows = 0
        for entry in entries:
            for reading in self._pages.feed_readings(entry):
                self._absences.note(reading)
                into.add(reading)
                progress("Rows parsed", rows := rows + len(reading.items) + reading.failed_rows, 0)

    def _chunks(self, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
        chunk, total = [], 0
        for entry in entries:
            chunk.append(entry)
            if (total := total + (self._weight(entry) or weight(0))) >= CHUNK:
                yield chunk
                chunk, total = [], 0
        yield from filter(None, [chunk])

    def _weight(self, entry: Entry) -> int:
        if not (entry.record and self._pages.needs_rules(entry)):
            return 0
        return 0 if identity(entry) in self._cache else weight(entry.record.length)

    def _read_chunk(self, chunk: list[Entry]) -> tuple[list[Reading], int]:
        pages = self._pages
        wanted = [entry for entry in chunk if pages.needs_rules(entry)]
        sources = {entry.key: identity(entry) for entry in wanted}
        ruled = {key: reading for key, source in sources.items() if (reading := self._recalled(source))}
        reused = len(ruled)
        new = [entry for entry in wanted if entry.key not in ruled]
        ruled.update(zip((entry.key for entry in new), self._apply_rules(new), strict=True))
        for entry in wanted:
            reading = ruled[entry.key]
            # A problem may be of the moment, as when a regex runs out of time.
            passing = reading.problems or reading.of_the_day
            reading.digest, reading.source = entry.digest, "" if passing else sources[entry.key]
        readings = (self._absences.of(entry, pages.read(entry, ruled.get(entry.key))) for entry in chunk)
        return list(filter(None, readings)), reused

    def _recalled(self, source: str) -> Reading | None:
        reading = self._cache.get(source)
        if reading and reading.second is None and reading.url in self._pages.witnessed:
            return None
        return (
            reading if reading and all(self._pages.identity_of(key) == was for key, was in reading.followed) else None
        )

    def _apply_rules(self, entries: list[Entry]) -> list[Reading]:
        if not (self._parsers and entries):
            return list(map(self._pages.apply_rules, entries))
        records, witnessed = self._pages.records, self._pages.witnessed
        jobs = (
            ParseJob(one.url, one.final_url or one.url, records.record(one), one.url in witnessed) for one in entries
        )
        return self._parsers.read(list(jobs))
