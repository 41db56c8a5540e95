"""The browser's process: started on first need, again after a crash, and with no way to the network."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, BrowserContext, Error, Page, Playwright, async_playwright

from teiten.errors import CrawlError
from teiten.net.errors import TransientError

log = logging.getLogger(__name__)
CLOSING = 10
# Interception misses WebSockets, WebRTC, prefetching and shared workers. With these they reach nothing.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # numeric addresses too
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
)


class Chromium:
    def __init__(self, program: str, user_agent: str) -> None:
        self._program, self._user_agent = program, user_agent
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Page]:
        """With storage of its own, so that a page does not depend on which were rendered before it."""
        browser, context = await self._running(), None
        try:
            context = await browser.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            await context.route(lambda _: True, lambda route: route.abort())  # pop-ups; the tab's own route wins
            yield await context.new_page()
        except Error as error:
            raise TransientError("browser", f"the browser failed: {_gist(error)}") from None
        finally:
            if context:
                await self._discard(browser, context)

    async def close(self) -> None:
        browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
        if browser:
            with suppress(Error, TimeoutError):  # Playwright kills what is left as it stops
                await asyncio.wait_for(browser.close(), CLOSING)
        if playwright:
            await playwright.stop()

    async def _running(self) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                await self.close()
                self._playwright = await async_playwright().start()
                self._browser = await self._launch(self._playwright, sandbox=os.geteuid() != 0)
            return self._browser

    async def _launch(self, playwright: Playwright, sandbox: bool) -> Browser:
        try:
            return await playwright.chromium.launch(
                executable_path=self._program, args=_NO_NETWORK, chromium_sandbox=sandbox, handle_sigint=False
            )
        except Error as error:
            if not (sandbox and "sandbox" in error.message.partition("Call log")[0].lower()):
                raise CrawlError(f"{self._program} does not start: {_gist(error)}") from None
        browser = await self._launch(playwright, sandbox=False)
        log.warning("Chromium's sandbox cannot start here, as in many containers, so pages are rendered without it.")
        return browser

    async def _discard(self, browser: Browser, context: BrowserContext) -> None:
        try:
            await asyncio.wait_for(context.close(), CLOSING)
        except (Error, TimeoutError):
            async with self._starting:
                if browser is self._browser:
                    await self.close()


def _gist(error: Error) -> str:
    return error.message.partition("\n")[0]
