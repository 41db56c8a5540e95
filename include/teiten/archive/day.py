"""One site's day in the archive: its segments, the journals of its crawls, and its manifest."""

import os
import re
from collections.abc import Iterator
from datetime import date

from teiten.archive.lines import check_format, damaged, read_lines, write_lines
from teiten.archive.manifest import FORMAT, Capture, End, Entry, Header, Line, decode_line, encode_line
from teiten.archive.store import Archive
from teiten.archive.warc import whole_members

MANIFEST = "manifest.jsonl.gz"
JOURNAL = ".journal.jsonl"
SEGMENT = ".warc.gz"
_MONTH = re.compile(r"\d{4}-\d\d")


class ArchivedDay:
    def __init__(self, archive: Archive, site: str, day: date) -> None:
        self.archive, self.site, self.day = archive, site, day
        self.month = f"sites/{site}/{day:%Y-%m}"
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
        with write_lines(self.archive, self.manifest) as write:
            write(encode_line(Header(FORMAT, journals)))
            for line in self._lines(sizes):
                if not isinstance(line, Header):
                    write(encode_line(line))
        for name in journals:
            self.archive.remove(f"{self.folder}/{name}")

    def last_serial(self) -> int:
        return max((int(name[:5]) for name in self.archive.sizes(self.folder) if name[:5].isdigit()), default=0)

    def _manifest_lines(self) -> Iterator[Line]:
        try:
            yield from map(decode_line, read_lines(self.archive, self.manifest, FORMAT))
        except ValueError as error:
            raise damaged(self.archive, self.manifest, error) from None

    def _lines(self, sizes: dict[str, int]) -> Iterator[Line]:
        taken_in: list[str] = []
        for line in self._manifest_lines() if MANIFEST in sizes else ():
            if isinstance(line, Header):
                taken_in = line.journals
            yield line
        for name in sorted(name for name in sizes if name.endswith(JOURNAL) and name not in taken_in):
            yield from self._recovered(name, sizes)

    def _recovered(self, journal: str, sizes: dict[str, int]) -> list[Line]:
        """A journal's lines, less whatever a kill, a full disk or a power cut left half written."""
        lines = list(self._journal_lines(f"{self.folder}/{journal}"))
        if lines and isinstance(lines[-1], End):
            return lines
        segment = journal.removesuffix(JOURNAL) + SEGMENT
        size = sizes.get(segment, 0)

        def end(line: Line) -> int:
            record = line.record if isinstance(line, Entry) else None
            return record.offset + record.length if record and record.segment.endswith(segment) else 0

        lines = [line for line in lines if end(line) <= size]
        if self.archive.is_folder and (journalled := max(map(end, lines), default=0)) < size:
            self._trim(f"{self.folder}/{segment}", journalled, size)
        return lines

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
            if (whole := sound + whole_members(stream.read())) < size:
                os.truncate(self.archive.full(path), whole)


def captured_days(archive: Archive, site: str) -> list[date]:
    """Those that have a manifest."""
    found: list[date] = []
    for month in sorted(filter(_MONTH.fullmatch, archive.sizes(f"sites/{site}"))):
        days = (
            date.fromisoformat(f"{month}-{name}") for name in archive.sizes(f"sites/{site}/{month}") if name.isdigit()
        )
        found += sorted(day for day in days if archive.exists(ArchivedDay(archive, site, day).manifest))
    return found


def _capture(lines: Iterator[Line]) -> Capture:
    capture = Capture()
    for line in lines:
        capture.apply(line)
    return capture
