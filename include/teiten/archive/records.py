"""Reads responses back from a month's segments."""

import threading
from collections.abc import Iterable, MutableMapping
from typing import Self

from teiten.archive.day import ArchivedDay
from teiten.archive.lines import damage_error
from teiten.archive.manifest import Entry, Record
from teiten.archive.segments import Segments
from teiten.archive.warc import digest_holds, read_response, reference_to
from teiten.errors import DamageError
from teiten.model import Response, digest
from teiten.text import count


class RecordReader:
    """Reads responses, for any thread. It is quickest in the order of `Capture.entries`; else say `scattered`."""

    def __init__(
        self,
        day: ArchivedDay,
        encoding: str | None = None,
        *,
        scattered: bool = False,
        references: MutableMapping[Record, str] | None = None,
    ) -> None:
        """`references` is filled by `damage`, which spares `reference` from reading those records again."""
        self._archive, self._month = day.archive, day.month
        self._encoding, self._lock = encoding, threading.Lock()
        self._references = references
        self._segments = Segments(day.archive, day.month, scattered=scattered)

    def response(self, entry: Entry) -> Response:
        return read_response(self.record(entry), entry.final_url or entry.url, self._encoding)

    def record(self, entry: Entry) -> bytes:
        """The WARC record, with its checksum verified."""
        if entry.record is None:
            raise DamageError(f"The archive holds no response for {entry.url}.")
        return self._record(entry.record)

    def reference(self, entry: Entry) -> str:
        """To the entry's record, for a revisit record. An address that is the entry's own is not kept twice."""
        known = self._references.get(entry.record) if self._references is not None and entry.record else None
        return known + entry.url * known.endswith(" ") if known else reference_to(self.record(entry))

    def damage(self, entries: Iterable[Entry], *, deep: bool = False) -> dict[str, str]:
        """What is wrong with the records of good answers, by the entry's key. `deep` checks digests too."""
        found = {}
        for entry in entries:
            try:
                if entry.record and entry.outcome == "ok":
                    record = self._record(entry.record)
                    if self._references is not None:
                        reference = reference_to(record)
                        own = reference.endswith(f" {entry.url}")
                        self._references[entry.record] = reference.removesuffix(entry.url) if own else reference
                    if deep and not (
                        digest_holds(record) and digest(read_response(record, "").content) == entry.digest
                    ):
                        raise damage_error(self._archive, f"{self._month}/{entry.record.segment}", "a digest differs")
            except DamageError as error:
                found[entry.key] = str(error)
        return found

    def verify(self, entries: Iterable[Entry], remedy: str, *, deep: bool = False) -> None:
        if damage := self.damage(entries, deep=deep):
            causes = " ".join(sorted(set(damage.values()))[:5])
            raise DamageError(f"{count(len(damage), 'page')} cannot be read. {causes} {remedy}")

    def _record(self, record: Record) -> bytes:
        with self._lock:
            return self._segments.record(record)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._segments.close()
