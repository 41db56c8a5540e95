"""Gzipped JSON Lines files that begin with their format's version."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from isal import igzip, isal_zlib

from teiten.archive.store import Archive
from teiten.archive.warc import InflateError
from teiten.errors import ArchiveError, DamageError
from teiten.model import from_json

_CHUNK = 1 << 18


def check_format(archive: Archive, path: str, header: bytes, known: int) -> None:
    if (found := from_json(header)["format"]) > known:
        raise ArchiveError(
            f"{archive.full(path)} is in format {found}, and this teiten reads up to {known}. Upgrade teiten."
        )


def read_lines(archive: Archive, path: str, known_format: int) -> Iterator[bytes]:
    with archive.open(path) as stream, archive.trying("read", path):
        try:
            with igzip.open(stream, "rb") as lines:  # type: ignore[no-untyped-call]
                check_format(archive, path, header := lines.readline(), known_format)
                yield header
                yield from lines
        except (igzip.BadGzipFile, InflateError, EOFError, ValueError) as error:
            raise damage_error(archive, path, error) from None


def damage_error(archive: Archive, path: str, cause: object) -> DamageError:
    return DamageError(f"{archive.full(path)} is damaged ({cause}).")


@contextmanager
def write_lines(archive: Archive, path: str) -> Iterator[Callable[[bytes], None]]:
    with archive.replacing(path) as stream:
        deflater, pending = isal_zlib.compressobj(2, wbits=31), bytearray()

        def write(line: bytes) -> None:
            if len(line) > _CHUNK:  # a large site's plan is not copied
                stream.writelines(map(deflater.compress, (pending, line)))
                pending.clear()
            else:
                pending.extend(line)
            pending.extend(b"\n")
            if len(pending) > _CHUNK:
                stream.write(deflater.compress(pending))
                pending.clear()

        yield write
        stream.write(deflater.compress(pending) + deflater.flush())
