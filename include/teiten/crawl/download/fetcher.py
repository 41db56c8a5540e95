"""Gets a page from the shop: signed in if it must be, rendered if it must be, and with no secret left in it."""

import threading
from typing import TYPE_CHECKING, Self

from teiten.config.fetch import Fetch
from teiten.crawl.download.browser.installation import find_chromium
from teiten.crawl.download.login import LoginSession
from teiten.crawl.download.polite_client import PoliteClient
from teiten.crawl.download.source import CacheValidators
from teiten.model import Origin, Request, Response, Role
from teiten.net.client import NO_CREDENTIALS, Client
from teiten.net.connections import Permits
from teiten.net.cookies import Cookies
from teiten.net.credentials import Credentials
from teiten.net.errors import RequestError
from teiten.page.scope import CrawlScope

if TYPE_CHECKING:
    from teiten.crawl.download.browser.renderer import Renderer

_RENDERED = {"all": ("list", "item"), "lists": ("list",), "items": ("item",)}


class Fetcher:
    """Gets pages from the shop, for any thread. Past `allowed` requests or after `stop`, it raises StoppedError."""

    def __init__(
        self,
        settings: Fetch,
        scope: CrawlScope,
        access: Credentials = NO_CREDENTIALS,
        allowed: float = float("inf"),
        chromium: str | None = None,
        permits: Permits | None = None,
        encoding: str | None = None,
    ) -> None:
        self.stop = threading.Event()
        self._scope, self._access = scope, access
        self._client = Client(settings, scope, access, permits, encoding)
        self.polite_client = PoliteClient(settings, scope, self._client, self.stop, allowed)
        self._session = LoginSession(settings.login, access.login_fields, self._for_login)
        self.polite_client.exempt = self._session.is_login_page  # being sent there is how an ended session shows
        self._rendered = _RENDERED[settings.render.pages] if settings.render else ()
        self._renderer = self._renderer_for(settings, chromium)

    @property
    def paced(self) -> bool:
        return self.polite_client.paced

    def origin(self, role: Role) -> Origin:
        return "rendered" if role in self._rendered else "fetched"

    def get(
        self, request: Request, role: Role = "item", validators: CacheValidators | None = None, *, fresh: bool = False
    ) -> Response:
        def attempt(cookies: Cookies) -> Response:
            response = self.polite_client.follow(request, cookies, validators)
            return self._renderer.render(response, cookies) if self._renderer and role in self._rendered else response

        def send(cookies: Cookies) -> Response:
            return self.polite_client.retried(lambda: attempt(cookies))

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
        from teiten.crawl.download.browser.chromium import Chromium
        from teiten.crawl.download.browser.network import BrowserNetwork
        from teiten.crawl.download.browser.renderer import Renderer

        network = BrowserNetwork(settings, self._scope, self._access, self.polite_client)
        return Renderer(settings, settings.render, Chromium(program, self._client.user_agent), network, self.stop)

    def _for_login(self, request: Request, cookies: Cookies) -> Response:
        """robots.txt often closes the login to crawlers that wander in, which this one has been told not to be."""
        if request.body and not self._scope.trusts(request.url):
            raise RequestError(f"the form is sent to {request.url}, which is another host or is not encrypted")
        return self.polite_client.retried(lambda: self.polite_client.follow(request, cookies, robots=False))
