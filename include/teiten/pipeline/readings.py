"""A day's readings, and which page has each key."""

from collections.abc import Iterable, Iterator
from typing import IO

from teiten.archive.parsed import decode_reading
from teiten.config.site import Site
from teiten.extract.shapes import shown
from teiten.model import Problem, Reading, digest, to_json


class Readings:
    """A day's readings, in a temporary file: the winner of a key is known only at the end."""

    def __init__(self, spool: IO[bytes], site: Site, with_variants: Iterable[str]) -> None:
        """`with_variants` are the marks of the products that had some."""
        self._spool, self._site, self._with_variants = spool, site, set(with_variants)
        self._winners: dict[str, str] = {}  # for each key's digest, the smallest address that gives it
        self._unlisted: set[str] = set()  # addresses that win only over each other
        self._shared: set[str] = set()
        self._variants = False

    def add(self, reading: Reading) -> None:
        self._variants |= reading.variants
        if not reading.listed:
            self._unlisted.add(reading.url)
        for key in (digest(item.key) for item in reading.items):
            if key in self._winners:
                self._shared.add(key)
                self._winners[key] = min(self._winners[key], reading.url, key=lambda url: (url in self._unlisted, url))
            else:
                self._winners[key] = reading.url
        self._spool.write(to_json(reading) + b"\n")

    def __iter__(self) -> Iterator[Reading]:
        """Each key comes once."""
        self._spool.seek(0)
        given: set[str] = set()
        for reading in map(decode_reading, self._spool):
            if self._shared and reading.items:
                reading.items = [item for item in reading.items if self._wins(reading, item.key, given)]
                if not (reading.items or reading.unread or self._site.rows):
                    reading.removal = "left its page"
            if reading.plain and not self._variants:
                self._without_bare_products(reading)
            yield reading

    def _without_bare_products(self, reading: Reading) -> None:
        """A rule that finds variants on no page is broken, and their product must not take their place."""
        marks = {key: digest(key) if self._site.lists_hold_rows else reading.url for key in reading.plain}
        if bare := {key for key, mark in marks.items() if mark in self._with_variants}:
            reading.items = [item for item in reading.items if item.key not in bare]
            reading.problems += [Problem("parse", "its rule finds none on any page", "variants")] * len(bare)
            reading.failed_rows += len(bare) * bool(self._site.rows)
            reading.unread_keys += sorted(bare)
            reading.unread, reading.source = True, ""

    def _wins(self, reading: Reading, key: str, given: set[str]) -> bool:
        hashed = digest(key)
        if hashed not in self._shared:
            return True
        if self._winners[hashed] == reading.url and hashed not in given:
            given.add(hashed)
            return True
        if reading.listed:  # otherwise it is the address that the item has moved from
            problem = Problem("invalid", f'the key "{shown(key)}" is taken from {self._winners[hashed]}')
            reading.problems.append(problem)
        reading.source = ""
        return False
