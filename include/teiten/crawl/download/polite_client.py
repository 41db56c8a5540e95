"""Asks a site's hosts politely: scope, robots.txt, pace, redirects and retries."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from teiten.config.fetch import Fetch
from teiten.crawl.download.backoff import backoff
from teiten.crawl.download.refresh import refresh_target
from teiten.crawl.download.robots import Robots
from teiten.crawl.download.source import CacheValidators, status_text
from teiten.crawl.download.throttle import Throttle
from teiten.crawl.download.truncation import TruncationCheck
from teiten.model import Request, Response
from teiten.net.address_policy import AddressPolicy
from teiten.net.client import Client
from teiten.net.cookies import Cookies
from teiten.net.errors import RefusedError, RequestError, StoppedError, TransientError
from teiten.page.address import resolve_location
from teiten.page.scope import CrawlScope, host_of, origin

MAX_REDIRECTS = 20
REDIRECTS = (301, 302, 303, 307, 308)


class PoliteClient:
    """A Client with robots.txt, throttling, redirects and retries. Threads may share it; `stop` ends every wait."""

    def __init__(
        self, settings: Fetch, scope: CrawlScope, client: Client, stop: threading.Event, allowed: float
    ) -> None:
        self._delay, self._scope, self._client, self._stop, self._allowed = settings.delay, scope, client, stop, allowed
        self._throttles: dict[str, Throttle] = {}
        self._robots: dict[str, Robots | RequestError] = {}
        self._robots_lock, self._count_lock = threading.Lock(), threading.Lock()
        self._unframed = TruncationCheck() if settings.retry.attempts > 1 else None
        self.exempt: Callable[[str], bool] = lambda _: False
        """Addresses that robots.txt is not consulted for."""
        self.requests = self.bytes = 0
        self.retries: Counter[str] = Counter()
        self._retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(settings.retry.attempts),
            wait=lambda state: backoff(settings.retry, state.attempt_number),
            before_sleep=self._count_retry,
            sleep=self._sleep,
            reraise=True,
        )

    @property
    def paced(self) -> bool:
        return any(throttle.gap for throttle in list(self._throttles.values()))

    @property
    def slowest(self) -> float:
        """The longest gap between requests that a host's refusals led to."""
        return max((throttle.slowest for throttle in list(self._throttles.values())), default=0)

    def retried(self, attempt: Callable[[], Response]) -> Response:
        """The last response, whatever its status; RequestError if there was none."""
        try:
            return self._retrying.copy()(attempt)
        except TransientError as error:
            if error.response:
                return error.response
            raise

    def follow(
        self, request: Request, cookies: Cookies, validators: CacheValidators | None = None, *, robots: bool = True
    ) -> Response:
        """One attempt, to the end of its redirects."""
        how, permanent = "is", True
        for _ in range(MAX_REDIRECTS + 1):
            if request.url not in self._scope:
                raise RefusedError(f"{how} {request.url}, which is not on the site's hosts; `hosts` adds one")
            if robots and not self.exempt(request.url):
                self.permit(request.url)
            response = self.send(
                request, validators.headers() if validators and validators.url == request.url else {}, cookies
            )
            onward = redirected(request, response)
            if not onward and robots and (target := refresh_target(response)):
                onward = Request(target)
            if not onward:
                return replace(response, moved=True) if permanent and how != "is" else response
            request, how, permanent = onward, "redirects to", permanent and response.status in (301, 308)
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
        """One exchange, paced and counted. The scope and robots.txt are the caller's to check."""
        throttle = self._throttle(request.url)
        with self._count_lock:
            if self.requests >= self._allowed:
                raise StoppedError
            self.requests += 1
        try:
            throttle.wait()
        except (StoppedError, RequestError):
            with self._count_lock:
                self.requests -= 1
            raise
        throttle.note(response := self._client.send(request, headers, cookies))
        with self._count_lock:
            self.bytes += len(response.wire)
        if _may_pass(response):
            raise TransientError(str(response.status), status_text(response), response)
        if self._unframed:
            self._unframed.check(response)
        return response

    def _throttle(self, url: str) -> Throttle:
        host = host_of(url)
        return self._throttles.get(host) or self._throttles.setdefault(host, Throttle(self._delay, self._stop))

    def _read_robots(self, home: str) -> Robots | RequestError:
        try:
            response = self.retried(lambda: self._robots_file(home))
        except RefusedError:
            return Robots(None, "")  # the RFC counts endless redirects as no file
        except RequestError as error:
            return error
        if _may_pass(response):
            return RequestError(status_text(response))
        robots = Robots(response, self._client.user_agent)
        self._throttle(home).at_least(robots.delay)
        return robots

    def _robots_file(self, home: str) -> Response:
        """Its redirects are followed to any host, as the RFC has it, but not from a public one to a private one."""
        request, cookies, public = Request(f"{home}/robots.txt"), Cookies(), AddressPolicy(())
        for _ in range(MAX_REDIRECTS + 1):
            if request.url not in self._scope and public.why_not(request.url) and not public.why_not(home):
                raise RequestError(f"it redirects to {request.url}, which is not known to be a public address")
            if not (onward := redirected(request, response := self.send(request, {}, cookies))):
                return response
            request = onward
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def _count_retry(self, state: RetryCallState) -> None:
        if state.outcome and isinstance(error := state.outcome.exception(), TransientError):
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
