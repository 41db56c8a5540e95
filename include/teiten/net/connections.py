"""Kept connections to one origin, directly or through a proxy."""

import http.client
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from ssl import SSLContext, SSLEOFError
from typing import Any, cast

from requests.utils import DEFAULT_CA_BUNDLE_PATH, get_auth_from_url
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.exceptions import HTTPError, ProxyError
from urllib3.util import create_urllib3_context, make_headers, parse_url

from teiten.net.address_policy import addresses_of
from teiten.net.errors import RefusedError
from teiten.net.raw_response import RawResponse

Permits = Callable[[str, int, str], bool]
"""Whether a host may be reached, at this port and this IP address."""
_READING_CERTIFICATES = threading.Lock()


class ConnectionPool:
    """The connections to one origin. Safe to share between threads.

    requests and urllib3's own pools quote an address anew, as in %7e and |, and shops then answer with another page.
    A proxy looks the host up itself, so there `permits` can only judge what the name stands for here.
    """

    def __init__(self, origin: str, ca: str | None, proxy: str | None, timeout: float, permits: Permits | None) -> None:
        self._origin, self._proxy = parse_url(origin), parse_url(proxy) if proxy else None
        self._ca, self._timeout, self._permits = ca, timeout, permits
        self._idle: deque[HTTPConnection] = deque()
        user, password = get_auth_from_url(proxy or "")
        self._proxy_headers = make_headers(proxy_basic_auth=f"{user}:{password}") if user else {}
        relayed = proxy and self._origin.scheme == "http"
        self._cut = 0 if relayed else len(origin)  # a proxy is told the whole address, and a host only the path
        self._headers = {"Host": origin.partition("://")[2], **(self._proxy_headers if relayed else {})}

    @contextmanager
    def exchange(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Iterator[RawResponse]:
        """Read the reply to its end, or leave by an exception."""
        request, connection = (method, url[self._cut :], {**self._headers, **headers}, body), None
        with suppress(IndexError):
            connection = self._idle.pop()
        try:
            if not (connection and (reply := self._on_a_kept(connection, *request))):
                connection = self._connect()
                reply = _ask(connection, *request)
            with reply:
                yield reply
        except BaseException:
            if connection:
                connection.close()
            raise
        self._idle.append(connection)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _on_a_kept(self, connection: HTTPConnection, *request: Any) -> RawResponse | None:
        """One that the server had given up on is no failure of this request."""
        with suppress(ConnectionError, SSLEOFError, http.client.BadStatusLine):
            if connection.sock and connection.is_connected:
                connection.sock.settimeout(self._timeout)
                return _ask(connection, *request)
        connection.close()
        return None

    def _connect(self) -> HTTPConnection:
        to = self._proxy or self._origin
        host, port = str(to.host).strip("[]"), to.port or (443 if to.scheme == "https" else 80)
        failure: Exception = RefusedError(
            f"{self._origin.host} is not at a public address, and TEITEN_ALLOW_PRIVATE does not allow it"
        )
        for address in self._addresses(host, port):
            connection = self._connection(address, port, host)
            try:
                connection.connect()
                return connection
            except (OSError, HTTPError, http.client.HTTPException) as error:
                failure = error
                if self._proxy and not connection.has_connected_to_proxy:
                    raise ProxyError("the proxy failed", error) from error
                connection.close()
        raise failure

    def _addresses(self, host: str, port: int) -> list[str]:
        """A guarded connection goes to the very address that was judged: a second look-up could give another."""
        if not self._permits:
            return [host]
        if self._proxy:
            name, at = str(self._origin.host), self._origin.port or (443 if self._origin.scheme == "https" else 80)
            return [host] * all(self._permits(name, at, address) for address in addresses_of(name.strip("[]")))
        found = (str(one[4][0]) for one in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return [address for address in found if self._permits(host, port, address)]

    def _connection(self, address: str, port: int, host: str) -> HTTPConnection:
        origin, proxy = self._origin, self._proxy
        options: dict[str, Any] = {"timeout": self._timeout, "proxy": proxy}
        connection: HTTPConnection
        if "https" in (origin.scheme, proxy and proxy.scheme):
            with _READING_CERTIFICATES:
                context = tls_context(self._ca)
            options |= {"proxy_config": ProxyConfig(context, False, None, None)} if proxy else {"server_hostname": host}
            connection = HTTPSConnection(address, port, ssl_context=context, **options)
        else:
            connection = HTTPConnection(address, port, **options)
        connection.response_class = RawResponse
        if proxy and origin.scheme == "https":
            connection.set_tunnel(str(origin.host), origin.port or 443, self._proxy_headers, str(proxy.scheme))
        return connection


@lru_cache(8)
def tls_context(ca: str | None) -> SSLContext:
    """Otherwise each new connection reads every certificate again, and some shops allow one request on each."""
    context = create_urllib3_context()
    context.load_verify_locations(ca or DEFAULT_CA_BUNDLE_PATH)
    return context


def _ask(connection: HTTPConnection, method: str, target: str, headers: Mapping[str, str], body: bytes) -> RawResponse:
    plain = http.client.HTTPConnection
    plain.putrequest(connection, method, target, skip_host=True, skip_accept_encoding=True)
    for name, value in headers.items():
        plain.putheader(connection, name, value)
    with suppress(BrokenPipeError):  # a server may answer and hang up before it has read a body
        connection.endheaders(body or None)
    return cast(RawResponse, plain.getresponse(connection))
