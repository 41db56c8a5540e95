"""Reads the records of a month's segments, packed or not."""

from collections.abc import Iterator
from typing import IO, Self

from teiten.archive.lines import damage_error
from teiten.archive.manifest import Record
from teiten.archive.packs.frames import Frame, Pack, Place, pack_name
from teiten.archive.packs.recoding import decoded, split
from teiten.archive.store import Archive
from teiten.archive.warc import InflateError, members, unpack
from teiten.errors import DamageError

_OPEN_PACKS = 16
_BROKEN = "a record is cut or fails its checksum"


class Segments:
    """For one thread. Segments are named from the month's folder."""

    def __init__(self, archive: Archive, month: str, *, scattered: bool = False) -> None:
        self._archive, self._month, self._scattered = archive, month, scattered
        self._plain: tuple[str, IO[bytes]] | None = None
        self._packs: dict[str, Pack] = {}

    def record(self, record: Record) -> bytes:
        """With its checksum verified."""
        if not (stream := self._plain_at(record.segment, record.offset)):
            return self.packed(record.segment, self.pack(record.segment).frame(record.offset))[-1]
        with self._archive.trying("read", self._path(record.segment)):
            member = stream.read(record.length)
        if not (unpacked := unpack(member)):
            raise damage_error(self._archive, self._path(record.segment), _BROKEN)
        return unpacked

    def base(self, place: Place) -> bytes:
        """A segment that was restored from a backup serves as well as its pack."""
        if stream := self._plain_at(*place):
            for _, record in self._members(place.segment, stream):
                return decoded(record)
            raise damage_error(self._archive, self._path(place.segment), _BROKEN)
        return self.packed(place.segment, self.pack(place.segment).frame(place.offset))[-1]

    def packed(self, segment: str, frame: Frame) -> list[bytes]:
        base = self.base(frame.base) if frame.base else None
        return list(split(self.pack(segment).records(frame, base)))

    def pack(self, segment: str) -> Pack:
        if not (pack := self._packs.pop(segment, None)):
            path = self._path(pack_name(segment))
            with self._archive.trying("read", path):
                pack = Pack(self._archive, path, self._archive.open(path, scattered=self._scattered, revisited=True))
            if len(self._packs) == _OPEN_PACKS:
                self._packs.pop(next(iter(self._packs))).close()
        self._packs[segment] = pack
        return pack

    def scan(self, segment: str) -> Iterator[tuple[Record, bytes]]:
        """Every record of one that is not packed."""
        with self._archive.open(self._path(segment)) as stream:
            at = 0
            for length, record in self._members(segment, stream):
                yield Record(segment, at, length), record
                at += length

    def _members(self, segment: str, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        with self._archive.trying("read", self._path(segment)):
            try:
                yield from members(stream)
            except (InflateError, EOFError):
                raise damage_error(self._archive, self._path(segment), _BROKEN) from None

    def _plain_at(self, segment: str, offset: int) -> IO[bytes] | None:
        """None if the segment is packed."""
        if not (self._plain and self._plain[0] == segment):
            if segment in self._packs:
                return None
            try:
                stream = self._archive.open(self._path(segment), scattered=self._scattered)
            except DamageError as error:
                if self._archive.exists(self._path(pack := pack_name(segment))):
                    return None
                raise DamageError(f"{error} Nor is there a pack, {pack}, in its place.") from None
            if self._plain:
                self._plain[1].close()
            self._plain = segment, stream
        with self._archive.trying("read", self._path(segment)):
            self._plain[1].seek(offset)
        return self._plain[1]

    def _path(self, name: str) -> str:
        return f"{self._month}/{name}"

    def close(self) -> None:
        if self._plain:
            self._plain[1].close()
        for pack in self._packs.values():
            pack.close()
        self._plain, self._packs = None, {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
