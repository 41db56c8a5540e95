"""The ways in which a request ends without a page."""

from teiten.errors import TeitenError
from teiten.model import Response


class RequestError(TeitenError):
    """Asking again would not help."""


class TransientError(RequestError):
    """Asking again may help. `reason` is the word that retries are counted by."""

    def __init__(self, reason: str, message: str, response: Response | None = None) -> None:
        super().__init__(message)
        self.reason, self.response = reason, response


class RefusedError(RequestError):
    """We chose not to ask or not to read on: robots.txt, the site's hosts, or a limit."""


class StoppedError(TeitenError):
    """The crawl is ending, so the request was not sent."""
