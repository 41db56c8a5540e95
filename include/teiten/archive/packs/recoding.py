"""Takes WARC records apart, and writes them again with their bodies unpacked."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from teiten.archive.warc import field_of, sha1_label
from teiten.errors import BodyTooLargeError, CutBodyError
from teiten.page.compression import decompress

_AS_IT_CAME = "Teiten-Original-Payload-Digest"
_ENCODING = re.compile(rb"\r\ncontent-encoding: ([^\r]*)")
_FRAMING = re.compile(rb"\r\ncontent-(encoding|length): [^\r]*")


def split(records: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(records):
        block_at = records.index(b"\r\n\r\n", at) + 4
        end = block_at + int(field_of(records[at:block_at], "Content-Length")) + 4
        yield records[at:end]
        at = end


def is_response(record: bytes) -> bool:
    return field_of(record, "WARC-Type") == "response"


def decoded(record: bytes) -> bytes:
    """Two gzipped bodies share next to nothing, however alike their pages are."""
    if is_response(record):
        head, http, body = record[:-4].split(b"\r\n\r\n", 2)
        if encoding := _ENCODING.search(http):
            with suppress(BodyTooLargeError, CutBodyError):  # such a body is kept as it came
                content = decompress(body, encoding[1].decode("latin-1"))
                block = b"%s\r\ncontent-length: %d\r\n\r\n%s" % (_FRAMING.sub(b"", http), len(content), content)
                fields = {
                    "WARC-Payload-Digest": sha1_label(content),
                    "WARC-Block-Digest": sha1_label(block),
                    "Content-Length": str(len(block)),
                    _AS_IT_CAME: field_of(record, "WARC-Payload-Digest"),
                }
                return b"%s\r\n\r\n%s\r\n\r\n" % (_with_fields(head, fields), block)
    return record


class Revisits:
    """A revisit record names its page by the payload's digest, which decoding has changed. Give records in order."""

    def __init__(self) -> None:
        self._digests: dict[str, str] = {}

    def mended(self, record: bytes) -> bytes:
        digest = field_of(record, "WARC-Payload-Digest")
        if earlier := field_of(record, _AS_IT_CAME):
            self._digests[field_of(record, "WARC-Date") + earlier] = digest
        elif now := self._digests.get(field_of(record, "WARC-Refers-To-Date") + digest):
            head, _, rest = record.partition(b"\r\n\r\n")
            return b"%s\r\n\r\n%s" % (_with_fields(head, {"WARC-Payload-Digest": now}), rest)
        return record


def _with_fields(head: bytes, fields: Mapping[str, str]) -> bytes:
    version, *lines = head.decode().split("\r\n")
    merged = dict(line.split(": ", 1) for line in lines) | dict(fields)
    return "\r\n".join([version, *(f"{name}: {value}" for name, value in merged.items())]).encode()
