"""Gets a page from the shop: signed in if it must be, rendered if it must be, and with no secret left in it."""

import threading
from typing import TYPE_CHECKING, Self

from teiten.config.fetch import Fetch
from teiten.crawl.access import Access
from teiten.crawl.browser.installation import find_chromium
from teiten.crawl.client import NO_ACCESS, Client
from teiten.crawl.connections import Permits
from teiten.crawl.cookies import Cookies
from teiten.crawl.courtesy import Courtesy
from teiten.crawl.failure import RequestError
from teiten.crawl.login import Session
from teiten.crawl.scope import Scope
from teiten.crawl.source import Held
from teiten.model import Origin, Request, Response, Role

if TYPE_CHECKING:
    from teiten.crawl.browser.renderer import Renderer

_RENDERED = {"all": ("list", "item"), "lists": ("list",), "items": ("item",)}


class Fetcher:
    """A Source, safe to share between threads. Past `allowed` requests or after `stop`, it raises StoppedError."""

    def __init__(
        self,
        settings: Fetch,
        scope: Scope,
        access: Access = NO_ACCESS,
        allowed: float = float("inf"),
        chromium: str | None = None,
        permits: Permits | None = None,
        encoding: str | None = None,
    ) -> None:
        self.stop = threading.Event()
        self._scope, self._access = scope, access
        self._client = Client(settings, scope, access, permits, encoding)
        self.courtesy = Courtesy(settings, scope, self._client, self.stop, allowed)
        self._session = Session(settings.login, access.login_fields, self._for_login)
        self.courtesy.exempt = self._session.is_login_page  # being sent there is how an ended session shows
        self._rendered = _RENDERED[settings.render.pages] if settings.render else ()
        self._renderer = self._renderer_for(settings, chromium)

    @property
    def paced(self) -> bool:
        return self.courtesy.paced

    def origin(self, role: Role) -> Origin:
        return "rendered" if role in self._rendered else "fetched"

    def get(self, request: Request, role: Role = "item", held: Held | None = None, *, fresh: bool = False) -> Response:
        def attempt(cookies: Cookies) -> Response:
            response = self.courtesy.follow(request, cookies, held)
            return self._renderer.render(response, cookies) if self._renderer and role in self._rendered else response

        def send(cookies: Cookies) -> Response:
            return self.courtesy.retried(lambda: attempt(cookies))

        try:
            return self._access.clean(self._session.ask(send, fresh))
        except RequestError as error:
            error.args = (self._access.hide(str(error)),)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        if self._renderer:
            self._renderer.close()
        self._client.close()

    def _renderer_for(self, settings: Fetch, chromium: str | None) -> "Renderer | None":
        if not settings.render:
            return None
        program = find_chromium(chromium)
        # Only now is Playwright known to be installed.
        from teiten.crawl.browser.chromium import Chromium
        from teiten.crawl.browser.network import Network
        from teiten.crawl.browser.renderer import Renderer

        network = Network(settings, self._scope, self._access, self.courtesy)
        return Renderer(settings, settings.render, Chromium(program, self._client.user_agent), network, self.stop)

    def _for_login(self, request: Request, cookies: Cookies) -> Response:
        """robots.txt often closes the login to crawlers that wander in, which this one has been told not to be."""
        if request.body and not self._scope.trusts(request.url):
            raise RequestError(f"the form is sent to {request.url}, which is another host or is not encrypted")
        return self.courtesy.retried(lambda: self.courtesy.follow(request, cookies, robots=False))
