"""Answers what a page asks for: from the site's hosts as part of the crawl, and from others as a stranger."""

import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from teiten.config.fetch import Fetch
from teiten.crawl.access import Access
from teiten.crawl.browser.public import only_public
from teiten.crawl.client import Client
from teiten.crawl.cookies import Cookies
from teiten.crawl.courtesy import MAX_REDIRECTS, Courtesy, redirected
from teiten.crawl.failure import RefusedError, RequestError
from teiten.crawl.scope import Scope, origin
from teiten.model import Request, Response
from teiten.page.compression import MAX_BODY

log = logging.getLogger(__name__)
OUTSIDE_TIMEOUT = 10  # a tracker that hangs would hold up every page
MAX_KEPT = 2 * MAX_BODY
STATIC = ("script", "stylesheet")
_OURS = {"host", "cookie", "user-agent", "accept-encoding", "accept-language", "content-length", "connection", "range"}
_OUR_PREFIXES = ("sec-", "if-", "proxy-")


@dataclass(frozen=True)
class Wish:
    """A request of the browser's. `kind` is Playwright's resource type."""

    request: Request
    kind: str
    headers: Mapping[str, str]
    cookies: Cookies


class Network:
    """Safe to share between threads."""

    def __init__(self, settings: Fetch, scope: Scope, access: Access, courtesy: Courtesy) -> None:
        self.scope, self.access, self._courtesy = scope, access, courtesy
        brief = settings.model_copy(update={"timeout": min(settings.timeout, OUTSIDE_TIMEOUT)})
        self._outside = Client(brief, scope, Access(ca=access.ca), only_public)
        self._ours = _OURS | {name.lower() for name in access.headers}
        self._kept: dict[str, Response] = {}
        self._turns: dict[str, threading.Lock] = {}
        self._room = MAX_KEPT

    def answer(self, wish: Wish) -> Response | None:
        """None if another host gave nothing. Secrets are taken out, since other hosts' scripts run in the page."""
        if wish.kind not in STATIC:
            return self._follow(wish)
        url = wish.request.url
        with self._turns.setdefault(url, threading.Lock()):
            if url in self._kept:
                return self._kept[url]
            response = self._follow(wish)
            if response and _lasts(response) and (size := len(response.wire) + len(response.content)) <= self._room:
                self._kept[url], self._room = response, self._room - size
            return response

    def close(self) -> None:
        self._outside.close()

    def _follow(self, wish: Wish) -> Response | None:
        """Redirects end here, because Playwright does not intercept the request that follows one."""
        request = wish.request
        headers = {k: v for k, v in wish.headers.items() if k not in self._ours and not k.startswith(_OUR_PREFIXES)}
        for _ in range(MAX_REDIRECTS + 1):
            if not (response := self._hop(request, headers, wish)):
                return None
            if not (onward := redirected(request, response)):
                return self.access.clean(response)
            if origin(onward.url) != origin(request.url):
                headers = {name: value for name, value in headers.items() if name in ("accept", "content-type")}
            request = onward
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def _hop(self, request: Request, headers: Mapping[str, str], wish: Wish) -> Response | None:
        if request.url in self.scope:
            self._courtesy.permit(request.url)
            return self._courtesy.send(request, headers, wish.cookies)
        if wish.kind == "document" or self.access.hide(request.url) != request.url:
            return None
        try:
            return self._outside.send(request, headers, Cookies())
        except RequestError as error:
            log.debug("A page goes without %s: %s", request.url, error)
            return None


def _lasts(response: Response) -> bool:
    return response.status in (200, 404) and "no-store" not in response.headers.get("cache-control", "")
