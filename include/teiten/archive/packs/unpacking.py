"""Turns a month's packs into WARC segments again. It can be cut off at any point, and run again."""

from array import array
from collections.abc import Iterable
from itertools import chain

from teiten.archive.day import SEGMENT, ArchivedDay
from teiten.archive.lines import damage_error
from teiten.archive.manifest import Record
from teiten.archive.packs.frames import index_in, pack_name
from teiten.archive.packs.recoding import Revisits, is_response
from teiten.archive.segments import Segments
from teiten.archive.store import Archive
from teiten.archive.warc import as_member, digest_holds


def successor(segment: str) -> str:
    """Its records lie at other offsets, so it cannot take the name that manifests still point to."""
    stem, _, number = segment.removesuffix(SEGMENT).partition(".")
    return f"{stem}.{int(number or 1) + 1}{SEGMENT}"


class MonthUnpacker:
    """Give it the month's packed segments in the order that they were written."""

    def __init__(self, archive: Archive, month: str) -> None:
        self._archive, self._month, self._revisits = archive, month, Revisits()
        self._moves: dict[str, tuple[array[int], array[int], array[int]]] = {}
        self._packed: list[str] = []

    def unpack(self, segment: str) -> None:
        """Writes its successor, which nothing points to as yet."""
        self._packed.append(segment)
        if self._archive.exists(f"{self._month}/{segment}"):
            return  # its packing was cut off, or it has been restored
        new, old_offsets, offsets, lengths = successor(segment), array("Q"), array("Q"), array("Q")
        with Segments(self._archive, self._month) as segments:
            # After an interruption manifests may point into it, so it is checked and not written again.
            if not self._archive.exists(path := f"{self._month}/{new}"):
                with self._archive.replacing(path) as stream:
                    for frame in segments.pack(segment):
                        stream.writelines(
                            as_member(self._revisits.mended(one)) for one in segments.packed(segment, frame)
                        )
            written = chain(segments.scan(new), [(Record(new, 0, 0), b"")])
            for frame in segments.pack(segment):
                for record, (place, found) in zip(segments.packed(segment, frame), written, strict=False):
                    if found != self._revisits.mended(record) or not digest_holds(found):
                        raise damage_error(self._archive, path, f"it differs from {pack_name(segment)}")
                    if is_response(record):
                        old_offsets.append(frame.offset)
                        offsets.append(place.offset)
                        lengths.append(place.length)
        self._moves[segment] = old_offsets, offsets, lengths

    def finish(self, days: Iterable[ArchivedDay]) -> None:
        """Points all the month's days to the new segments, and removes the packs. No crawl of it may be running."""
        for day in days:
            day.repoint(self._moved)
        for segment in reversed(self._packed):  # a pack may need earlier ones
            self._archive.remove(f"{self._month}/{pack_name(segment)}")

    def _moved(self, record: Record) -> Record:
        if record.segment not in self._moves:
            return record
        old_offsets, offsets, lengths = self._moves[record.segment]
        if (number := index_in(old_offsets, record.offset)) is None:
            return record  # it was lost before the month was packed, and stays named as missing
        return Record(successor(record.segment), offsets[number], lengths[number])
