"""Unpacks a body's content encodings, in bounded memory, and notices a stream that was cut."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import brotli
from isal import isal_zlib

from teiten.errors import BodyTooLargeError, CutBodyError

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
MAX_BODY = 64 << 20  # as it comes over the wire
MAX_CONTENT = 128 * 1024 * 1024
MAX_LAYERS = 5
# A decoder copies the input that follows a member, so input goes in by slices: many tiny members stay cheap.
_SLICE = 32 * 1024
_FIRST_SLICE = 1024 * 1024  # most bodies come out of it in one piece
_BROTLI_PIECE = 1024 * 1024
_CORRUPT: tuple[Any, ...] = (isal_zlib.error, brotli.error, zstd.ZstdError)


def decompress(wire: bytes, content_encoding: str, limit: int = MAX_CONTENT) -> bytes:
    """Labels that name no compression ("identity", "none", "utf-8") are passed over, as browsers do."""
    labels = [label for part in content_encoding.lower().split(",") if (label := part.strip()) in _UNPACKERS]
    if len(labels) > MAX_LAYERS:
        raise BodyTooLargeError(f"the body is compressed {len(labels)} times over; the limit is {MAX_LAYERS}")
    content = wire
    for label in reversed(labels):
        if content:
            content = _unpack(content, label, limit)
    if len(content) > limit:
        raise BodyTooLargeError(f"the body is larger than the limit of {limit:,} bytes")
    return content


def _unpack(packed: bytes, label: str, limit: int) -> bytes:
    pieces, size = [], 0
    try:
        for piece in _UNPACKERS[label](packed, limit):
            size += len(piece)
            if size > limit:
                raise BodyTooLargeError(f"the {label} body unpacks to more than the limit of {limit:,} bytes")
            pieces.append(piece)
    except _CORRUPT as error:
        raise CutBodyError(f"the {label} body is corrupt ({error})") from None
    except EOFError:
        raise CutBodyError(f"the {label} body ends early, after {len(packed):,} bytes") from None
    return b"".join(pieces)


def _members(decoder: Callable[[], Any], magic: tuple[bytes, ...], packed: bytes, limit: int) -> Iterator[bytes]:
    """Reads members for as long as the next bytes begin like one. Caches and proxies append comments."""
    position = 0
    while position == 0 or packed.startswith(magic, position):
        member = decoder()
        while not member.eof:
            part = packed[position : position + (_SLICE if position else _FIRST_SLICE)]
            if not part:
                raise EOFError
            position += len(part)
            piece = member.decompress(part, limit + 1)
            yield piece
            limit -= len(piece)
        position -= len(member.unused_data)


def _deflate(packed: bytes, limit: int) -> Iterator[bytes]:
    """The standard asks for a zlib wrapper, and many servers leave it off."""
    wrapped = packed[0] & 0x8F == 8 and int.from_bytes(packed[:2]) % 31 == 0
    return _members(partial(isal_zlib.decompressobj, 15 if wrapped else -15), (), packed, limit)


def _brotli(packed: bytes, limit: int) -> Iterator[bytes]:
    decoder = brotli.Decompressor()
    step = min(limit + 1, _BROTLI_PIECE)
    yield decoder.process(packed, output_buffer_limit=step)
    while not decoder.is_finished():
        piece = decoder.process(b"", output_buffer_limit=step)
        if not piece and not decoder.is_finished():
            raise EOFError
        yield piece


_gzip = partial(_members, partial(isal_zlib.decompressobj, 31), (b"\x1f\x8b",))
_ZSTD_MAGIC = (b"\x28\xb5\x2f\xfd", *(bytes([skippable]) + b"\x2a\x4d\x18" for skippable in range(0x50, 0x60)))
_UNPACKERS: dict[str, Callable[[bytes, int], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": partial(_members, zstd.ZstdDecompressor, _ZSTD_MAGIC),
}
