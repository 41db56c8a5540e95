"""Appends a crawl to the archive: records to a segment, and a line for each request to its journal."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from typing import IO, Self, TypeVar

from msgspec.structs import replace

from teiten.archive.day import JOURNAL, SEGMENT, ArchivedDay
from teiten.archive.manifest import FORMAT, Capture, End, Entry, Header, Line, Pass, Record, encode_line
from teiten.archive.plan import Plan
from teiten.archive.warc import Revisit, exchange_records, info_record
from teiten.errors import ArchiveError
from teiten.model import Request, Response

L = TypeVar("L", bound=Line)
SEGMENT_BYTES = 128 << 20
SEGMENT_SECONDS = 900  # bounds what a killed crawl loses where nothing lands until a segment closes


class CaptureWriter:
    """Appends a crawl to `capture` and to the archive. Threads may share it. Hold the day's lock."""

    def __init__(self, day: ArchivedDay, capture: Capture, now: Callable[[], datetime]) -> None:
        self._day, self._archive, self._now = day, day.archive, now
        self.capture = capture
        self._serial = day.last_serial()
        self._lock = threading.Lock()
        self._journal: IO[bytes] | None = None
        self._segment: IO[bytes] | None = None
        self._stem = ""
        self._size = 0
        self._opened = 0.0
        self._failure: ArchiveError | None = None
        self._closed = False

    def begin_pass(self, token: str, settings: str = "") -> None:
        self._append(Pass(len(self.capture.passes) + 1, token, self._now().isoformat(timespec="seconds"), settings))

    def add(self, entry: Entry, answer: Response | Revisit | None = None, body: bytes = b"") -> Entry:
        """Without a response, the entry keeps the earlier record that it points to. `body` is the request's."""
        request = Request(entry.url, entry.method, body)
        before, member = exchange_records(request, answer, self._now(), entry.moved) if answer else (b"", b"")
        return self._append(entry, *((before, member) if isinstance(answer, Response) else (before + member, b"")))

    def end(self, plan: Plan, dropped: list[str], overdue: bool = False, false_304: date | None = None) -> None:
        self._append(plan)
        self._append(End(dropped, self.capture.total - len(dropped), overdue, false_304))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            try:
                if not self._failure:
                    self._close_files()
            finally:
                for stream in filter(None, (self._segment, self._journal)):
                    with suppress(OSError):  # the failure has been raised already
                        stream.close()

    def _append(self, line: L, before: bytes = b"", member: bytes = b"") -> L:
        with self._lock:
            # After a failed write the files may end in half a record, and nothing can safely follow it.
            if self._failure or self._closed:
                raise self._failure or ArchiveError("The crawl has ended.")
            try:
                with self._archive.trying("write to", self._day.folder):
                    self.capture.apply(line := self._write(line, before, member))
                    return line
            except ArchiveError as error:
                self._failure = error
                raise

    def _write(self, line: L, before: bytes, member: bytes) -> L:
        stale = not self._archive.is_folder and time.monotonic() - self._opened > SEGMENT_SECONDS
        if self._journal is None or self._size > SEGMENT_BYTES or stale:
            self._close_files()
            self._serial, self._size, self._opened = self._serial + 1, 0, time.monotonic()
            self._stem = f"{self._serial:05}-{os.urandom(4).hex()}"
            self._journal = self._archive.begin(self._path(JOURNAL))
            self._journal.write(encode_line(Header(FORMAT)) + b"\n")
        if (before or member) and isinstance(line, Entry):
            if self._segment is None:
                self._segment = self._archive.begin(self._path(SEGMENT))
                self._size = self._segment.write(info_record(self._stem + SEGMENT, self._now()))
            self._size += self._segment.write(before)
            if member:
                line = replace(
                    line, record=Record(f"{self._day.day:%d}/{self._stem}{SEGMENT}", self._size, len(member))
                )
            self._size += self._segment.write(member)
            self._segment.flush()
        self._journal.writelines((encode_line(line), b"\n"))
        self._journal.flush()
        return line

    def _close_files(self) -> None:
        # The segment lands first, so that a journal never points to nothing.
        if self._segment:
            self._archive.finish(self._segment, self._path(SEGMENT))
        if self._journal:
            self._archive.finish(self._journal, self._path(JOURNAL))
        self._segment = self._journal = None

    def _path(self, ending: str) -> str:
        return f"{self._day.folder}/{self._stem}{ending}"
