"""Asks a site's hosts politely: scope, robots.txt, pace, redirects and retries."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from teiten.config.fetch import Fetch
from teiten.crawl.backoff import backoff
from teiten.crawl.client import Client
from teiten.crawl.cookies import Cookies
from teiten.crawl.failure import PassingError, RefusedError, RequestError, StoppedError
from teiten.crawl.pace import Pace
from teiten.crawl.refresh import refresh_target
from teiten.crawl.robots import Robots
from teiten.crawl.scope import Scope, origin
from teiten.crawl.source import Held, status_text
from teiten.crawl.unframed import Unframed
from teiten.model import Request, Response
from teiten.page.address import resolve_location

MAX_REDIRECTS = 20
REDIRECTS = (301, 302, 303, 307, 308)


class Courtesy:
    """Safe to share between threads. Setting `stop` ends every wait with StoppedError."""

    def __init__(self, settings: Fetch, scope: Scope, client: Client, stop: threading.Event, allowed: float) -> None:
        self._delay, self._scope, self._client, self._stop, self._allowed = settings.delay, scope, client, stop, allowed
        self._paces: dict[str, Pace] = {}
        self._robots: dict[str, Robots | RequestError] = {}
        self._robots_lock, self._count_lock = threading.Lock(), threading.Lock()
        self._unframed = Unframed() if settings.retry.attempts > 1 else None
        self.exempt: Callable[[str], bool] = lambda _: False
        """Addresses that robots.txt is not consulted for."""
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

    @property
    def paced(self) -> bool:
        return any(pace.gap for pace in list(self._paces.values()))

    def retried(self, attempt: Callable[[], Response]) -> Response:
        """The last response, whatever its status; RequestError if there was none."""
        try:
            return attempt()  # most succeed, and setting tenacity up is slow
        except PassingError as error:
            first = [error]

        def again() -> Response:
            if first:
                raise first.pop()
            return attempt()

        try:
            return self._retrying.copy()(again)
        except PassingError as error:
            if error.response:
                return error.response
            raise

    def follow(self, request: Request, cookies: Cookies, held: Held | None = None, *, robots: bool = True) -> Response:
        """One attempt, to the end of its redirects."""
        how = "is"
        for _ in range(MAX_REDIRECTS + 1):
            if request.url not in self._scope:
                raise RefusedError(f"{how} {request.url}, which is not on the site's hosts; `hosts` adds one")
            if robots and not self.exempt(request.url):
                self.permit(request.url)
            response = self.send(request, held.headers() if held and held.url == request.url else {}, cookies)
            onward = redirected(request, response)
            if not onward and robots and (target := refresh_target(response)):
                onward = Request(target)
            if not onward:
                return response
            request, how = onward, "redirects to"
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def permit(self, url: str) -> None:
        home = origin(url)
        with self._robots_lock:
            if home not in self._robots:
                self._robots[home] = self._read_robots(home)
        robots = self._robots[home]
        if isinstance(robots, RequestError):
            raise RequestError(f"{home}/robots.txt cannot be read, so nothing may be asked for ({robots})")
        if not robots.allow(url):
            raise RefusedError("robots.txt forbids it")

    def send(self, request: Request, headers: Mapping[str, str], cookies: Cookies) -> Response:
        """One exchange, paced and counted. Scope and robots.txt are the caller's to check."""
        pace = self._pace(request.url)
        with self._count_lock:
            if self.requests >= self._allowed:
                raise StoppedError
            self.requests += 1
        try:
            pace.wait()
        except (StoppedError, RequestError):
            with self._count_lock:
                self.requests -= 1
            raise
        pace.note(response := self._client.send(request, headers, cookies))
        with self._count_lock:
            self.bytes += len(response.wire)
        if _may_pass(response):
            raise PassingError(str(response.status), status_text(response), response)
        if self._unframed:
            self._unframed.check(response)
        return response

    def _pace(self, url: str) -> Pace:
        host = url.split("/", 3)[2].removeprefix("www.")
        return self._paces.get(host) or self._paces.setdefault(host, Pace(self._delay, self._stop))

    def _read_robots(self, home: str) -> Robots | RequestError:
        try:
            response = self.retried(lambda: self.follow(Request(f"{home}/robots.txt"), Cookies(), robots=False))
        except RefusedError:
            return Robots(None, "")  # the RFC counts endless redirects as no file, and another host is not asked
        except RequestError as error:
            return error
        if _may_pass(response):
            return RequestError(status_text(response))
        robots = Robots(response, self._client.user_agent)
        self._pace(home).at_least(robots.delay)
        return robots

    def _count_retry(self, state: RetryCallState) -> None:
        if state.outcome and isinstance(error := state.outcome.exception(), PassingError):
            with self._count_lock:
                self.retries[error.reason] += 1

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise StoppedError


def _may_pass(response: Response) -> bool:
    return response.status >= 500 or response.status in (408, 429)


def redirected(request: Request, response: Response) -> Request | None:
    if response.status not in REDIRECTS or "location" not in response.headers:
        return None
    if not (target := resolve_location(request.url, response.headers["location"])):
        raise RefusedError("redirects to something that is not an http or https address")
    return Request(target, request.method, request.body) if response.status > 303 else Request(target)
