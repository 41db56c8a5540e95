"""Turns a month's segments into packs. Manifests stay as they are, so it can be cut off at any point."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256

from teiten.archive.lines import damage_error
from teiten.archive.manifest import Record
from teiten.archive.packs.frames import Frame, PackWriter, Place, compressed, pack_name
from teiten.archive.packs.recoding import decoded, is_response
from teiten.archive.segments import Segments
from teiten.archive.store import Archive
from teiten.archive.warc import digest_holds, field_of
from teiten.errors import DamageError
from teiten.model import digest

LARGEST_BASE = 32 << 20  # a larger page is packed by itself, to bound memory
_DEEPEST = 4
_GROUP = 256 << 10
_LITTLE = 1000


class MonthPacker:
    """Give it the month's segments in the order that they were written, the packed ones too."""

    def __init__(self, archive: Archive, month: str) -> None:
        self._archive, self._month = archive, month
        self._bases: dict[int, tuple[Place, int]] = {}

    def learn(self, segment: str) -> None:
        """The pages of a pack that later copies can be packed against."""
        with Segments(self._archive, self._month) as segments:
            self._bases.update(
                (one.page, (Place(segment, one.offset), one.depth)) for one in segments.pack(segment) if one.depth
            )

    def pack(self, segment: str) -> None:
        """The segment goes only once its pack has been read back, and holds the same."""
        path, expected, found = f"{self._month}/{pack_name(segment)}", sha256(), sha256()
        packed_before = self._last_offset(segment)
        with Segments(self._archive, self._month) as segments:
            with self._archive.replacing(path) as stream:
                writer, last = PackWriter(stream), None
                for last, records in self._groups(segments, segment):
                    expected.update(b"%d " % last.offset + b"".join(records))
                    writer.add(*self._frame(segments, last, records))
                if (last.offset if last else -1) < packed_before:
                    raise damage_error(self._archive, f"{self._month}/{segment}", "it holds less than its pack")
                writer.finish()
            for frame in segments.pack(segment):
                found.update(b"%d " % frame.offset + b"".join(segments.packed(segment, frame)))
        if found.digest() != expected.digest():
            raise damage_error(self._archive, path, "it does not hold what was just written to it")
        self._archive.remove(f"{self._month}/{segment}")
        self.learn(segment)

    def _last_offset(self, segment: str) -> int:
        """In a pack that is there already, as after an interruption or a restore."""
        with suppress(DamageError), Segments(self._archive, self._month) as segments:
            return max((frame.offset for frame in segments.pack(segment)), default=-1)
        return -1

    def _groups(self, segments: Segments, segment: str) -> Iterator[tuple[Record, list[bytes]]]:
        records, size, last = [], 0, None
        for last, record in segments.scan(segment):
            if not digest_holds(record):
                raise damage_error(self._archive, f"{self._month}/{segment}", "a digest differs")
            records.append(decoded(record))
            size += len(record)
            if is_response(record) or size > _GROUP:
                yield last, records
                records, size = [], 0
        if last and records:
            yield last, records

    def _frame(self, segments: Segments, last: Record, records: list[bytes]) -> tuple[Frame, bytes]:
        page = _page(records) if is_response(records[-1]) and len(records[-1]) <= LARGEST_BASE else 0
        place, depth, base = None, 0, None
        if page in self._bases:
            with suppress(DamageError):  # a sound page is not made to depend on a damaged one
                base = segments.base(self._bases[page][0])
                place, depth = self._bases[page]
        data = compressed(b"".join(records), base)
        # A page that has come to differ much, as after a redesign, takes the earlier copy's place.
        serves = page and (not base or (depth < _DEEPEST and len(data) > _LITTLE + last.length / 10))
        return Frame(last.offset, len(data), place, depth + 1 if serves else 0, page if serves else 0), data


def _page(records: list[bytes]) -> int:
    """By the address, the request's body and the status."""
    *before, response = records
    asked = [field_of(one, "WARC-Block-Digest") for one in before[-1:] if field_of(one, "WARC-Type") == "request"]
    status_at = response.index(b"\r\n\r\n") + len(b"\r\n\r\nHTTP/1.1 ")
    return int(
        digest(f"{field_of(response, 'WARC-Target-URI')} {asked} {response[status_at : status_at + 3]!r}")[:13], 16
    )
