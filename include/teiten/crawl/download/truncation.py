"""Notices a cut in a body that has no length, no chunks and no checksum to show one."""

import re

from teiten.model import Response
from teiten.net.errors import TransientError
from teiten.page.data import whole_json

_OPENED = re.compile(rb"<(html|body|urlset|sitemapindex)\b", re.I)
_CLOSED = re.compile(rb"</(html|body|urlset|sitemapindex)\s*>", re.I)
_FRAMING = ("content-length", "transfer-encoding", "content-encoding")


class TruncationCheck:
    """Such a body that seems to stop halfway is asked for again. If it comes back as long, the shop writes them so."""

    def __init__(self) -> None:
        self._lengths: dict[str, int] = {}
        self._sloppy = False

    def check(self, response: Response) -> None:
        content = response.content
        if self._sloppy or response.status != 200 or any(name in response.headers for name in _FRAMING):
            return
        is_json = content.lstrip()[:1] in (b"{", b"[")
        if (
            whole_json(content.decode(errors="replace"))
            if is_json
            else _CLOSED.search(content) or not _OPENED.search(content)
        ):
            return
        before, self._lengths[response.url] = self._lengths.get(response.url), len(content)
        self._sloppy = before is not None and abs(before - len(content)) <= len(content) / 100
        if not self._sloppy:
            raise TransientError("cut", "the body has no length, and seems to be cut short")
