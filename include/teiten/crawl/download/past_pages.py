"""On a past day, lets through only the pages whose address names that day. Any other would show today's prices."""

import re
from datetime import date
from urllib.parse import unquote

from teiten.config.address import day_parts
from teiten.config.site import Site
from teiten.crawl.download.source import CacheValidators, PageSource
from teiten.model import Origin, Request, Response, Role
from teiten.net.errors import RefusedError

UNDATED = "its address does not name the day, so it would show today's values; fetch.undated_pages allows that"


class PastPages:
    def __init__(self, source: PageSource, site: Site, day: date) -> None:
        self._source, self.stop = source, source.stop
        written = (*(start.text for start in site.start), *site.sources)
        self._own = [[re.escape(part) for part in parts] for one in written if (parts := day_parts(one, day))]
        self._own.append([rf"{day.year}\D?{day.month:02}\D?{day.day:02}"])

    @property
    def paced(self) -> bool:
        return self._source.paced

    def origin(self, role: Role) -> Origin:
        return self._source.origin(role)

    def get(
        self, request: Request, role: Role, validators: CacheValidators | None = None, *, fresh: bool = False
    ) -> Response:
        if not self._names_the_day(request.url, request.body.decode(errors="replace")):
            raise RefusedError(UNDATED)
        response = self._source.get(request, role, validators, fresh=fresh)
        if response.url != request.url and response.status < 300 and not self._names_the_day(response.url):
            raise RefusedError(f"redirects to {response.url}: {UNDATED}")
        return response

    def _names_the_day(self, url: str, body: str = "") -> bool:
        text = unquote(f"{url} {body}")
        return any(all(re.search(rf"(?<!\d){part}(?!\d)", text) for part in parts) for parts in self._own)
