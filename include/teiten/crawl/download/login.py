"""Signs in through a shop's form, and again when the session runs out."""

import threading
from collections.abc import Callable, Mapping
from urllib.parse import urlencode

from teiten.config.fetch import Login
from teiten.extract.presence import PresenceRule
from teiten.model import Request, Response
from teiten.net.cookies import Cookies
from teiten.net.errors import RequestError
from teiten.page.address import normalise
from teiten.page.document import Page
from teiten.page.encodings import encode
from teiten.page.markup import Element

FUTILE = 3  # logins in a row that opened nothing; more could get the account locked
Exchange = Callable[[Request, Cookies], Response]


class LoginSession:
    """Keeps a crawl signed in. Safe to share between threads. `cookies` is a new object after each login."""

    def __init__(self, settings: Login | None, typed: Mapping[str, str], exchange: Exchange) -> None:
        self._settings, self._typed, self._exchange = settings, typed, exchange
        self._url = (settings and normalise(settings.url)) or ""
        self._expired = PresenceRule(settings.expired) if settings and settings.expired else None
        self._lock = threading.Lock()
        self._logins = self._futile = 0
        self._refusal, self._worked = "", False
        self._cookies, self._at_login = Cookies(), Cookies()

    def ask(self, send: Callable[[Cookies], Response], fresh: bool = False) -> Response:
        """With `fresh`, as a new visitor who keeps only the login. Later requests are that visitor's too."""
        if fresh:
            self._cookies = self._at_login.copy()
        if not self._settings:
            return send(self._cookies)
        seen = self._sign_in(after=0)
        if self._signed_out(response := send(self._cookies)) and self._worked and self._futile < FUTILE:
            self._sign_in(after=seen)
            response = send(self._cookies)
        if self._signed_out(response):
            self._futile += 1
            raise RequestError("the shop still asks for a login")
        self._futile, self._worked = 0, True
        return response

    def is_login_page(self, url: str) -> bool:
        """The shop may add where to return to."""
        return bool(self._url) and (url == self._url or url.startswith(self._url + ("&" if "?" in self._url else "?")))

    def _sign_in(self, after: int) -> int:
        """Unless another thread has since login number `after`. Returns the number of the latest."""
        with self._lock:
            if self._logins == after and not self._refusal:
                try:
                    self._cookies = self._submit()
                except RequestError as error:
                    self._refusal = f"the login at {self._url} failed: {error}"
                self._at_login, self._logins = self._cookies.copy(), after + 1
            if self._refusal:
                raise RequestError(self._refusal)
            return self._logins

    def _submit(self) -> Cookies:
        cookies = Cookies()
        page = _page(self._exchange(Request(self._url), cookies))
        if (form := self._form(page)) is None:
            raise RequestError(f"no form there has the inputs {', '.join(self._typed)}")
        if not (action := page.resolve(form.get("action", ""))):
            raise RequestError("the form is not sent to an address")
        try:
            values = [
                (encode(k, page.encoding), encode(v, page.encoding))
                for k, v in {**_preset(form), **self._typed}.items()
            ]
        except UnicodeEncodeError:
            raise RequestError(f"what is to be typed cannot be written in {page.encoding}") from None
        answer = self._exchange(Request(action, "POST", urlencode(values).encode()), cookies)
        # Some shops show the form on every page; `expired` then says what being signed out looks like.
        landed = _page(answer)
        if self._expired.on(landed) if self._expired else self._form(landed) is not None:
            raise RequestError("the shop did not take the user name and password")
        return cookies

    def _form(self, page: Page) -> Element | None:
        forms = page.tree.iter("form")
        return next((form for form in forms if self._typed.keys() <= {one.get("name") for one in form.iter()}), None)

    def _signed_out(self, response: Response) -> bool:
        if response.status == 401 or self.is_login_page(response.url):
            return True
        return self._expired is not None and self._expired.on(Page.of(response))


def _page(response: Response) -> Page:
    if response.status >= 400:
        raise RequestError(f"HTTP {response.status}")
    return Page.of(response)


def _preset(form: Element) -> dict[str, str]:
    """What a browser sends without being typed in: tokens, ticked boxes and the first button."""
    values, pressed = {}, False
    for one in form.iter("input", "button"):
        kind = one.get("type", "submit" if one.tag == "button" else "text").lower()
        unticked = kind in ("checkbox", "radio") and one.get("checked") is None
        if (name := one.get("name")) and not (
            unticked or kind in ("button", "reset") or (kind == "submit" and pressed)
        ):
            values[name] = one.get("value", "")
        pressed = pressed or kind == "submit"
    return values
