"""One HTTP exchange: no redirects and no retries, and the body kept as it came over the wire."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from http.client import HTTPException, InvalidURL
from importlib.metadata import version

from urllib3.exceptions import HTTPError, ProxyError, SSLError
from urllib3.util.ssl_match_hostname import CertificateError

from teiten.config.fetch import Fetch
from teiten.errors import BodyTooLargeError, CutBodyError
from teiten.model import Request, Response
from teiten.net.connections import ConnectionPool, Permits
from teiten.net.cookies import Cookies
from teiten.net.credentials import Credentials
from teiten.net.errors import RefusedError, RequestError, TransientError
from teiten.net.raw_response import RawResponse, deadline
from teiten.page.compression import ACCEPT_ENCODING, MAX_BODY, decompress
from teiten.page.feed.packing import LARGE, MAX_UNPACKED, kept_small
from teiten.page.masks import without_masked_params
from teiten.page.scope import CrawlScope, origin
from teiten.page.template import is_json

ORIGINS = 100
NO_CREDENTIALS = Credentials()


class Client:
    """Sends one request and reads its answer. Safe to share between threads."""

    def __init__(
        self,
        settings: Fetch,
        scope: CrawlScope,
        access: Credentials,
        permits: Permits | None = None,
        encoding: str | None = None,
        feeds: bool = False,
    ) -> None:
        """With `feeds`, a large body is taken too, and its content is left gzipped."""
        self.user_agent = settings.user_agent or f"teiten/{version('teiten')} (daily shop monitor)"
        self._timeout, self._scope, self._access = settings.timeout, scope, access
        self._permits, self._encoding, self._feeds = permits, encoding, feeds
        self._strangers = Cookies()
        self._routes: dict[str, ConnectionPool] = {}
        self._headers = {
            "User-Agent": self.user_agent,
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Encoding": "gzip" if feeds else ACCEPT_ENCODING,
        }

    def send(self, request: Request, headers: Mapping[str, str], cookies: Cookies) -> Response:
        access = self._access if request.url in self._scope else NO_CREDENTIALS
        if access.public and not self._scope.trusts(request.url):
            access, cookies = access.public, self._strangers  # a jar knows no ports, and sends in the clear
        url = request.url
        if access is not self._access and (hidden := self._access.hide(url)) != url:
            url = without_masked_params(hidden)  # a redirect may pass on the query that it was sent
        url, sent = access.address(url), dict(self._headers)
        if request.method != "GET":
            kind = "application/json" if is_json(request.body) else "application/x-www-form-urlencoded"
            sent |= {"Content-Type": kind, "Content-Length": str(len(request.body))}
        if cookie := cookies.header(url, access.cookies):
            sent["Cookie"] = cookie
        if access.headers or headers:  # the last spelling of a name wins
            pairs = (*sent.items(), *access.headers.items(), *headers.items())
            sent = dict({name.lower(): (name, value) for name, value in pairs}.values())
        deadline.set(time.monotonic() + self._timeout)
        reply = None
        try:
            with self._route_to(origin(url)).exchange(request.method, url, sent, request.body) as reply:
                packing = reply.fields.get("content-encoding", "").lower()
                is_feed = self._feeds and reply.status == 200 and packing in ("", "identity", "gzip", "x-gzip")
                wire = kept_small(_chunks(reply, MAX_UNPACKED)) if is_feed else b"".join(_chunks(reply, MAX_BODY))
        except BodyTooLargeError as error:
            raise RefusedError(str(error)) from None
        except (OSError, HTTPError, HTTPException, ValueError) as error:
            raise self._failure(error, begun=reply is not None) from None
        answered = reply.fields
        if "set-cookie" in answered:
            cookies.take(url, reply)
        if is_feed and "gzip" in packing and _is_large(wire):
            del answered["content-encoding"]
        if not 200 <= reply.status < 300 and not _unpacks(wire, answered):
            wire = b""  # the status is the answer, whatever became of the page that explains it
        return Response(
            request.url, reply.status, reply.reason, answered, wire, _unpacked(wire, answered), self._encoding
        )

    def close(self) -> None:
        while self._routes:
            self._routes.popitem()[1].close()

    def _route_to(self, to: str) -> ConnectionPool:
        if len(self._routes) > ORIGINS:  # a rendered page can name any number of hosts
            self._routes = {}
        access = self._access
        return self._routes.get(to) or self._routes.setdefault(
            to, ConnectionPool(to, access.ca, access.proxy, self._timeout, self._permits)
        )

    def _failure(self, error: Exception, begun: bool) -> RequestError:
        causes: list[BaseException] = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and len(causes) < 10:
            causes.append(cause)
        detail = self._access.hide(str(getattr(causes[-1], "strerror", None) or causes[-1]))
        if isinstance(causes[-1], TimeoutError):
            return TransientError("timeout", f"no whole answer within {self._timeout:g} s")
        if begun:
            return TransientError("cut", f"the body was cut short: {detail}")
        if isinstance(error, ProxyError) or detail.startswith("Tunnel connection failed"):
            return TransientError("proxy", f"the proxy failed: {detail}")
        if isinstance(error, ssl.SSLError | SSLError | CertificateError):
            return TransientError("tls", f"TLS failed: {detail}")
        if isinstance(error, ValueError | InvalidURL):
            return RequestError(f"cannot be asked for or read: {detail}")
        return TransientError("connection", f"the connection failed: {detail}")


def _chunks(reply: RawResponse, limit: int) -> Iterator[bytes]:
    size = 0
    while size + (reply.length or 0) <= limit:
        if not (chunk := reply.read(1 << 20)):
            if reply.length:
                raise OSError(f"{size:,} bytes came, and {reply.length:,} more were expected")
            return
        yield chunk
        size += len(chunk)
        reply.allow(len(chunk) * (limit > MAX_BODY))
    raise RefusedError(f"the body is over the limit of {limit >> 20} MB")


def _is_large(wire: bytes) -> bool:
    with suppress(CutBodyError):
        try:
            decompress(wire, "gzip", LARGE)
        except BodyTooLargeError:
            return True
    return False


def _unpacked(wire: bytes, headers: dict[str, str]) -> bytes:
    try:
        return decompress(wire, headers.get("content-encoding", ""))
    except CutBodyError as error:
        raise TransientError("cut", str(error)) from None
    except BodyTooLargeError as error:
        raise RefusedError(str(error)) from None


def _unpacks(wire: bytes, headers: dict[str, str]) -> bool:
    try:
        _unpacked(wire, headers)
    except RequestError:
        return False
    return True
