"""Feeds that are gzipped or zipped. A large one is kept that way, so that it is never whole in memory."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import IO, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from isal import isal_zlib

from teiten.errors import BodyTooLargeError, UnreadableError

LARGE = 8 << 20
MAX_PACKED = 256 << 20
MAX_UNPACKED = 4 << 30
BLOCK = 1 << 20
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_LAYERS = 3
_DAMAGE = (gzip.BadGzipFile, zlib.error, BadZipFile, RuntimeError)  # the last for a password or an unknown method


def kept_small(blocks: Iterable[bytes]) -> bytes:
    """The file as it is, or gzipped if it is large and not packed already."""
    kept, packer, size = BytesIO(), None, 0
    for block in blocks:
        kept.write(packer.compress(block) if packer else block)
        was_small, size = size <= LARGE, size + len(block)
        if was_small and size > LARGE and not (so_far := kept.getvalue()).startswith((GZIP, ZIP)):
            kept, packer = BytesIO(), isal_zlib.compressobj(2, wbits=31)
            kept.write(packer.compress(so_far))
        if kept.tell() > MAX_PACKED or size > MAX_UNPACKED:
            raise BodyTooLargeError(f"the feed is over the limit of {MAX_PACKED >> 20} MB gzipped, or of 4 GB")
    kept.write(packer.flush() if packer else b"")
    return kept.getvalue()


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise UnreadableError("the packed file is cut short") from None
    except _DAMAGE as error:
        raise UnreadableError(f"the packed file is cut short or cannot be opened ({error})") from None


def unpacked(content: bytes) -> IO[bytes]:
    """A workbook is a zip file too, and stays one."""
    stream: IO[bytes] = BytesIO(content)
    for _ in range(_LAYERS):
        magic = stream.read(4)
        stream.seek(0)
        if magic.startswith(GZIP):
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream))
        elif magic == ZIP and "[Content_Types].xml" not in (folder := ZipFile(stream)).namelist():
            files = [name for name in folder.namelist() if not (name.endswith("/") or name.startswith("__MACOSX"))]
            if "mimetype" in files:
                raise UnreadableError("it is an OpenDocument file; save it as .xlsx or CSV")
            if len(files) != 1:
                raise UnreadableError(f"the zip file holds {len(files):,} files, and a feed is one")
            stream = folder.open(files[0])
        else:
            break
    stream.seek(0)
    return stream


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while block := stream.read(BLOCK):
        if (size := size + len(block)) > MAX_UNPACKED:
            raise UnreadableError("the feed unpacks to more than the limit of 4 GB")
        yield block


def rewritten(content: bytes, change: Callable[[bytes], bytes]) -> bytes:
    """A packed file, with `change` made to whole lines or elements in it. The same bytes if it makes none."""
    changed, out = False, BytesIO()

    def copy(source: IO[bytes], target: IO[bytes]) -> None:
        nonlocal changed
        rest = b""
        for block in blocks_of(source):
            block = rest + block
            end = block.rfind(b"\n") + 1 or block.rfind(b"><") + 1 or len(block)
            target.write(new := change(block[:end]))
            changed, rest = changed or new != block[:end], block[end:]
        target.write(new := change(rest))
        changed |= new != rest

    with unpacking():
        if content.startswith(GZIP):
            with gzip.GzipFile("", "wb", 1, out, mtime=0) as packer:
                copy(unpacked(content), cast(IO[bytes], packer))
        else:
            with ZipFile(BytesIO(content)) as old, ZipFile(out, "w", ZIP_DEFLATED) as new:
                for name in old.namelist():
                    with old.open(name) as source, new.open(name, "w") as target:
                        copy(source, target)
    return out.getvalue() if changed else content
