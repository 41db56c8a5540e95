"""Other tools' crawls of a site, as sources that a crawl of ours can be run against."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import IO
from urllib.parse import quote

from teiten.archive.foreign import ForeignRecord
from teiten.crawl.download.polite_client import MAX_REDIRECTS, REDIRECTS
from teiten.crawl.download.source import CacheValidators
from teiten.errors import BodyError
from teiten.extract.links import LinkFinder
from teiten.model import Origin, Request, Response, Role
from teiten.net.errors import RefusedError, RequestError
from teiten.page.address import normalise, resolve_location
from teiten.page.compression import decompress
from teiten.page.scope import CrawlScope

PAUSE = timedelta(hours=1)  # a longer one lies between two crawls
_UNESCAPED = "%/:?=&;@+$,!*'()"
_NOT_PAGES = ("image/", "video/", "audio/", "font/", "text/css")


@dataclass(frozen=True)
class Exchange:
    """A request and its recorded answer."""

    request: Request
    record: ForeignRecord  # without its body, which lies in the spool
    offset: int
    length: int


def exchanges(records: Iterable[ForeignRecord], scope: CrawlScope, spool: IO[bytes]) -> list[Exchange]:
    """Those with the site's hosts, in the order of time."""
    found: dict[str, Exchange] = {}
    posted: dict[str, ForeignRecord] = {}
    for number, record in enumerate(records):
        url = normalise(record.url)
        if not url or url not in scope or record.headers.get("content-type", "").startswith(_NOT_PAGES):
            continue
        if record.kind != "request":
            place = spool.tell(), spool.write(record.body)
            found[record.id or str(number)] = Exchange(Request(url), replace(record, body=b""), *place)
        elif record.start_line != "GET":
            posted |= dict.fromkeys(filter(None, (record.id, record.paired_with)), record)
    originals = {one.record.payload_digest: one for one in found.values() if one.record.kind == "response"}
    for name, one in found.items():
        if post := posted.get(name) or posted.get(one.record.paired_with):
            one = replace(one, request=Request(one.request.url, post.start_line, post.body))
        if one.record.kind == "revisit":
            original = originals.get(one.record.payload_digest or "none")
            record = replace(original.record, at=one.record.at) if original else one.record
            one = replace(original or one, request=one.request, record=record)
        found[name] = one
    return sorted(found.values(), key=lambda one: one.record.at)


def crawls(in_order: list[Exchange]) -> list[tuple[datetime, list[Exchange]]]:
    """Each with the time that it began, so that one that ran past midnight stays whole."""
    found: list[tuple[datetime, list[Exchange]]] = []
    for one in in_order:
        at = one.record.at
        if not found or at - found[-1][1][-1].record.at > PAUSE or at - found[-1][0] >= timedelta(1):
            found.append((at, []))
        found[-1][1].append(one)
    return found


class Recording:
    """Another tool's crawl, as a PageSource. The latest good answer to each request counts."""

    paced = False

    def __init__(self, in_order: list[Exchange], spool: IO[bytes], finder: LinkFinder) -> None:
        self.stop = threading.Event()
        self._spool, self._lock = spool, threading.Lock()
        self.answers: dict[Request, Exchange] = {}
        for one in sorted(in_order, key=lambda one: one.record.start_line[:1] in "23" and not one.record.fault):
            # The other tool asked for links with their tracking still on.
            for request in (one.request, *(finder.cleaned([one.request.url]) if not one.request.body else ())):
                self.answers[request] = one

    def origin(self, role: Role) -> Origin:
        return "imported"

    def get(
        self, request: Request, role: Role, held: CacheValidators | None = None, *, fresh: bool = False
    ) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            # Tools differ in what they escape.
            if not (one := self.answers.get(request) or self.answers.get(Request(quote(request.url, _UNESCAPED)))):
                # A missing list page leaves discovery incomplete; missing items do not mean that a server is dead.
                raise (RefusedError if role in ("item", "follow") else RequestError)("it is not in the imported files")
            response = self._response(request.url, one)
            location = response.headers.get("location") if response.status in REDIRECTS else None
            if not (target := location and resolve_location(request.url, location)):
                return response
            request = Request(target)
        raise RefusedError(f"redirects more than {MAX_REDIRECTS} times")

    def _response(self, url: str, one: Exchange) -> Response:
        record, (status, _, reason) = one.record, one.record.start_line.partition(" ")
        if record.fault or record.kind == "revisit" or not status.isdecimal():
            raise RefusedError(record.fault or "the imported files refer to its content, and do not hold it")
        with self._lock:
            self._spool.seek(one.offset)
            wire = self._spool.read(one.length)
        try:
            content = decompress(wire, record.headers.get("content-encoding", ""))
        except BodyError as error:
            if wire.lstrip()[:1] not in (b"<", b"{", b"["):
                raise RefusedError(str(error)) from None
            # Some tools store the body unpacked and leave the header.
            headers = {name: value for name, value in record.headers.items() if name != "content-encoding"}
            return Response(url, int(status), reason, headers, wire, wire)
        return Response(url, int(status), reason, record.headers, wire, content)
