"""The cookies of one visitor."""

from collections.abc import Mapping
from http.client import HTTPResponse
from http.cookiejar import CookieJar
from urllib.parse import urlsplit
from urllib.request import Request

from requests.cookies import RequestsCookieJar

from teiten.net.masking import Sessions


class Cookies:
    """One visitor's cookie jar. Safe to share between threads."""

    def __init__(self, sessions: Sessions | None = None) -> None:
        """`sessions` is told of those that the shop sets."""
        self._sessions = sessions
        self._jar: RequestsCookieJar | None = None  # asking even an empty jar is slow
        self._written: Mapping[str, str] = {}

    @property
    def is_empty(self) -> bool:
        return not self._jar

    def header(self, url: str, fixed: Mapping[str, str]) -> str:
        """The site file's own cookies win over those that the shop sets."""
        fixed = {**self._written, **fixed}
        own = None
        if self._jar is not None:
            self._jar.add_cookie_header(request := Request(url))
            own = request.get_header("Cookie")
        kept = [pair for pair in own.split("; ") if pair.partition("=")[0] not in fixed] if own else []
        return "; ".join([*(f"{name}={value}" for name, value in fixed.items()), *kept])

    def take(self, url: str, response: HTTPResponse) -> None:
        self._jar = RequestsCookieJar() if self._jar is None else self._jar
        if self._sessions:
            for cookie in self._jar.make_cookies(response, Request(url)):
                self._sessions.note(cookie.name, cookie.value or "")
        self._jar.extract_cookies(response, Request(url))

    def note_login(self) -> None:
        """Whatever it holds just after a login may be the session, under any name."""
        jar: CookieJar | None = self._jar
        for cookie in jar or ():
            if self._sessions:
                self._sessions.note(cookie.name, cookie.value or "", at_login=True)

    def beside(self, written: Mapping[str, str]) -> "Cookies":
        """The same jar, and what a page's scripts wrote, which lasts only as long as that page."""
        twin = Cookies(self._sessions)
        twin._jar = self._jar = RequestsCookieJar() if self._jar is None else self._jar
        twin._written = written
        return twin

    def for_scripts(self, url: str) -> dict[str, str]:
        """Those of this host that are not HttpOnly."""
        jar: CookieJar | None = self._jar
        host = urlsplit(url).hostname or ""
        names = (f".{host}", f".{host}.local")  # the jar's name for a host without a dot
        return {
            cookie.name: cookie.value or ""
            for cookie in list(jar or ())
            if any(name.endswith(f".{cookie.domain.lstrip('.')}") for name in names)
            and not any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly", "Httponly", "httpOnly", "HTTPOnly")))
        }

    def copy(self) -> "Cookies":
        twin = Cookies(self._sessions)
        twin._jar = None if self._jar is None else self._jar.copy()
        return twin
