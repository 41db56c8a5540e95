"""What `parse` hands to `load`. It is disposable: parsing the day again makes it anew."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import TypeVar

import msgspec

from teiten.archive.lines import damaged, read_lines, write_lines
from teiten.archive.store import Archive
from teiten.model import DayStats, Reading, to_json

FORMAT = 1
_T = TypeVar("_T")
decode_reading = msgspec.json.Decoder(Reading, float_hook=Decimal).decode


class _Header(msgspec.Struct):
    format: int
    fingerprint: str  # of the rules and the parser
    stats: DayStats


class ParsedDay:
    def __init__(self, archive: Archive, site: str, day: date) -> None:
        self._archive = archive
        self._path = f"parsed/{site}/{day:%Y-%m}/{day:%d}.jsonl.gz"

    def exists(self) -> bool:
        return self._archive.exists(self._path)

    def write(self, fingerprint: str, stats: DayStats, readings: Iterable[Reading]) -> None:
        with write_lines(self._archive, self._path) as write:
            write(to_json(_Header(FORMAT, fingerprint, stats)))
            for reading in readings:
                write(to_json(reading))

    def read(self) -> tuple[DayStats, Iterator[Reading]]:
        lines = read_lines(self._archive, self._path, FORMAT)
        header = self._decoded(msgspec.json.Decoder(_Header).decode, next(lines))
        return header.stats, (self._decoded(decode_reading, line) for line in lines)

    def _decoded(self, decode: Callable[[bytes], _T], line: bytes) -> _T:
        try:
            return decode(line)
        except ValueError as error:
            raise damaged(self._archive, self._path, error) from None
