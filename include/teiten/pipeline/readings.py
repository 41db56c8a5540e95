"""A day's readings, and which page has each key."""

from collections.abc import Iterator
from typing import IO

from teiten.archive.parsed import decode_reading
from teiten.extract.shapes import shown
from teiten.model import Problem, Reading, digest, to_json


class Readings:
    """A day's readings, in a temporary file: the winner of a key is known only at the end."""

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
        reading.source = ""
        return False
