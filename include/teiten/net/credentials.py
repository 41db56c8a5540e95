"""What lets a crawl in, with its secrets filled in; and how those are kept out of what is stored."""

import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from html import escape
from json import dumps
from urllib.parse import quote_plus, urlencode

from teiten.model import Response
from teiten.page.address import without_params

HIDDEN = "***"
SHORTEST_SECRET = 6  # anything shorter would be found in every page


@dataclass(frozen=True, repr=False)
class Credentials:
    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)
    login_fields: Mapping[str, str] = field(default_factory=dict)
    proxy: str | None = None
    ca: str | None = None
    secrets: tuple[str, ...] = ()  # as `spellings` gives them

    def address(self, url: str) -> str:
        """As it is sent."""
        if not self.params:
            return url
        url = without_params(url, list(self.params))
        return f"{url}{'&' if '?' in url else '?'}{urlencode(self.params)}"

    def hide(self, text: str) -> str:
        for secret in self.secrets:
            text = re.sub(secret, HIDDEN, text)
        return text

    def clean(self, response: Response) -> Response:
        """Fit to store, even if the shop repeats a secret in an address, a header or the page."""
        if not (self.secrets or self.params):
            return response
        headers, content = {name: self.hide(value) for name, value in response.headers.items()}, response.content
        for secret in self.secrets:
            content = re.sub(secret.encode(), HIDDEN.encode(), content)
        if content != response.content:
            headers.pop("content-encoding", None)
            response = replace(response, wire=content, content=content)
        url = self.hide(without_params(response.url, list(self.params)))
        return replace(response, url=url, reason=self.hide(response.reason), headers=headers)


def basic_auth(user: str, password: str) -> str:
    return b64encode(f"{user}:{password}".encode()).decode()


def secret_patterns(secrets: set[str]) -> tuple[str, ...]:
    """A regex for each, that allows for the escapes of addresses, HTML and JSON."""

    def any_spelling(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        code, plain = ord(character), {character, escape(character), dumps(character)[1:-1], quote_plus(character)}
        percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
        escapes = rf"(?i:{percent}|\\u{code:04x}|\\x{code:02x}|&#x0*{code:x};|&#0*{code};)"
        return (
            f"(?:{escapes}|" + "|".join(r"\\?" + re.escape(one) for one in sorted(plain, key=len, reverse=True)) + ")"
        )

    long_enough = sorted((secret for secret in secrets if len(secret) >= SHORTEST_SECRET), key=len, reverse=True)
    return tuple("".join(map(any_spelling, secret)) for secret in long_enough)
