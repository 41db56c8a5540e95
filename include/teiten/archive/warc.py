"""WARC 1.1 records, each in a gzip member of its own."""

import os
import random
import re
import zlib
from base64 import b32encode
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha1
from io import BytesIO
from typing import IO, NamedTuple, cast
from uuid import UUID

from isal import isal_zlib

from teiten.model import Request, Response
from teiten.page.compression import decompress

GZIP = 31
_PIECE = 4 << 20
_READ = 64 << 10
InflateError = cast(type[Exception], isal_zlib.error)  # its stubs call the class an instance
# The body is stored with its chunks joined, so it is framed afresh; the rest of these can hold a session.
_LEFT_OUT = re.compile(r"^(transfer-encoding|content-length)$|cookie|token|auth|session|secret|api-?key")
_IDS = random.Random()  # uuid4 asks the kernel each time
os.register_at_fork(after_in_child=_IDS.seed)
_LINE_BREAKS = re.compile(r"[\r\n]+[ \t]*")
_REFERRING = {
    "WARC-Refers-To-Date": "WARC-Date",
    "WARC-Payload-Digest": "WARC-Payload-Digest",
    "WARC-Refers-To-Target-URI": "WARC-Target-URI",
}


class Revisit(NamedTuple):
    """An answer whose content an earlier record holds."""

    url: str
    original: str  # as `reference_to` gives it
    not_modified: bool


def info_record(filename: str, moment: datetime) -> bytes:
    block = b"software: teiten\r\nformat: WARC File Format 1.1\r\n"
    own = {"WARC-Filename": filename, "Content-Type": "application/warc-fields"}
    return _record("warcinfo", moment, own, [block], level=1)


def exchange_records(
    request: Request, answer: Response | Revisit, moment: datetime, moved: bool = False
) -> tuple[bytes, bytes]:
    """What leads up to the answer's record, and that record.

    The request has none of its headers, and several redirects stand as one, since both may hold a session.
    """
    before = b""
    if answer.url != request.url:
        status = (301, "Moved Permanently") if moved else (302, "Found")
        before = b"".join(
            exchange_records(request, Response(request.url, *status, {"location": answer.url}, b"", b""), moment)
        )
        request = Request(answer.url)
    own = {"WARC-Target-URI": answer.url}
    # A GET would add nothing to its revisit record, and half as much again to a quiet night.
    if answer.url.startswith("http") and not (isinstance(answer, Revisit) and request.method == "GET"):
        own["WARC-Concurrent-To"] = _new_id()  # pywb pairs two records only if the second names the first
        before += _request_record(request, own["WARC-Concurrent-To"], moment)
    if isinstance(answer, Revisit):
        profile = "server-not-modified" if answer.not_modified else "identical-payload-digest"
        own |= {"WARC-Profile": f"http://netpreserve.org/warc/1.1/revisit/{profile}"}
        own |= dict(zip(_REFERRING, answer.original.split(" ", 2), strict=True))
        return before, _record("revisit", moment, own, [b""], level=1)
    return before, _response_record(answer, own, moment)


def reference_to(record: bytes) -> str:
    """What a revisit record has to say of this response record."""
    return " ".join(field_of(record, name) for name in _REFERRING.values())


def field_of(record: bytes, name: str) -> str:
    """Of its WARC header; empty if it has none."""
    head = record[: record.index(b"\r\n\r\n") + 2]
    return head.partition(f"\r\n{name}: ".encode())[2].partition(b"\r\n")[0].decode()


def _request_record(request: Request, its_id: str, moment: datetime) -> bytes:
    _, _, host, path = request.url.split("/", 3)
    head = f"{request.method} /{path} HTTP/1.1\r\nHost: {host}\r\n"
    if request.body:
        kind = "application/json" if request.body.lstrip()[:1] in b"{[" else "application/x-www-form-urlencoded"
        head += f"Content-Type: {kind}\r\nContent-Length: {len(request.body)}\r\n"
    own = {
        "WARC-Target-URI": request.url,
        "WARC-Record-ID": its_id,
        "Content-Type": "application/http; msgtype=request",
    }
    return _record("request", moment, own, [f"{head}\r\n".encode(), request.body], level=1)


def _response_record(response: Response, own: dict[str, str], moment: datetime) -> bytes:
    lines = [f"HTTP/1.1 {response.status} {response.reason}"]
    lines += [f"{name}: {value}" for name, value in response.headers.items() if not _LEFT_OUT.search(name)]
    lines += [f"content-length: {len(response.wire)}"]
    head = "".join(_LINE_BREAKS.sub(" ", line) + "\r\n" for line in lines).encode("latin-1", "replace")
    own |= {"WARC-Payload-Digest": sha1_label(response.wire), "Content-Type": "application/http; msgtype=response"}
    packed_already = "content-encoding" in response.headers or response.wire.startswith((b"\x1f\x8b", b"PK"))
    return _record("response", moment, own, [head, b"\r\n", response.wire], level=0 if packed_already else 2)


def unpack(member: bytes) -> bytes | None:
    """A whole member's record, or None where gzip's checksum or length disagrees."""
    try:
        return isal_zlib.decompress(member, GZIP)
    except InflateError:
        return None


def as_member(record: bytes) -> bytes:
    return isal_zlib.compress(record, 2, GZIP)


def members(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each one's length and its record. Raises InflateError or EOFError at one that is damaged or cut."""
    data = stream.read(_READ)
    while data:
        inflater, parts, length = isal_zlib.decompressobj(GZIP), [], 0
        while not inflater.eof:
            if not data:
                raise EOFError
            parts.append(inflater.decompress(data))
            length += len(data) - len(inflater.unused_data)
            data = inflater.unused_data or stream.read(_READ)
        yield length, b"".join(parts)


def whole_members(stream: IO[bytes]) -> int:
    """How many of the leading bytes are complete gzip members."""
    whole = 0
    with suppress(InflateError, EOFError):
        for length, _ in members(stream):
            whole += length
    return whole


def digest_holds(record: bytes) -> bool:
    head, _, rest = record.partition(b"\r\n\r\n")
    return f"\r\nWARC-Block-Digest: {sha1_label(rest[:-4])}\r\n".encode() in head


def read_response(record: bytes, url: str, encoding: str | None = None) -> Response:
    http_at = record.index(b"\r\n\r\n") + 4
    body_at = record.index(b"\r\n\r\n", http_at) + 4
    status_line, *lines = record[http_at : body_at - 4].decode("latin-1").split("\r\n")
    _, status, reason = status_line.split(" ", 2)
    headers = dict(line.split(": ", 1) for line in lines)
    wire = record[body_at:-4]
    content = decompress(wire, headers.get("content-encoding", ""))
    return Response(url, int(status), reason, headers, wire, content, encoding)


def _record(kind: str, moment: datetime, own: dict[str, str], block: list[bytes], level: int) -> bytes:
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": own.get("WARC-Record-ID") or _new_id(),
        "WARC-Date": moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        **own,
        "WARC-Block-Digest": sha1_label(*block),
        "Content-Length": sum(map(len, block)),
    }
    head = "WARC/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in fields.items()) + "\r\n"
    # isal has no level that only stores, and its lowest makes a packed body larger.
    library, parts = isal_zlib if level else zlib, (head.encode(), *block, b"\r\n\r\n")
    if len(block[-1]) < _PIECE:
        member: bytes = library.compress(b"".join(parts), level, GZIP)
        return member
    packer, out = library.compressobj(level, wbits=GZIP), BytesIO()  # a large feed is not copied whole
    for part in (memoryview(one) for one in parts):
        out.writelines(packer.compress(part[at : at + _PIECE]) for at in range(0, len(part), _PIECE))
    out.write(packer.flush())
    return out.getvalue()


def _new_id() -> str:
    return f"<urn:uuid:{UUID(int=_IDS.getrandbits(128), version=4)}>"


def sha1_label(*parts: bytes) -> str:
    hashed = sha1(usedforsecurity=False)
    for part in parts:
        hashed.update(part)
    return "sha1:" + b32encode(hashed.digest()).decode()
