"""Gets a page from the shop: signed in if it must be, rendered if it must be, and with no secret left in it."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Self

from teiten.config.address import FILE
from teiten.config.fetch import Fetch
from teiten.crawl.download.browser.installation import find_chromium
from teiten.crawl.download.files import file_response
from teiten.crawl.download.login.proof import ValueReaders
from teiten.crawl.download.login.session import LoginSession
from teiten.crawl.download.polite_client import PoliteClient
from teiten.crawl.download.source import CacheValidators, status_text
from teiten.model import Origin, Request, Response, Role
from teiten.net.client import NO_CREDENTIALS, Client
from teiten.net.connections import Permits
from teiten.net.cookies import Cookies
from teiten.net.credentials import Credentials
from teiten.net.errors import RefusedError, RequestError
from teiten.net.masking import Sessions
from teiten.page.masks import is_masked
from teiten.page.scope import CrawlScope, host_of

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
        with_values: ValueReaders | None = None,
        feeds_in: Path | None = None,
    ) -> None:
        """`feeds_in` is given for a feed: the folder that its path may not leave."""
        self.stop, self._feeds_in = threading.Event(), feeds_in
        self._scope, self._access, self._with_values = scope, access, with_values or {}
        self._sessions, self._hosts_named = Sessions() if access.public else None, settings.secret_hosts is not None
        self._client = Client(settings, scope, access, permits, encoding, feeds_in is not None)
        self.polite_client = PoliteClient(settings, scope, self._client, self.stop, allowed)
        self._session = LoginSession(
            settings.login,
            access.login_fields,
            self._for_login,
            sessions=self._sessions,
            trusts=scope.trusts,
            with_values=self._with_values,
        )
        self.polite_client.exempt = self._session.is_login_page  # being sent there is how an ended session shows
        self._rendered = _RENDERED[settings.render.pages] if settings.render else ()
        self._renderer = self._renderer_for(settings, chromium)

    @property
    def paced(self) -> bool:
        return self.polite_client.paced

    @property
    def login_refusal(self) -> str:
        return self._hide(self._session.refusal)

    def origin(self, role: Role) -> Origin:
        return "rendered" if role in self._rendered else "fetched"

    def get(
        self, request: Request, role: Role = "item", validators: CacheValidators | None = None, *, fresh: bool = False
    ) -> Response:
        def attempt(cookies: Cookies) -> Response:
            response = self.polite_client.follow(request, cookies, validators)
            return self._renderer.render(response, cookies) if self._renderer and role in self._rendered else response

        def send(cookies: Cookies) -> Response:
            response = self.polite_client.retried(lambda: attempt(cookies))
            if self._access.public and not self._scope.trusts(response.url):
                self._must_need_no_secret(response, role)
            return response

        if self._feeds_in and request.url.startswith(FILE):
            return file_response(self._feeds_in, request.url)
        if self._access.public and is_masked(request.url):
            raise RefusedError("its path holds a secret or a session, which is masked; take it off with links.rewrite")
        try:
            response = self._session.ask(send, role, fresh)
        except RequestError as error:
            error.args = (self._hide(str(error)),)
            raise
        return self._access.clean(response, self._sessions.masker() if self._sessions else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        if self._renderer:
            self._renderer.close()
        self._client.close()

    def _hide(self, text: str) -> str:
        return self._access.hide(self._sessions.masker().hide(text) if self._sessions else text)

    def _must_need_no_secret(self, response: Response, role: Role) -> None:
        """Asked without them, a host may answer with a visitor's prices."""
        refused, priced = response.status in (401, 403), role in self._with_values and response.status < 300
        if self._scope.is_own(response.url) and (refused or priced):
            raise RequestError("secrets are not sent over plain HTTP; links.rewrite can turn such links into https://")
        lacks = f"{host_of(response.url)} is not given the site's secrets"
        remedy = "list it under fetch.secret_hosts if it is the shop's own"
        if refused:
            raise RequestError(f"{status_text(response)}, and {lacks}; {remedy}")
        if priced and not self._hosts_named:
            raise RequestError(f"{lacks}, so it may show a visitor's values; {remedy}, or else write secret_hosts: []")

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
            raise RequestError(
                f"the form is sent to {request.url}, which is not encrypted or is another host;"
                " fetch.secret_hosts adds one"
            )
        return self.polite_client.retried(lambda: self.polite_client.follow(request, cookies, robots=False))
