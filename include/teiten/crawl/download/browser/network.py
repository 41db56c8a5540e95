"""Answers what a page asks for: from the site's hosts as part of the crawl, and from others as a stranger."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from teiten.config.fetch import Fetch
from teiten.crawl.download.polite_client import MAX_REDIRECTS, PoliteClient, redirected
from teiten.model import Request, Response
from teiten.net.address_policy import only_public
from teiten.net.client import Client
from teiten.net.cookies import Cookies
from teiten.net.credentials import Credentials
from teiten.net.errors import RefusedError, RequestError
from teiten.page.compression import MAX_BODY
from teiten.page.scope import CrawlScope, origin

log = logging.getLogger(__name__)
OUTSIDE_TIMEOUT = 10  # a tracker that hangs would hold up every page
MAX_KEPT = 2 * MAX_BODY
STATIC = ("script", "stylesheet")
_OURS = {"host", "cookie", "user-agent", "accept-encoding", "accept-language", "content-length", "connection", "range"}
_OUR_PREFIXES = ("sec-", "if-", "proxy-")


@dataclass(frozen=True)
class BrowserRequest:
    """A request of the browser's. `kind` is Playwright's resource type."""

    request: Request
    kind: str
    headers: Mapping[str, str]
    cookies: Cookies


class BrowserNetwork:
    """Answers a rendered page's requests. Safe to share between threads."""

    def __init__(self, settings: Fetch, scope: CrawlScope, access: Credentials, polite_client: PoliteClient) -> None:
        self.scope, self.access, self._polite_client = scope, access, polite_client
        brief = settings.model_copy(update={"timeout": min(settings.timeout, OUTSIDE_TIMEOUT)})
        self._outside = Client(brief, scope, Credentials(ca=access.ca), only_public)
        self._ours = _OURS | {name.lower() for name in access.headers}
        self._kept: dict[str, Response] = {}
        self._turns: dict[str, threading.Lock] = {}
        self._room = MAX_KEPT

    def answer(self, asked: BrowserRequest) -> Response | None:
        """None if another host gave nothing. Secrets are taken out, since other hosts' scripts run in the page."""
        if asked.kind not in STATIC:
            return self._follow(asked)
        url = asked.request.url
        with self._turns.setdefault(url, threading.Lock()):
            if url in self._kept:
                return self._kept[url]
            response = self._follow(asked)
            if response and _lasts(response) and (size := len(response.wire) + len(response.content)) <= self._room:
                self._kept[url], self._room = response, self._room - size
            return response

    def close(self) -> None:
        self._outside.close()

    def _follow(self, asked: BrowserRequest) -> Response | None:
        """Redirects end here, because Playwright does not intercept the request that follows one."""
        request = asked.request
        headers = {k: v for k, v in asked.headers.items() if k not in self._ours and not k.startswith(_OUR_PREFIXES)}
        for _ in range(MAX_REDIRECTS + 1):
            if not (response := self._hop(request, headers, asked)):
                return None
            if not (onward := redirected(request, response)):
                return self.access.clean(response)
            if origin(onward.url) != origin(request.url):
                headers = {name: value for name, value in headers.items() if name in ("accept", "content-type")}
            request = onward
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def _hop(self, request: Request, headers: Mapping[str, str], asked: BrowserRequest) -> Response | None:
        if request.url in self.scope:
            self._polite_client.permit(request.url)
            return self._polite_client.send(request, headers, asked.cookies)
        if asked.kind == "document" or self.access.hide(request.url) != request.url:
            return None
        try:
            return self._outside.send(request, headers, Cookies())
        except RequestError as error:
            log.debug("A page goes without %s: %s", request.url, error)
            return None


def _lasts(response: Response) -> bool:
    return response.status in (200, 404) and "no-store" not in response.headers.get("cache-control", "")
