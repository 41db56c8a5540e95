"""What `parse` hands to `load`. It is disposable: parsing the day again makes it anew."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import IO, TypeVar

import msgspec

from teiten.archive.lines import damage_error, read_lines, write_lines
from teiten.archive.store import Archive
from teiten.errors import DamageError
from teiten.large import LargeDict
from teiten.model import DayStats, Reading, Removal, to_json

FORMAT = 1
WEEK = 7
_T = TypeVar("_T")
decode_reading = msgspec.json.Decoder(Reading, float_hook=Decimal).decode


class ParseHeader(msgspec.Struct):
    """What holds for the day as a whole."""

    format: int
    fingerprint: str  # of the rules and the parser
    stats: DayStats
    unseen: dict[str, Removal | None] = {}  # by digests: why an item is removed, or None if it has to stay
    shared: list[str] = []  # keys that different products have
    moved: dict[str, str] = {}  # for an item page, the address that redirects to it for good
    crawled_by: str = ""  # from the day's plan


class _Source(msgspec.Struct):
    source: str = ""


_decode_header, _decode_source = msgspec.json.Decoder(ParseHeader).decode, msgspec.json.Decoder(_Source).decode


@contextmanager
def new_spool() -> Iterator[IO[bytes]]:
    spool = tempfile.TemporaryFile(prefix="teiten-")  # noqa: SIM115
    try:
        yield spool
    finally:
        with suppress(OSError):  # a full disk fails the close too, and has been reported
            spool.close()


class ParseCache:
    """Readings by their `source`, in a temporary file. Once it is filled, threads may share it."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._places: Mapping[str, tuple[int, int]] = {}  # offset and length

    def take(self, lines: Iterable[tuple[str, bytes]]) -> None:
        """All or nothing, since gzip's checksum comes last."""
        places = LargeDict[str, tuple[int, int]](str, tuple[int, int])
        for source, line in lines:
            if source:
                places[source] = self._spool.tell(), len(line)
                self._spool.write(line)
        self._spool.flush()
        self._places = places

    def __contains__(self, source: str) -> bool:
        return source in self._places

    def get(self, source: str) -> Reading | None:
        if (place := self._places.get(source)) is None:
            return None
        return decode_reading(os.pread(self._spool.fileno(), place[1], place[0]))


class ParsedDay:
    """The file that holds one day's readings."""

    def __init__(self, archive: Archive, site: str, day: date) -> None:
        self._archive, self._site, self._day = archive, site, day
        self._path = f"parsed/{site}/{day:%Y-%m}/{day:%d}.jsonl.gz"

    def fingerprint(self) -> str | None:
        """Of the rules that read the day. None if the file is missing, as after upkeep, or damaged."""
        try:
            return self._decoded(_decode_header, next(read_lines(self._archive, self._path, FORMAT))).fingerprint
        except DamageError:
            return None

    def write(self, header: ParseHeader, readings: Iterable[Reading]) -> None:
        with write_lines(self._archive, self._path) as write:
            write(to_json(header))
            for reading in readings:
                write(to_json(reading))

    def read(self) -> tuple[ParseHeader, Iterator[Reading]]:
        lines = read_lines(self._archive, self._path, FORMAT)
        header = self._decoded(_decode_header, next(lines))
        return header, (self._decoded(decode_reading, line) for line in lines)

    def recall(self, fingerprint: str, into: ParseCache) -> None:
        """The latest sound parse with these rules, of this day or of the week before."""
        for back in range(WEEK + 1):
            earlier = ParsedDay(self._archive, self._site, self._day - timedelta(back))
            with suppress(DamageError):
                lines = read_lines(self._archive, earlier._path, FORMAT)
                if earlier._decoded(_decode_header, next(lines)).fingerprint == fingerprint:
                    into.take((earlier._decoded(_decode_source, line).source, line) for line in lines)
                    return

    def _decoded(self, decode: Callable[[bytes], _T], line: bytes) -> _T:
        try:
            return decode(line)
        except ValueError as error:
            raise damage_error(self._archive, self._path, error) from None
