"""One HTTP exchange: no redirects and no retries, and the body kept as it came over the wire."""

import logging
import time
from collections.abc import Mapping
from importlib.metadata import version

import requests
import urllib3.exceptions
from requests.structures import CaseInsensitiveDict

from teiten.config.fetch import Fetch
from teiten.crawl.access import Access
from teiten.crawl.cookies import Cookies
from teiten.crawl.deadline import DeadlineAdapter, deadline, reused
from teiten.crawl.failure import PassingError, RefusedError, RequestError
from teiten.crawl.scope import Scope
from teiten.errors import BodyTooLargeError, CutBodyError
from teiten.model import Request, Response
from teiten.page.compression import ACCEPT_ENCODING, decompress
from teiten.page.template import is_json

# Its debug lines hold each address as it is sent, with the secrets of fetch.params.
logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)
MAX_BODY = 64 << 20
RENDERING_CONNECTIONS = 32  # a rendered page makes several requests at once, and closed tabs leave some under way
NO_ACCESS = Access()


class Client:
    """Uses the adapter alone: a Session reads the environment, unpacks bodies and parses Location on every request."""

    def __init__(
        self, settings: Fetch, scope: Scope, access: Access, adapter: type[DeadlineAdapter] = DeadlineAdapter
    ) -> None:
        self.user_agent = settings.user_agent or f"teiten/{version('teiten')} (daily shop monitor)"
        self._timeout, self._scope, self._access = settings.timeout, scope, access
        self._adapter = adapter(pool_maxsize=settings.concurrency + (RENDERING_CONNECTIONS if settings.render else 0))
        self._proxies = {"all": access.proxy} if access.proxy else {}
        self._headers = {
            "User-Agent": self.user_agent,
            "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
            "Accept-Encoding": ACCEPT_ENCODING,
        }

    def send(self, request: Request, headers: Mapping[str, str], cookies: Cookies) -> Response:
        access = self._access if self._scope.trusts(request.url) else NO_ACCESS
        prepared = requests.PreparedRequest()
        # Set directly, since preparing would re-quote an address that is already as a browser sends it.
        prepared.method, prepared.url = request.method, access.address(request.url)
        prepared.headers = CaseInsensitiveDict(self._headers)
        if request.method != "GET":
            kind = "application/json" if is_json(request.body) else "application/x-www-form-urlencoded"
            prepared.headers.update({"Content-Type": kind, "Content-Length": str(len(request.body))})
            prepared.body = request.body
        if cookie := cookies.header(prepared, access.cookies):
            prepared.headers["Cookie"] = cookie
        prepared.headers.update({**access.headers, **headers})
        deadline.set(time.monotonic() + self._timeout)
        try:
            with self._open(prepared) as reply:
                wire = _read(reply.raw)
        except (OSError, urllib3.exceptions.HTTPError, ValueError) as error:
            raise self._failure(error) from None
        answered = {name.lower(): value for name, value in reply.headers.items()}
        if "location" in answered:
            answered["location"] = reply.raw.headers.getlist("location")[0]
        if "set-cookie" in answered:
            cookies.take(prepared, reply.raw)
        if not 200 <= reply.status_code < 300 and not _unpacks(wire, answered):
            wire = b""  # the status is the answer, whatever became of the page that explains it
        return Response(request.url, reply.status_code, reply.reason, answered, wire, _unpacked(wire, answered))

    def close(self) -> None:
        self._adapter.close()

    def _open(self, prepared: requests.PreparedRequest) -> requests.Response:
        while True:
            reused.set(True)
            try:
                verify = self._access.ca or True
                return self._adapter.send(prepared, True, self._timeout, verify, proxies=self._proxies)
            except requests.ConnectionError as error:
                # A kept connection that the server had given up on is no failure of this request.
                if not (reused.get() and isinstance(error.args[0], urllib3.exceptions.ProtocolError)):
                    raise

    def _failure(self, error: Exception) -> RequestError:
        causes: list[BaseException] = [error]
        while (cause := causes[-1].__cause__ or causes[-1].__context__) and len(causes) < 10:
            causes.append(cause)
        detail = self._access.hide(str(getattr(causes[-1], "strerror", None) or causes[-1]))
        if isinstance(causes[-1], TimeoutError):
            return PassingError("timeout", f"no whole answer within {self._timeout:g} s")
        if isinstance(error, requests.exceptions.SSLError):
            return PassingError("tls", f"TLS failed: {detail}")
        if isinstance(error, requests.exceptions.ProxyError):
            return PassingError("proxy", f"the proxy failed: {detail}")
        if isinstance(error, urllib3.exceptions.ProtocolError):
            return PassingError("cut", f"the body was cut short: {detail}")
        if isinstance(error, ValueError):
            return RequestError(f"cannot be asked for or read: {detail}")
        return PassingError("connection", f"the connection failed: {detail}")


def _read(raw: urllib3.BaseHTTPResponse) -> bytes:
    chunks, size = list[bytes](), 0
    announced = raw.length_remaining or 0
    while announced <= MAX_BODY and size <= MAX_BODY:
        if not (chunk := raw.read(1 << 20, decode_content=False)):
            return b"".join(chunks)
        chunks.append(chunk)
        size += len(chunk)
    raise RefusedError(f"the body is over the limit of {MAX_BODY >> 20} MB")


def _unpacked(wire: bytes, headers: dict[str, str]) -> bytes:
    try:
        return decompress(wire, headers.get("content-encoding", ""))
    except CutBodyError as error:
        raise PassingError("cut", str(error)) from None
    except BodyTooLargeError as error:
        raise RefusedError(str(error)) from None


def _unpacks(wire: bytes, headers: dict[str, str]) -> bool:
    try:
        _unpacked(wire, headers)
    except RequestError:
        return False
    return True
