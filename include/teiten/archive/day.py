"""One site's day in the archive: its segments, the journals of its crawls, and its manifest."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from itertools import chain

from msgspec.structs import replace

from teiten.archive.lines import check_format, damage_error, read_lines, write_lines
from teiten.archive.manifest import FORMAT, Capture, End, Entry, Header, Line, Record, decode_line, encode_line
from teiten.archive.store import Archive
from teiten.archive.warc import whole_members
from teiten.errors import ColdError, DamageError

MANIFEST = "manifest.jsonl.gz"
JOURNAL = ".journal.jsonl"
SEGMENT = ".warc.gz"
PACK = ".pack"
DayFolders = dict[date, dict[str, int]]
_IN_A_DAY = re.compile(r"(\d{4}-\d\d)/(\d\d)/([^/]+)")


class ArchivedDay:
    def __init__(self, archive: Archive, site: str, day: date) -> None:
        self.archive, self.site, self.day = archive, site, day
        self.month = month_folder(site, day)
        self.folder = f"{self.month}/{day:%d}"
        self.manifest = f"{self.folder}/{MANIFEST}"

    def committed(self) -> Capture | None:
        """The capture as `store_raw` last committed it."""
        return _capture(self._manifest_lines()) if self.archive.exists(self.manifest) else None

    def so_far(self) -> Capture:
        """The capture with what crawls have added since. Hold the day's lock."""
        return _capture(self._lines(self.archive.sizes(self.folder)))

    def commit(self) -> None:
        """Take the journals into the manifest. Hold the day's lock."""
        sizes = self.archive.sizes(self.folder)
        journals = sorted(name for name in sizes if name.endswith(JOURNAL))
        if not journals:
            return
        self._write_manifest({*journals, *self.taken_in(sizes)}, self._lines(sizes))
        for name in journals:
            self.archive.remove(f"{self.folder}/{name}")

    def taken_in(self, sizes: dict[str, int]) -> list[str]:
        """The journals whose lines the manifest holds."""
        header = next(self._manifest_lines()) if MANIFEST in sizes else None
        return header.journals if isinstance(header, Header) else []

    def segments_named(self) -> set[str]:
        """By any line, of any pass. It needs no lock, since it mends nothing."""
        sizes = self.archive.sizes(self.folder)
        journals = (self._journal_lines(f"{self.folder}/{name}") for name in sizes if name.endswith(JOURNAL))
        lines = chain(self._manifest_lines() if MANIFEST in sizes else (), *journals)
        return {line.record.segment for line in lines if isinstance(line, Entry) and line.record}

    def begin_with(self, earlier: "ArchivedDay") -> None:
        """Put before the manifest's passes those that the day had under another name."""
        mine, theirs = (day.taken_in(self.archive.sizes(day.folder)) for day in (self, earlier))
        if not set(theirs) <= set(mine):
            self._write_manifest({*mine, *theirs}, chain(earlier._manifest_lines(), self._manifest_lines()))

    def repoint(self, moved: Callable[[Record], Record]) -> None:
        """Rewrite the manifest and the journals for records that lie elsewhere now."""

        def repointed(lines: Iterator[Line]) -> Iterator[Line]:
            for line in lines:
                yield replace(line, record=moved(line.record)) if isinstance(line, Entry) and line.record else line

        sizes = self.archive.sizes(self.folder)
        if MANIFEST in sizes:
            self._write_manifest(set(self.taken_in(sizes)), repointed(self._manifest_lines()))
        for path in (f"{self.folder}/{name}" for name in sizes if name.endswith(JOURNAL)):
            with self.archive.replacing(path) as stream:
                stream.writelines(encode_line(line) + b"\n" for line in repointed(self._journal_lines(path)))

    def last_serial(self) -> int:
        return max((int(name[:5]) for name in self.archive.sizes(self.folder) if name[:5].isdigit()), default=0)

    def _write_manifest(self, journals: set[str], lines: Iterator[Line]) -> None:
        with write_lines(self.archive, self.manifest) as write:
            write(encode_line(Header(FORMAT, sorted(journals))))
            for line in lines:
                if not isinstance(line, Header):
                    write(encode_line(line))

    def _manifest_lines(self) -> Iterator[Line]:
        try:
            yield from map(decode_line, read_lines(self.archive, self.manifest, FORMAT))
        except ColdError:
            raise
        except (ValueError, DamageError) as error:
            cause = error if isinstance(error, DamageError) else damage_error(self.archive, self.manifest, error)
            raise DamageError(f"{cause} Restore it from a backup.") from None

    def _lines(self, sizes: dict[str, int]) -> Iterator[Line]:
        taken_in: list[str] = []
        for line in self._manifest_lines() if MANIFEST in sizes else ():
            if isinstance(line, Header):
                taken_in = line.journals
            yield line
        for name in sorted(name for name in sizes if name.endswith(JOURNAL) and name not in taken_in):
            yield from self._recovered(name, sizes)

    def _recovered(self, journal: str, sizes: dict[str, int]) -> Iterator[Line]:
        """A journal's lines, less whatever a kill, a full disk or a power cut left half written."""
        path, segment = f"{self.folder}/{journal}", journal.removesuffix(JOURNAL) + SEGMENT
        size, journalled = sizes.get(segment, 0), 0

        def end(line: Line) -> int:
            record = line.record if isinstance(line, Entry) else None
            return record.offset + record.length if record and record.segment.endswith(segment) else 0

        ended = cache(lambda: any(isinstance(line, End) for line in self._journal_lines(path)))
        line = None
        for line in self._journal_lines(path):
            if (ends_at := end(line)) <= size or ended():
                journalled = max(journalled, ends_at)
                yield line
        if self.archive.is_folder and not isinstance(line, End) and journalled < size:
            self._trim(f"{self.folder}/{segment}", journalled, size)

    def _journal_lines(self, path: str) -> Iterator[Line]:
        with self.archive.open(path) as stream, self.archive.trying("read", path):
            for number, text in enumerate(stream):
                try:
                    if number == 0:
                        check_format(self.archive, path, text, FORMAT)
                    yield decode_line(text)
                except ValueError:
                    return  # End.total tells whether more than a torn last line went with it

    def _trim(self, path: str, sound: int, size: int) -> None:
        """Cut a torn last record off, since other WARC readers stop at one."""
        with self.archive.open(path) as stream, self.archive.trying("mend", path):
            stream.seek(sound)
            if (whole := sound + whole_members(stream)) < size:
                os.truncate(self.archive.full(path), whole)


def month_folder(site: str, day: date) -> str:
    return f"sites/{site}/{day:%Y-%m}"


def journal_of(segment: str) -> str:
    return segment.partition(".")[0] + JOURNAL


def captured_days(archive: Archive, site: str) -> list[date]:
    """Those that have a manifest."""
    return sorted(day for day, names in day_folders(archive, site).items() if MANIFEST in names)


def day_folders(archive: Archive, site: str, month: date | None = None) -> DayFolders:
    """The files of each day, with their sizes, from one listing."""
    found: DayFolders = {}
    within = f"{month:%Y-%m}/" if month else ""
    for path, size in archive.files(f"sites/{site}/{within}".rstrip("/")).items():
        if match := _IN_A_DAY.fullmatch(within + path):
            with suppress(ValueError):
                found.setdefault(date.fromisoformat(f"{match[1]}-{match[2]}"), {})[match[3]] = size
    return found


def _capture(lines: Iterator[Line]) -> Capture:
    capture = Capture()
    for line in lines:
        capture.apply(line)
    return capture
