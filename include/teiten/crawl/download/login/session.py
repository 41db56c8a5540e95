"""Signs in, and again when the session runs out."""

import threading
from collections.abc import Callable, Mapping
from functools import partial

from teiten.config.fetch import Login
from teiten.crawl.download.login.form import Exchange, form_on, submit
from teiten.crawl.download.login.proof import LoginProof, Send, SignedOutError, ValueReaders
from teiten.extract.account_links import account_signs
from teiten.extract.presence import PresenceRule
from teiten.model import Request, Response, Role
from teiten.net.cookies import Cookies
from teiten.net.errors import RequestError
from teiten.net.masking import Sessions
from teiten.page.address import normalise
from teiten.page.document import Page

RENEWALS = 3  # for one page
FUTILE = 2  # logins in a row that opened nothing; more could get the account locked


class LoginSession:
    """Keeps a crawl's cookies, and keeps it signed in if it has a login. Safe to share between threads."""

    def __init__(
        self,
        settings: Login | None,
        typed: Mapping[str, str],
        exchange: Exchange,
        *,
        sessions: Sessions | None,
        trusts: Callable[[str], bool],
        with_values: ValueReaders,
    ) -> None:
        self._typed, self._exchange, self._sessions, self._trusts = typed, exchange, sessions, trusts
        self._url = (settings and normalise(settings.url)) or ""
        self._expired = PresenceRule(settings.expired) if settings and settings.expired else None
        self._proof = LoginProof(self._asks_for_login, with_values)
        self._lock = threading.Lock()
        self._logins, self._futile, self._was_welcomed = 0, 0, False
        self._cookies, self._at_login = Cookies(sessions), Cookies(sessions)
        self.refusal = ""
        """Why the login failed, if it did. It is then not tried again."""

    def ask(self, send: Send, role: Role, fresh: bool = False) -> Response:
        """With `fresh`, as a new visitor who keeps only the login. Later requests are that visitor's too."""
        if fresh:
            self._cookies = self._at_login.copy()
        if not self._url:
            return send(self._cookies)
        renewed = 0
        while True:
            login, cookies = self._sign_in(after=0)
            response = send(cookies)
            if not self._trusts(response.url):
                return response
            with_session = bool(self._at_login.header(response.url, {}))
            try:
                self._proof.check(response, role, send, cookies, with_session)
            except SignedOutError:
                if login == self._logins and self._futile >= FUTILE:
                    self.refusal = f"the login at {self._url} failed: it no longer opens the shop's pages"
                # A second time only if other pages have used up the session in between.
                may_sign_in = self._proof.has_worked and renewed < (1 if self._futile else RENEWALS)
                if login == self._logins and not may_sign_in:
                    raise
                renewed += login == self._logins
                self._sign_in(after=login)
            else:
                self._futile = 0
                return response

    def is_login_page(self, url: str) -> bool:
        """The shop may add where to return to."""
        return bool(self._url) and (url == self._url or url.startswith(self._url + ("&" if "?" in self._url else "?")))

    def _sign_in(self, after: int) -> tuple[int, Cookies]:
        """Unless another thread has since login number `after`. Returns the number of the latest, and its cookies."""
        with self._lock:
            if self._logins == after and not self.refusal:
                try:
                    self._cookies = self._new_session()
                except RequestError as error:
                    self.refusal = f"the login at {self._url} failed: {error}"
                self._at_login, self._logins, self._futile = self._cookies.copy(), after + 1, self._futile + bool(after)
            if self.refusal:
                raise RequestError(self.refusal)
            return self._logins, self._cookies

    def _new_session(self) -> Cookies:
        sent, landed = submit(self._url, self._typed, self._exchange, cookies := Cookies(self._sessions))
        welcomed = "sign out" in account_signs(landed)
        # Some shops show the form on every page.
        asks_again = (
            self._expired.on(landed) if self._expired else form_on(landed, self._typed) is not None and not welcomed
        )
        if asks_again or cookies.is_empty or (self._was_welcomed and not welcomed):
            raise RequestError("the shop did not take the user name and password")
        self._was_welcomed = welcomed
        cookies.note_login()
        elsewhere = landed.url != sent.url and not self.is_login_page(landed.url)
        self._proof.landed(welcomed, partial(self._exchange, Request(landed.url)) if elsewhere else None)
        return cookies

    def _asks_for_login(self, response: Response) -> bool:
        if response.status == 401 or self.is_login_page(response.url):
            return True
        return self._expired is not None and self._expired.on(Page.of(response))
