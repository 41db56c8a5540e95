"""A pack's format: a zstd frame for each response with the records before it, and then an index."""

import struct
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import IO, NamedTuple

import msgspec

from teiten.archive.day import PACK, SEGMENT
from teiten.archive.lines import check_format, damage_error
from teiten.archive.store import Archive
from teiten.page.compression import zstd

FORMAT = 1
_SKIPPABLE = 0x184D2A50  # so that the whole file is a zstd stream
_ENDING = struct.Struct("<IIQ")
_Parameter = zstd.CompressionParameter


class Place(NamedTuple):
    """Where a record lay before it was packed, which is where manifests go on pointing."""

    segment: str
    offset: int


class Frame(NamedTuple):
    offset: int  # in the segment, of its last record
    length: int
    base: Place | None
    depth: int  # how many frames a reader needs, if later copies are to be packed against this one; or 0
    page: int  # the same for copies of one page


class _Index(msgspec.Struct):
    format: int
    segments: list[str]
    frames: list[int]  # six numbers for each


def pack_name(segment: str) -> str:
    return segment.removesuffix(SEGMENT) + PACK


def segment_name(pack: str) -> str:
    return pack.removesuffix(PACK) + SEGMENT


def index_in(offsets: Sequence[int], offset: int) -> int | None:
    """They are in rising order."""
    number = bisect_left(offsets, offset)
    return number if number < len(offsets) and offsets[number] == offset else None


def compressed(records: bytes, base: bytes | None) -> bytes:
    options: dict[int, int] = {_Parameter.checksum_flag: 1, _Parameter.compression_level: 3 if base else 6}
    if not base:
        return zstd.compress(records, options=options)
    # Without these two a low level sees only the end of the base, and a high one takes ten times as long.
    options[_Parameter.enable_long_distance_matching] = 1
    options[_Parameter.window_log] = max(10, (len(base) + len(records)).bit_length())
    return zstd.compress(records, options=options, zstd_dict=zstd.ZstdDict(base, is_raw=True).as_prefix)


class PackWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._frames = stream, array("Q")
        self._segments: dict[str, int] = {}

    def add(self, frame: Frame, data: bytes) -> None:
        number = self._segments.setdefault(frame.base.segment, len(self._segments) + 1) if frame.base else 0
        at = frame.base.offset if frame.base else 0
        self._frames.extend((frame.offset, frame.length, number, at, frame.depth, frame.page))
        self._stream.write(data)

    def finish(self) -> None:
        index = compressed(msgspec.json.encode(_Index(FORMAT, list(self._segments), self._frames.tolist())), None)
        self._stream.write(index + _ENDING.pack(_SKIPPABLE, 8, len(index)))


class Pack:
    """One that is open for reading."""

    def __init__(self, archive: Archive, path: str, stream: IO[bytes]) -> None:
        self._archive, self._path, self._stream = archive, path, stream
        try:
            end = stream.seek(0, 2) - _ENDING.size
            mark, _, length = _ENDING.unpack(self._read(max(end, 0), _ENDING.size))
            if mark != _SKIPPABLE or length > end:
                raise ValueError
            check_format(archive, path, text := zstd.decompress(self._read(end - length, length)), FORMAT)
            index = msgspec.json.decode(text, type=_Index)
        except (struct.error, zstd.ZstdError, ValueError):
            raise damage_error(archive, path, "its index is cut or fails its checksum") from None
        self._segments, self._frames = index.segments, array("Q", index.frames)
        self._offsets, self._positions = self._frames[::6], array("Q", accumulate(self._frames[1::6], initial=0))

    def __iter__(self) -> Iterator[Frame]:
        return map(self._frame, range(len(self._offsets)))

    def frame(self, offset: int) -> Frame:
        if (number := index_in(self._offsets, offset)) is None:
            raise damage_error(self._archive, self._path, "it lacks a record")
        return self._frame(number)

    def records(self, frame: Frame, base: bytes | None) -> bytes:
        data = self._read(self._positions[bisect_left(self._offsets, frame.offset)], frame.length)
        try:
            return zstd.decompress(data, zstd_dict=zstd.ZstdDict(base, is_raw=True).as_prefix if base else None)
        except zstd.ZstdError:
            raise damage_error(self._archive, self._path, "a record is cut or fails its checksum") from None

    def close(self) -> None:
        self._stream.close()

    def _frame(self, number: int) -> Frame:
        offset, length, segment, at, depth, page = self._frames[number * 6 : number * 6 + 6]
        return Frame(offset, length, Place(self._segments[segment - 1], at) if segment else None, depth, page)

    def _read(self, position: int, length: int) -> bytes:
        with self._archive.trying("read", self._path):
            self._stream.seek(position)
            return self._stream.read(length)
