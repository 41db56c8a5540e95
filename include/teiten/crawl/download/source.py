"""Where a crawl gets its pages from: the shop itself, or another tool's archive of it."""

import threading
from dataclasses import dataclass
from typing import Protocol

from teiten.model import Origin, Request, Response, Role
from teiten.text import printable


@dataclass(frozen=True, slots=True)
class CacheValidators:
    """A copy that we have, for a conditional request."""

    url: str
    etag: str
    modified: str

    def headers(self) -> dict[str, str]:
        given = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in given.items() if value}


class PageSource(Protocol):
    """What a crawl asks for pages."""

    stop: threading.Event

    @property
    def paced(self) -> bool:
        """Whether one request makes the next one wait."""

    def origin(self, role: Role) -> Origin: ...

    def get(
        self, request: Request, role: Role, validators: CacheValidators | None = None, *, fresh: bool = False
    ) -> Response:
        """The last response, whatever its status; RequestError if there was none. `fresh` asks as a new visitor."""


def status_text(response: Response) -> str:
    return f"HTTP {response.status} {printable(response.reason[:60])}".strip()
