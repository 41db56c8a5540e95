"""Gets one page politely: scope, robots.txt, pace, redirects and retries."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from teiten.config.site import Fetch
from teiten.crawl.backoff import backoff
from teiten.crawl.client import Client
from teiten.crawl.failure import PassingError, RefusedError, RequestError, StoppedError
from teiten.crawl.pace import Pace
from teiten.crawl.robots import Robots
from teiten.crawl.scope import Scope, origin
from teiten.model import Request, Response
from teiten.page.address import resolve_location

MAX_REDIRECTS = 20
REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Held:
    """A copy that we have, for a conditional request."""

    url: str
    etag: str
    modified: str

    def headers(self) -> dict[str, str]:
        given = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in given.items() if value}


class Fetcher:
    """Safe to share between threads. Setting `stop` ends every wait with StoppedError."""

    def __init__(self, settings: Fetch, scope: Scope) -> None:
        self._settings, self._scope = settings, scope
        self._client = Client(settings)
        self._paces: dict[str, Pace] = {}
        self._robots: dict[str, Robots | RequestError] = {}
        self._robots_lock, self._count_lock = threading.Lock(), threading.Lock()
        self.stop = threading.Event()
        self.requests = self.bytes = 0
        self.retries: Counter[str] = Counter()
        self._retrying = Retrying(
            retry=retry_if_exception_type(PassingError),
            stop=stop_after_attempt(settings.retry.attempts),
            wait=lambda state: backoff(settings.retry, state.attempt_number),
            before_sleep=self._count_retry,
            sleep=self._sleep,
            reraise=True,
        )

    def get(self, request: Request, held: Held | None = None) -> Response:
        """The last response, whatever its status; RequestError if there was none."""
        try:
            return self._retrying(self._follow, request, held, self._permit)
        except PassingError as error:
            if error.response:
                return error.response
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        self._client.close()

    def _follow(self, request: Request, held: Held | None, permit: Callable[[str], None]) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            permit(request.url)
            response = self._send(request, held.headers() if held and held.url == request.url else {})
            if response.status not in REDIRECTS or "location" not in response.headers:
                return response
            target = resolve_location(request.url, response.headers["location"])
            if target is None or target not in self._scope:
                raise RefusedError(f"redirects to {target or 'something else'}, which is not on the site's hosts")
            request = Request(target, request.method, request.body) if response.status > 303 else Request(target)
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def _send(self, request: Request, headers: dict[str, str]) -> Response:
        self._pace(request.url).wait()
        with self._count_lock:
            self.requests += 1
        response = self._client.send(request, headers)
        with self._count_lock:
            self.bytes += len(response.wire)
        if response.status >= 500 or response.status in (408, 429):
            raise PassingError(str(response.status), status_text(response), response)
        return response

    def _pace(self, url: str) -> Pace:
        host = url.split("/", 3)[2]
        return self._paces.get(host) or self._paces.setdefault(host, Pace(self._settings.delay, self.stop))

    def _permit(self, url: str) -> None:
        home = origin(url)
        with self._robots_lock:
            if home not in self._robots:
                self._robots[home] = self._read_robots(home)
        robots = self._robots[home]
        if isinstance(robots, RequestError):
            raise RequestError(f"{home}/robots.txt cannot be read, so nothing may be asked for ({robots})")
        if not robots.allow(url):
            raise RefusedError("robots.txt forbids it")

    def _read_robots(self, home: str) -> Robots | RequestError:
        try:
            response = self._retrying.copy()(self._follow, Request(f"{home}/robots.txt"), None, lambda _: None)
        except RefusedError:
            response = None  # the RFC counts endless redirects as no file
        except RequestError as error:
            return error
        robots = Robots(response, self._client.user_agent)
        self._pace(home).at_least(robots.delay)
        return robots

    def _count_retry(self, state: RetryCallState) -> None:
        if state.outcome and isinstance(error := state.outcome.exception(), PassingError):
            with self._count_lock:
                self.retries[error.reason] += 1

    def _sleep(self, seconds: float) -> None:
        if self.stop.wait(seconds):
            raise StoppedError


def status_text(response: Response) -> str:
    return f"HTTP {response.status} {response.reason[:60]}".strip()
