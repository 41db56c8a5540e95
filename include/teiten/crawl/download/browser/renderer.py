"""Renders pages for the crawl's threads, in one browser on a thread of its own, as Playwright requires."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from teiten.config.fetch import Fetch, Render
from teiten.crawl.download.browser.chromium import Chromium
from teiten.crawl.download.browser.markup import is_html
from teiten.crawl.download.browser.network import BrowserNetwork
from teiten.crawl.download.browser.tab import Tab
from teiten.crawl.download.browser.traffic import TabInterceptor
from teiten.model import Response
from teiten.net.cookies import Cookies
from teiten.net.errors import StoppedError

TABS = 4

RENDERING_CONNECTIONS = 32  # a rendered page makes several requests at once, and closed tabs leave some under way


class Renderer:
    """Turns a response into the document that its scripts make. Safe to share between threads."""

    def __init__(
        self, settings: Fetch, render: Render, chromium: Chromium, network: BrowserNetwork, stop: threading.Event
    ) -> None:
        self._render, self._timeout = render, settings.timeout
        self._chromium, self._network, self._stop = chromium, network, stop
        self._tabs, self._admission = asyncio.Semaphore(TABS), threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(RENDERING_CONNECTIONS))
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()

    def render(self, response: Response, cookies: Cookies) -> Response:
        """Anything but an HTML page comes back as it is."""
        if not is_html(response):
            return response
        document = self._network.access.clean(response)
        with self._admission:
            if self._stop.is_set():
                raise StoppedError
            outcome = asyncio.run_coroutine_threadsafe(self._in_a_tab(document, cookies), self._loop)
        return outcome.result()

    def close(self) -> None:
        with self._admission:
            self._stop.set()
        try:
            asyncio.run_coroutine_threadsafe(self._wind_up(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._network.close()

    async def _in_a_tab(self, document: Response, cookies: Cookies) -> Response:
        async with self._tabs:
            if self._stop.is_set():
                raise StoppedError
            async with self._chromium.tab() as page:
                traffic = TabInterceptor(page, self._network, document, cookies)
                return await Tab(page, traffic, self._render, self._timeout).render(self._stop)

    async def _wind_up(self) -> None:
        for _ in range(TABS):  # behind every page that was admitted, each of which ends on seeing `stop`
            await self._tabs.acquire()
        await self._chromium.close()
        unanswered = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unanswered:
            task.cancel()
        await asyncio.gather(*unanswered, return_exceptions=True)
