"""Takes one page from its HTML to its finished document: waiting, scrolling and clicking."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from playwright.async_api import Error, Page

from teiten.config.fetch import Render
from teiten.config.rule import css_to_xpath
from teiten.crawl.download.browser.markup import is_html, rendered
from teiten.crawl.download.browser.traffic import TabInterceptor
from teiten.model import Response
from teiten.net.errors import RefusedError, StoppedError, TransientError
from teiten.page.compression import MAX_BODY

TICK = 0.05
QUIET = 0.5
PATIENCE = 2  # before concluding that no more is coming, since pages put timers between a scroll and its request
GRACE = 3  # past the time-out, for a page that is only busy to hand over its document
FEW_LINKS = 5  # that may leave a page which keeps its rows, as a banner's do

# By XPath, so that a selector means here what it means in a rule.
_MATCHES = """(xpath => {
    const found = document.evaluate(xpath, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({length: found.snapshotLength}, (_, index) => found.snapshotItem(index));
})"""
_BUTTON = f"{_MATCHES}(xpath).find(one => one.checkVisibility({{visibilityProperty: true}}) && !one.disabled)"
_PARSED = "document.readyState != 'loading'"
_SHOWS = f"xpath => {_PARSED} && {_MATCHES}(xpath).length > 0"
_HAS_BUTTON = f"xpath => !!{_BUTTON}"
_CLICK = f"xpath => {{ const button = {_BUTTON}; button?.click(); return !!button }}"
_LINKS = "Array.from(document.links, link => link.href)"
_SIZE = "document.getElementsByTagName('*').length"
# A screen at a time, since what loads more may sit above a tall footer.
_SCROLL = """async () => {
    const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    const bottom = document.scrollingElement?.scrollHeight ?? 0;
    const from = Math.max(0, scrollY - 3 * innerHeight, bottom - 30 * innerHeight);
    for (let top = from; top < bottom + innerHeight; top += innerHeight) {
        scrollTo({top, behavior: 'instant'});
        await frame();
    }
}"""
_HTML = """limit => {
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
    return (doctype + (document.documentElement?.outerHTML ?? '')).slice(0, limit + 1);
}"""


class Tab:
    def __init__(self, page: Page, traffic: TabInterceptor, settings: Render, timeout: float) -> None:
        self._page, self._traffic, self._settings, self._timeout = page, traffic, settings, timeout
        self._activity = traffic.activity
        self._button = settings.load_more and css_to_xpath(settings.load_more)

    async def render(self, stop: threading.Event) -> Response:
        """Watches the work from outside, since a script that never returns blocks every call into the page."""
        work = asyncio.create_task(self._work())
        try:
            while True:
                await asyncio.wait([work], timeout=TICK)
                if stop.is_set():
                    raise StoppedError
                if self._traffic.failure:
                    raise self._traffic.failure
                if not is_html(self._traffic.document):
                    return self._traffic.document
                if work.done():
                    return work.result()
                if self._activity.used > self._timeout + GRACE:
                    raise TransientError("timeout", f"the page's scripts did not finish within {self._timeout:g} s")
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)

    async def _work(self) -> Response:
        await self._page.route(lambda _: True, self._traffic.intercept)
        await self._page.goto(self._traffic.document.url, wait_until="commit", timeout=0)
        partial = ""
        if wait_for := self._settings.wait_for:
            await self._until(lambda: self._run(_SHOWS, css_to_xpath(wait_for)))
        elif not await self._until(self._settled) and self._activity.pending:
            partial = "the page was still making requests at the time-out"
        if self._settings.scroll or self._button:
            partial = await self._expand() or partial
        self._activity.begin_step()
        content = (await self._run(_HTML, MAX_BODY)).encode(errors="replace")
        if len(content) > MAX_BODY:
            raise RefusedError(f"the rendered page is over the limit of {MAX_BODY >> 20} MB")
        if not self._page.url.startswith("http"):
            raise RefusedError("the page goes on to something that is not an http or https address")
        return rendered(self._traffic.document, content, partial or self._traffic.partial)

    async def _expand(self) -> str:
        """Returns why the page is not whole, if it is not."""
        await self._until(self._settled)
        self._traffic.expanding = True
        links = set(await self._run(_LINKS))
        for _ in range(self._settings.at_most):
            grew = await self._grow()
            before, links = links, set(await self._run(_LINKS))
            if len(before - links) > max(FEW_LINKS, len(links - before) // 2):
                return "the page drops rows as it shows more, so only some of them are archived"
            if not grew:
                return ""
        if not (self._settings.scroll or await self._button_comes()):
            return ""
        return f"the page was still growing at fetch.render.at_most ({self._settings.at_most})"

    async def _grow(self) -> bool:
        if not (self._settings.scroll or await self._button_comes()):
            return False
        self._activity.begin_step()
        before = await self._run(_SIZE)
        if self._settings.scroll:
            await self._run(_SCROLL)
        if self._button:
            await self._run(_CLICK, self._button)
        self._activity.begin_step()

        async def decided() -> bool:
            return self._activity.quiet_for(QUIET if await self._run(_SIZE) > before else PATIENCE)

        await self._until(decided)
        return bool(await self._run(_SIZE) > before)

    async def _button_comes(self) -> bool:
        """Shops hide or disable it while they load."""

        async def decided() -> bool:
            return self._activity.quiet_for(PATIENCE) or await self._run(_HAS_BUTTON, self._button)

        await self._until(decided)
        return bool(await self._run(_HAS_BUTTON, self._button))

    async def _settled(self) -> bool:
        return await self._run(_PARSED) and self._activity.quiet_for(QUIET)

    async def _until(self, condition: Callable[[], Awaitable[bool]]) -> bool:
        while not await condition():
            if self._activity.used > self._timeout:
                return False
            await asyncio.sleep(TICK)
        return True

    async def _run(self, script: str, argument: Any = None) -> Any:
        while True:
            try:
                return await self._page.evaluate(script, argument)
            except Error as error:
                if "navigat" not in error.message:  # Playwright has no type for a document that was replaced
                    raise
            await asyncio.sleep(TICK)
