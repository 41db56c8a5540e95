"""What lets a crawl in, with its secrets filled in; and how those are kept out of what is stored."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

from teiten.errors import UnreadableError
from teiten.model import Response
from teiten.net.errors import TransientError
from teiten.net.masking import Masker
from teiten.page.address import without_params
from teiten.page.feed.packing import GZIP, ZIP, rewritten
from teiten.page.masks import is_masked, without_masked_params


@dataclass(frozen=True, repr=False)
class Credentials:
    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, str] = field(default_factory=dict)
    login_fields: Mapping[str, str] = field(default_factory=dict)
    proxy: str | None = None
    ca: str | None = None
    secrets: Masker = field(default_factory=Masker)
    public: "Credentials | None" = None  # those that hold no secret, if the shop is given any that do

    def address(self, url: str) -> str:
        """As it is sent."""
        if not self.params:
            return url
        url = without_params(url, list(self.params))
        return f"{url}{'&' if '?' in url else '?'}{urlencode(self.params)}"

    def hide(self, text: str) -> str:
        return self.secrets.hide(text)

    def clean(self, response: Response, sessions: Masker | None = None) -> Response:
        """Fit to store, even if the shop repeats a secret or a session in an address, a header or the page."""
        if self.params:
            response = replace(response, url=without_params(response.url, list(self.params)))
        for masker in filter(None, (sessions, self.secrets)):
            response = _masked(response, masker)
        return response


def _masked(response: Response, masker: Masker) -> Response:
    headers = {name: masker.hide(value) for name, value in response.headers.items()}
    if (content := _hidden_in(response.content, masker)) != response.content:
        headers.pop("content-encoding", None)
        response = replace(response, wire=content, content=content)
    url = without_masked_params(url) if is_masked(url := masker.hide(response.url)) else url
    return replace(response, url=url, reason=masker.hide(response.reason), headers=headers)


def _hidden_in(content: bytes, masker: Masker) -> bytes:
    if not content.startswith((GZIP, ZIP)):
        return masker.hide_in(content)
    try:
        return rewritten(content, masker.hide_in)
    except UnreadableError as error:  # what can be unpacked of it might hold a secret
        raise TransientError("cut", str(error)) from None


def basic_auth(user: str, password: str) -> str:
    return b64encode(f"{user}:{password}".encode()).decode()
