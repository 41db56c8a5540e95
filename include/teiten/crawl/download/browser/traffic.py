"""Intercepts the requests of one tab."""

import asyncio
import json
import logging
from contextlib import suppress

from playwright.async_api import Error, Page, Route

from teiten.crawl.download.browser.activity import PageActivity
from teiten.crawl.download.browser.markup import browser_headers, is_html
from teiten.crawl.download.browser.network import STATIC, BrowserNetwork, BrowserRequest
from teiten.crawl.download.polite_client import MAX_REDIRECTS
from teiten.model import Request, Response
from teiten.net.cookies import Cookies
from teiten.net.errors import RefusedError, RequestError, StoppedError, TransientError
from teiten.page.address import normalise
from teiten.page.scope import origin

log = logging.getLogger(__name__)
CONNECTIONS = 4
_WANTED = (*STATIC, "document", "xhr", "fetch")


class TabInterceptor:
    """`document` is the reply that the tab shows. Once `failure` is set, or that reply is no HTML, the tab is done."""

    def __init__(self, page: Page, network: BrowserNetwork, document: Response, cookies: Cookies) -> None:
        self.document, self.activity = document, PageActivity()
        self.failure: RequestError | StoppedError | None = None
        self.partial = ""
        self.expanding = False
        self._page, self._network, self._cookies = page, network, cookies
        self._unshown, self._navigations = True, 0
        self._shown_cookies: set[tuple[str, str]] = set()
        self._connections = asyncio.Semaphore(CONNECTIONS)

    async def intercept(self, route: Route) -> None:
        with suppress(Error):  # the tab may close at any moment, and then nobody waits for the answer
            asked = route.request
            if asked.resource_type not in _WANTED or not (url := normalise(asked.url)):
                await route.abort()
            elif asked.is_navigation_request() and asked.frame == self._page.main_frame:
                await self._navigate(route, Request(url, asked.method, asked.post_data_buffer or b""))
            else:
                await self._supply(route, Request(url, asked.method, asked.post_data_buffer or b""))

    async def _navigate(self, route: Route, request: Request) -> None:
        if not self._unshown:
            self.activity.begin_step()
            with self.activity.answering(request):
                response = None if self.expanding else await self._next_document(route, request)
            if not response:
                self.partial = f"the page tried to leave for {origin(request.url)}"
                await route.abort("aborted")  # any other word would replace the page with an error page
                return
            self.document, self._unshown = response, True
            if response.url != request.url:
                await route.fulfill(content_type="text/html", body=_forwarding(response.url))
                return
        self._unshown = False
        await self._fulfil(route, self.document)
        self.activity.begin_step()

    async def _next_document(self, route: Route, request: Request) -> Response | None:
        self._navigations += 1
        try:
            if self._navigations > MAX_REDIRECTS:
                raise RefusedError(f"that is more than {MAX_REDIRECTS} times")
            response = await self._ask(route, request)
        except (RequestError, StoppedError) as error:
            self._fail(error, f"the page goes on to {request.url}")
            return None
        if response and not is_html(response):
            self.document = response
            return None
        return response

    async def _supply(self, route: Route, request: Request) -> None:
        with self.activity.answering(request):
            response = None
            try:
                response = await self._ask(route, request)
            except RefusedError as error:
                log.debug("A page goes without %s: %s", self._network.access.hide(request.url), error)
                if self.expanding and route.request.resource_type in ("xhr", "fetch"):
                    self.partial = f"more of the page was not asked for: {error}"
            except (RequestError, StoppedError) as error:
                self._fail(error, f"the page needs {request.url}")
            await (self._fulfil(route, response) if response else route.abort())

    async def _ask(self, route: Route, request: Request) -> Response | None:
        validators = await self._page.context.cookies(request.url) if request.url in self._network.scope else []
        written = {
            one["name"]: one["value"] for one in validators if (one["name"], one["value"]) not in self._shown_cookies
        }
        asked = BrowserRequest(
            request, route.request.resource_type, route.request.headers, self._cookies.beside(written)
        )
        async with self._connections:
            if self.failure or self._page.is_closed():
                return None
            return await asyncio.to_thread(self._network.answer, asked)

    async def _fulfil(self, route: Route, response: Response) -> None:
        document = route.request.resource_type == "document"
        if response.url in self._network.scope and (document or "set-cookie" in response.headers):
            await self._show_cookies(response.url)
        await route.fulfill(status=response.status, headers=browser_headers(response, document), body=response.content)

    async def _show_cookies(self, url: str) -> None:
        """Scripts copy tokens from cookies into their requests."""
        for name, secret_value in self._cookies.for_scripts(url).items():
            value = self._network.access.hide(secret_value)
            self._shown_cookies.add((name, value))
            with suppress(Error):  # Chromium is stricter about cookies than the jar, which still sends it
                await self._page.context.add_cookies([{"name": name, "value": value, "url": f"{origin(url)}/"}])

    def _fail(self, error: RequestError | StoppedError, what: str) -> None:
        if isinstance(error, TransientError):  # without its response, which would be taken for the page's
            error = TransientError(error.reason, f"{what}: {error}")
        elif isinstance(error, RequestError):
            error = type(error)(f"{what}: {error}")
        self.failure = self.failure or error


def _forwarding(url: str) -> str:
    """In place of a redirect, so that the page knows its own address."""
    return f"<script>location.replace({json.dumps(url)})</script>"
