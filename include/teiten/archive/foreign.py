"""Reads the responses in other tools' WARC and WACZ files."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders

from teiten.errors import UsageError
from teiten.page.compression import MAX_BODY


@dataclass(frozen=True)
class ForeignRecord:
    kind: str  # response, revisit or request
    id: str
    paired_with: str
    url: str
    at: datetime
    payload_digest: str
    start_line: str  # a response's status and reason, or a request's method
    headers: dict[str, str]
    body: bytes
    fault: str  # why the body is not whole


def foreign_records(file: Path) -> Iterator[ForeignRecord]:
    try:
        if file.suffix.lower() in (".wacz", ".zip"):
            with zipfile.ZipFile(file) as bundle:
                for name in sorted(name for name in bundle.namelist() if name.endswith((".warc", ".warc.gz"))):
                    with bundle.open(name) as stream:
                        yield from _records(stream)
        else:
            with file.open("rb") as stream:
                yield from _records(stream)
    except (OSError, EOFError, ValueError, zlib.error, zipfile.BadZipFile, ArchiveLoadFailed) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:100]
        raise UsageError(f"{file} cannot be read as WARC: {cause}. Nothing was imported.") from None


def _records(stream: IO[bytes]) -> Iterator[ForeignRecord]:
    packed = stream.read(2) == b"\x1f\x8b"
    stream.seek(0)
    # Unpacked here, since warcio refuses a file that was gzipped whole and keeps quiet about one that is cut.
    for record in ArchiveIterator(_Strict(gzip.GzipFile(fileobj=stream)) if packed else stream):
        if record.rec_type == "revisit" or (record.rec_type in ("response", "request") and record.http_headers):
            yield _record(record)


class _Strict:
    """warcio takes EOFError for the end of the file."""

    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream, self.tell = stream, stream.tell

    def read(self, size: int = -1) -> bytes:
        try:
            return self._stream.read(size)
        except EOFError:
            raise ValueError("it is cut short") from None


def _record(record: Any) -> ForeignRecord:
    own, http = record.rec_headers, record.http_headers or StatusAndHeaders("", [])  # a revisit need have none
    headers = {name.lower(): value for name, value in http.headers}
    chunked = "chunked" in headers.get("transfer-encoding", "").lower()
    body = (ChunkedDataReader(record.raw_stream) if chunked else record.raw_stream).read(MAX_BODY + 1)
    fault = (
        "the other tool cut it short" if own.get("WARC-Truncated") or (not chunked and record.raw_stream.limit) else ""
    )
    at = datetime.fromisoformat(own.get("WARC-Date", ""))
    return ForeignRecord(
        kind=record.rec_type,
        id=own.get("WARC-Record-ID", ""),
        paired_with=own.get("WARC-Concurrent-To", ""),
        url=own.get("WARC-Target-URI", ""),
        at=at if at.tzinfo else at.replace(tzinfo=UTC),
        payload_digest=own.get("WARC-Payload-Digest", ""),
        start_line=http.protocol if record.rec_type == "request" else http.statusline,
        headers=headers,
        body=body,
        fault=f"the body is over the limit of {MAX_BODY >> 20} MB" if len(body) > MAX_BODY else fault,
    )
