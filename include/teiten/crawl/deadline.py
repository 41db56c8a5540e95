"""Connections with a deadline for a whole response. requests times each read alone, so a slow drip would never end."""

import http.client
import io
import socket
import time
from contextvars import ContextVar
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection

deadline: ContextVar[float] = ContextVar("deadline")
reused: ContextVar[bool] = ContextVar("reused")
"""Set it before a request; opening a new connection clears it."""
http.client._MAXHEADERS = 1000  # type: ignore[attr-defined]  # shops send over 100, one for each cookie


class _Reader(io.RawIOBase):
    def __init__(self, sock: socket.socket, raw: io.RawIOBase) -> None:
        self._sock, self._raw, self._deadline = sock, raw, deadline.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError("timed out")
        self._sock.settimeout(left)
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_Reader(sock, self.fp.detach()), 1 << 16)

    def _read_status(self) -> tuple[str, int, str]:
        """http.client takes "103 Early Hints" for the answer, and the next request would then get this one's page."""
        while True:
            line: tuple[str, int, str] = super()._read_status()  # type: ignore[misc]
            if not 102 <= line[1] < 200:
                return line
            http.client.parse_headers(self.fp)


class Http(HTTPConnection):
    response_class = _Response

    def _new_conn(self) -> socket.socket:
        reused.set(False)
        return super()._new_conn()


class Https(HTTPSConnection, Http):
    pass


class HttpPool(HTTPConnectionPool):
    ConnectionCls = Http


class HttpsPool(HTTPSConnectionPool):
    ConnectionCls = Https


def _with_deadline(manager: PoolManager) -> PoolManager:
    manager.pool_classes_by_scheme = {"http": HttpPool, "https": HttpsPool}
    return manager


class DeadlineAdapter(HTTPAdapter):
    """Set `deadline`, on the monotonic clock, before each request."""

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs)
        _with_deadline(self.poolmanager)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return _with_deadline(super().proxy_manager_for(proxy, **options))
