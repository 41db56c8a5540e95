"""A start that stands for many list pages, by {page} or {cursor}."""

import re
from dataclasses import dataclass, replace

from teiten.config.address import CURSOR, PAGE
from teiten.errors import UsageError
from teiten.model import Request
from teiten.page.address import normalise
from teiten.page.template import into_address, into_body

PAST_THE_END = (400, 404, 410, 416, 422)
_NAMES = r"p|pg|pn|paged?|page_?(?:no|num|number|index)|current_?page|offset|start|from|skip|cursor|after"
_IN_QUERY = re.compile(rf"(?<=[?&])(?:{_NAMES})=([^&]*)&?", re.I)
_IN_PATH = re.compile(r"[/_-](?:page|pg|p)[/_=-]?(\d+|\{page[^}]*\})(?=(?:/|\.html?)?(?:\?|$))", re.I)


def without_paging(url: str) -> str:
    path, _, query = _IN_PATH.sub("", _IN_QUERY.sub("", url)).partition("?")
    return f"{path.removesuffix('.html').rstrip('/')}?{query.rstrip('&')}"


def page_number(url: str) -> int:
    """0 if the address shows none."""
    found = _IN_QUERY.search(url) or _IN_PATH.search(url)
    return int(found[1]) if found and found[1].isdecimal() and len(found[1]) < 10 else 0


@dataclass(frozen=True, slots=True)
class Pagination:
    """One page of a series that is counted by {page} or {cursor}."""

    url: str
    body: str = ""
    turned: int = 0
    cursor: str | None = None

    @property
    def request(self) -> Request:
        url, body = (
            PAGE.sub(lambda m: str(int(m[1] or 1) + self.turned * int(m[2] or 1)), t) for t in (self.url, self.body)
        )
        if not (address := normalise(into_address(url, CURSOR, self.cursor))):
            raise UsageError(f"{self.url} is not an address that can be asked for.")
        return Request(address, "POST", into_body(body, CURSOR, self.cursor).encode()) if body else Request(address)

    @property
    def goes_on(self) -> bool:
        return CURSOR in self.url + self.body or bool(PAGE.search(self.url + self.body))

    def next(self, cursor: str | None) -> "Pagination | None":
        text = self.url + self.body
        goes_on = cursor is not None and len(cursor) <= 2000 if CURSOR in text else PAGE.search(text)
        return replace(self, turned=self.turned + 1, cursor=cursor) if goes_on else None
