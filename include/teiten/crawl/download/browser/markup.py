"""A reply as the browser is given it, and the browser's document as it is archived."""

from dataclasses import replace

from teiten.config.fetch import HEADER_NAME
from teiten.model import Response
from teiten.page.document import Page

PARTIAL = "x-teiten-partial"
_OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding")
_OF_THE_BODY = (*_OF_THE_WIRE, "etag", "last-modified", PARTIAL)
_NOT_FOR_THE_BROWSER = (*_OF_THE_WIRE, "set-cookie", "link", "content-disposition")


def is_html(response: Response) -> bool:
    """And a success. Some shops label their JSON as HTML."""
    kind = response.content_type.partition(";")[0].strip().lower()
    if response.status not in (200, 201, 202, 203) or kind not in ("", "text/html", "application/xhtml+xml"):
        return False
    return not response.content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))


def browser_headers(response: Response, document: bool) -> dict[str, str]:
    # Chromium refuses a whole reply that it is handed with one odd name.
    sound = ((name, value) for name, value in response.headers.items() if HEADER_NAME.fullmatch(name))
    headers = {name: value for name, value in sound if name not in _NOT_FOR_THE_BROWSER}
    if document and is_html(response):  # the browser would believe a header or a meta tag that lies
        encoding = Page.of(response).encoding
        headers["content-type"] = f"text/html; charset={encoding}"
    return headers


def rendered(response: Response, content: bytes, partial: str) -> Response:
    headers = {name: value for name, value in response.headers.items() if name not in _OF_THE_BODY}
    headers["content-type"] = "text/html; charset=utf-8"
    return replace(response, headers=headers | ({PARTIAL: partial} if partial else {}), wire=content, content=content)
