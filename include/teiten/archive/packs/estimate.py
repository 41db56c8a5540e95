"""What packing would leave of a month, from a few pages of its first and its last day."""

from itertools import islice

from teiten.archive.day import MANIFEST, SEGMENT, ArchivedDay, DayFolders
from teiten.archive.manifest import Record
from teiten.archive.packs.frames import compressed
from teiten.archive.packs.packing import LARGEST_BASE
from teiten.archive.packs.recoding import decoded, is_response
from teiten.archive.segments import Segments
from teiten.archive.store import Archive

_SAMPLE, _RECORDS = 12, 100


def plain_bytes(files: dict[str, int]) -> int:
    return sum(size for name, size in files.items() if name.endswith(SEGMENT))


def share_left(archive: Archive, site: str, month: DayFolders) -> float:
    sizes = {day: size for day, files in sorted(month.items()) if MANIFEST in files and (size := plain_bytes(files))}
    if not sizes:
        return 1
    first, last = (ArchivedDay(archive, site, day) for day in (min(sizes), max(sizes)))
    left = _left(first, month[first.day], firsts := _own_records(first), {})
    later = _left(last, month[last.day], _own_records(last), firsts) / sizes[last.day] if len(sizes) > 1 else 0
    return (left + later * (sum(sizes.values()) - sizes[first.day])) / sum(sizes.values())


def _left(day: ArchivedDay, files: dict[str, int], records: dict[str, Record], bases: dict[str, Record]) -> float:
    """All that is not a page is requests and revisits, which shrink as the day's first ones do."""
    pages, first = sum(one.length for one in records.values()), min(name for name in files if name.endswith(SEGMENT))
    with Segments(day.archive, day.month) as segments:
        rest = [one for one in islice(segments.scan(f"{day.day:%d}/{first}"), _RECORDS) if not is_response(one[1])]
    share = len(compressed(b"".join(record for _, record in rest), None)) / max(sum(at.length for at, _ in rest), 1)
    return pages - _saved(day, records, bases) + (plain_bytes(files) - pages) * share


def _own_records(day: ArchivedDay) -> dict[str, Record]:
    entries = capture.entries() if (capture := day.committed()) else []
    return {one.key: one.record for one in entries if one.record and one.record.segment.startswith(f"{day.day:%d}/")}


def _saved(day: ArchivedDay, records: dict[str, Record], bases: dict[str, Record]) -> float:
    before = after = 0
    with Segments(day.archive, day.month, scattered=True) as segments:
        for key in list(records)[len(records) // _SAMPLE // 2 :: max(1, len(records) // _SAMPLE)]:
            page = decoded(segments.record(records[key]))
            base = decoded(segments.record(bases[key])) if key in bases and len(page) <= LARGEST_BASE else None
            before, after = before + records[key].length, after + len(compressed(page, base))
    return sum(one.length for one in records.values()) * (1 - after / before) if before else 0
