"""Reads one response within a deadline. A socket times each read alone, so a slow drip would never end."""

import http.client
import io
import re
import socket
import time
from contextvars import ContextVar
from typing import Any, cast

from teiten.net.errors import RefusedError
from teiten.page.compression import MAX_BODY

deadline: ContextVar[float] = ContextVar("deadline")
"""On the monotonic clock. Set it before a request."""
_STATUS = re.compile(r"\s*(HTTP/\S+)\s+([1-9]\d\d)\b(.*)")
_BLANK = " \t\r\n"
MAX_HEADERS = 1000  # shops send over 100, one for each cookie
MAX_LINE = 1 << 16
MAX_RESPONSE = 2 * MAX_BODY  # with its headers and the sizes of its chunks
SLACK = 0.02  # by which a deadline may be overrun, to save a system call on each quick read


class _DeadlineReader(io.RawIOBase):
    def __init__(self, sock: socket.socket) -> None:
        # The file keeps the socket open after http.client has let go of it.
        self._sock, self._raw, self._deadline = sock, sock.makefile("rb", buffering=0), deadline.get()
        self.room = MAX_RESPONSE

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        if abs((self._sock.gettimeout() or 0) - left) > SLACK:
            self._sock.settimeout(left)
        size = self._raw.readinto(buffer)
        self.room -= size or 0
        if self.room < 0:  # http.client takes a chunk of negative size for "all the rest", however much that is
            raise RefusedError(f"the answer is over the limit of {MAX_RESPONSE >> 20} MB")
        return size

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Socket:
    """Stands in for one where http.client makes its reader."""

    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock

    def makefile(self, _: str) -> io.BufferedReader:
        return io.BufferedReader(_DeadlineReader(self._sock), 1 << 16)


class RawResponse(http.client.HTTPResponse):
    """A response that reads its own head: http.client allows 100 headers, and drops all that follows an odd line."""

    def __init__(self, sock: socket.socket, debuglevel: int = 0, method: str | None = None) -> None:
        super().__init__(cast(socket.socket, _Socket(sock)), debuglevel, method)
        self._head_only = method == "HEAD"
        self.fields: dict[str, str] = {}
        """By their names in lower case, with repeated ones joined."""

    def begin(self) -> None:
        while True:  # "103 Early Hints" is not the answer, or the next request would get this one's page
            version, self.status, reason = self._status_line()
            pairs = self._head()
            if not 100 <= self.status < 200 or self.status == 101:
                break
        self.headers = self.msg = http.client.HTTPMessage()
        fields = self.fields
        for name, value in pairs:
            self.msg.set_raw(name, value)
            if name not in fields:
                fields[name] = value
            elif name != "location":
                fields[name] += f", {value}"
        self.reason, self.version = reason.strip(), 10 if version in ("HTTP/1.0", "HTTP/0.9") else 11
        bodiless = self.status in (101, 204, 304) or self._head_only
        self.chunked = not bodiless and fields.get("transfer-encoding", "").lower().endswith("chunked")
        self.chunk_left = None
        self.length = 0 if bodiless else None if self.chunked else _length(fields.get("content-length", ""))
        connection = fields.get("connection", "").lower()
        kept = "close" not in connection and (self.version == 11 or "keep-alive" in connection)
        self.will_close = not kept or (self.length is None and not self.chunked)

    def allow(self, size: int) -> None:
        """So many more bytes, for a body that is not kept as it comes."""
        if self.fp:
            cast(_DeadlineReader, self.fp.raw).room += size

    def _status_line(self) -> tuple[str, int, str]:
        if not (line := self.fp.readline(MAX_LINE).decode("latin-1")):
            raise http.client.RemoteDisconnected("the server hung up without an answer")
        if not (found := _STATUS.match(line)):
            raise http.client.BadStatusLine(line[:80])
        return found[1], int(found[2]), found[3]

    def _head(self) -> list[tuple[str, str]]:
        pairs: list[tuple[str, str]] = []
        for _ in range(MAX_HEADERS):
            if len(line := self.fp.readline(MAX_LINE + 1).decode("latin-1")) > MAX_LINE:
                raise http.client.LineTooLong("header line")
            if line in ("\r\n", "\n"):
                return pairs
            if not line:
                raise http.client.HTTPException("the answer ends within its headers")
            name, colon, value = line.partition(":")
            if line[0] in " \t" and pairs:
                pairs[-1] = pairs[-1][0], f"{pairs[-1][1]} {line.strip(_BLANK)}"
            elif colon and (name := name.strip(_BLANK)):
                pairs.append((name.lower(), value.strip(_BLANK)))
        raise http.client.HTTPException(f"the answer has more than {MAX_HEADERS:,} headers")


def _length(header: str) -> int | None:
    lengths = {part.strip() for part in header.split(",")}
    if len(lengths) > 1:
        raise http.client.HTTPException("the answer states two lengths")
    return int(length) if (length := lengths.pop()).isdecimal() else None
