"""A day's archived pages, kept at hand so that each keystroke need not read the manifest again."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from heapq import nsmallest

from teiten.archive.day import MANIFEST, ArchivedDay
from teiten.archive.manifest import Entry, entry_key
from teiten.archive.records import RecordReader
from teiten.archive.store import Archive
from teiten.authoring.preview.sample_pages import SamplePage
from teiten.errors import DamageError, UnreadableError, UsageError
from teiten.model import Request, Role, shuffled
from teiten.page.address import normalise
from teiten.page.document import Page
from teiten.pipeline.deployment import Deployment

SAMPLE, SAMPLE_BYTES = 20, 4 << 20
DAYS_KEPT, PAGES_KEPT, LARGEST_KEPT = 4, 64, 1 << 20


class DayPages:
    """The archived pages of one day, for the workbench. Safe to share between threads."""

    def __init__(self, archived: ArchivedDay, entries: list[Entry], encoding: str | None) -> None:
        self.day, self._archived, self._encoding = archived.day, archived, encoding
        self._followed = {entry.key: entry for entry in entries if entry.role == "follow"}
        shown = [entry for entry in entries if entry.role in ("item", "list") and entry.outcome == "ok"]
        self._pages = {entry.final_url: entry for entry in shown if entry.final_url} | {e.url: e for e in shown}
        self.items, self.lists = _some(shown, "item"), _some(shown, "list")

    def find(self, address: str) -> Entry | None:
        return self._pages.get(address) or self._pages.get(normalise(address) or "")

    def sample_page(self, entry: Entry) -> SamplePage:
        try:
            return SamplePage(entry.url, self.day, self._page(entry), followed=self._reply)
        except DamageError as error:
            return SamplePage(entry.url, self.day, None, str(error))

    def sample(self, with_rows: bool) -> Iterator[SamplePage]:
        room = SAMPLE_BYTES
        for entry in [*self.lists, *self.items][:SAMPLE] if with_rows else self.items:
            yield (one := self.sample_page(entry))
            if (room := room - len(one.page.content if one.page else b"")) < 0:
                return

    def _reply(self, request: Request) -> Page | None:
        entry = self._followed.get(entry_key("follow", request.id))
        if entry is None or not entry.good:
            raise UnreadableError(f"follow: {request.url} is not in the archive of {self.day}")
        return self._page(entry) if entry.outcome == "ok" else None

    def _page(self, entry: Entry) -> Page:
        where = self._archived.archive, self._archived.site, self.day, entry, self._encoding
        return _small_page(*where) or _read(*where)


def day_pages(deployment: Deployment, site: str, day: date) -> DayPages:
    archive = deployment.archive
    if not (size := archive.sizes(ArchivedDay(archive, site, day).folder).get(MANIFEST)):
        raise UsageError(f"The archive holds no pages of {site} for {day}.")
    return _cached(archive, site, day, deployment.sites.encoding(site), size)


@lru_cache(DAYS_KEPT)
def _cached(archive: Archive, site: str, day: date, encoding: str | None, _size: int) -> DayPages:
    """The manifest's size tells when another pass has been added."""
    capture = (archived := ArchivedDay(archive, site, day)).committed()
    return DayPages(archived, list(capture.entries()) if capture else [], encoding)


@lru_cache(PAGES_KEPT)
def _small_page(archive: Archive, site: str, day: date, entry: Entry, encoding: str | None) -> Page | None:
    page = _read(archive, site, day, entry, encoding)
    return page if len(page.content) <= LARGEST_KEPT else None


def _read(archive: Archive, site: str, day: date, entry: Entry, encoding: str | None) -> Page:
    with RecordReader(ArchivedDay(archive, site, day), encoding, scattered=True) as records:
        return Page.of(records.response(entry))


def _some(entries: list[Entry], role: Role) -> list[Entry]:
    return nsmallest(SAMPLE, (entry for entry in entries if entry.role == role), key=lambda entry: shuffled(entry.url))


def day_pages_if_kept(deployment: Deployment, name: str, day: date | None) -> DayPages | None:
    """None for a day that has been deleted, or is damaged."""
    with suppress(UsageError, DamageError):
        return day_pages(deployment, name, day) if day else None
    return None
