"""Kept connections to a host. requests sets up their TLS and their proxy, once; an exchange then uses them directly."""

import http.client
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from ssl import SSLEOFError
from typing import Any, cast

from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool, PoolManager
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, ProxyError
from urllib3.util import create_urllib3_context
from urllib3.util.proxy import connection_requires_http_tunnel

from teiten.crawl.reply import Reply


class Http(HTTPConnection):
    response_class = Reply


class Https(HTTPSConnection, Http):
    pass


class HttpPool(HTTPConnectionPool):
    ConnectionCls = Http


class HttpsPool(HTTPSConnectionPool):
    ConnectionCls = Https


def _with_our_pools(manager: PoolManager) -> PoolManager:
    manager.pool_classes_by_scheme = {"http": HttpPool, "https": HttpsPool}
    return manager


class Adapter(HTTPAdapter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._setting_up = threading.Lock()  # no thread may connect through a pool that is half set up

    def pool_for(self, origin: str, ca: str | None, proxy: str | None) -> Any:
        request = PreparedRequest()
        request.method, request.url = "GET", f"{origin}/"
        with self._setting_up:
            pool: Any = self.get_connection_with_tls_context(request, ca or True, {"all": proxy} if proxy else {})
            if not isinstance(pool, HttpsPool) or "ssl_context" in pool.conn_kw:
                return pool
            # Not the origin: for an http:// one, requests would leave an https:// proxy unverified.
            self.cert_verify(pool, "https://", ca or True, None)  # type: ignore[no-untyped-call]
            if pool.ca_certs and not (proxy or "").startswith("https:"):
                # Otherwise each new connection reads every certificate again, and some shops allow one request on each.
                context = create_urllib3_context()
                context.load_verify_locations(pool.ca_certs)
                pool.conn_kw["ssl_context"], pool.ca_certs = context, None
            return pool

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs)
        _with_our_pools(self.poolmanager)

    def proxy_manager_for(self, proxy: str, **options: Any) -> Any:
        return _with_our_pools(super().proxy_manager_for(proxy, **options))


class Route:
    """To one origin. Safe to share between threads.

    Going through `Adapter.send` and urllib3's responses would double a request's cost, and re-quote its address.
    """

    def __init__(self, adapter: Adapter, origin: str, ca: str | None, proxy: str | None, timeout: float) -> None:
        self._pool = pool = adapter.pool_for(origin, ca, proxy)
        self._timeout = timeout
        scheme, _, host = origin.partition("://")
        self._tunnelled = connection_requires_http_tunnel(pool.proxy, pool.proxy_config, scheme)
        relayed = pool.proxy is not None and not self._tunnelled
        self._cut = 0 if relayed else len(origin)  # a proxy is told the whole address, and a host only the path
        self._headers = {"Host": host, **(pool.proxy_headers if relayed else {})}

    @contextmanager
    def exchange(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> Iterator[Reply]:
        """Read the reply to its end, or leave by an exception."""
        connection: Http = self._pool._get_conn()
        try:
            target, sent = url[self._cut :], {**self._headers, **headers}
            if not (reply := self._on_a_kept(connection, method, target, sent, body)):
                self._connect(connection)
                reply = _ask(connection, method, target, sent, body)
            with reply:
                yield reply
        except BaseException:
            connection.close()
            raise
        finally:
            self._pool._put_conn(connection)

    def _on_a_kept(self, connection: Http, *request: Any) -> Reply | None:
        """One that the server had given up on is no failure of this request."""
        if connection.is_closed:
            return None
        try:
            if connection.sock and connection.sock.gettimeout() != self._timeout:
                connection.sock.settimeout(self._timeout)
            return _ask(connection, *request)
        except (ConnectionError, SSLEOFError, http.client.BadStatusLine):
            connection.close()
            return None

    def _connect(self, connection: Http) -> None:
        connection.timeout = self._timeout
        try:
            if self._tunnelled:
                self._pool._prepare_proxy(connection)
            else:
                connection.connect()
        except (OSError, HTTPError, http.client.HTTPException) as error:
            if connection.proxy and not connection.has_connected_to_proxy:
                raise ProxyError("the proxy failed", error) from error
            raise


def _ask(connection: Http, method: str, target: str, headers: Mapping[str, str], body: bytes) -> Reply:
    plain = http.client.HTTPConnection
    plain.putrequest(connection, method, target, skip_host=True, skip_accept_encoding=True)
    for name, value in headers.items():
        plain.putheader(connection, name, value)
    with suppress(BrokenPipeError):  # a server may answer and hang up before it has read a body
        connection.endheaders(body or None)
    return cast(Reply, plain.getresponse(connection))
