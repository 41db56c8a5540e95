"""What the shop answered for one address on one day, errors included. It needs no site file."""

from dataclasses import dataclass
from datetime import date

from teiten.archive.day import ArchivedDay, captured_days
from teiten.archive.manifest import Entry
from teiten.archive.records import Records
from teiten.archive.store import Archive
from teiten.errors import UsageError
from teiten.page.address import normalise
from teiten.page.document import Page


class NotArchivedError(UsageError):
    pass


@dataclass(frozen=True)
class ArchivedReply:
    entry: Entry
    page: Page | None  # none where no answer came, or its body was not kept


def archived_reply(archive: Archive, site: str, day: date, address: str) -> ArchivedReply:
    archived = ArchivedDay(archive, site, day)
    if not (capture := archived.committed()):
        raise NotArchivedError(f"The archive holds no pages of {site} for {day}. The day was deleted, or not crawled.")
    url, entries = normalise(address) or address, capture.entries()
    found = [one for one in entries if one.url == url] or [one for one in entries if one.final_url == url]
    if not (entry := min(found, key=lambda one: one.outcome != "ok", default=None)):
        raise NotArchivedError(f"The archive of {day} does not hold {address}.")
    with Records(archived) as records:
        return ArchivedReply(entry, Page.of(records.response(entry)) if entry.record else None)


def archived_page(archive: Archive, site: str, address: str, day: date | None) -> Page:
    """By default of the latest captured day."""
    if not (day := day or max(captured_days(archive, site), default=None)):
        raise NotArchivedError(f"The archive holds no day of {site}.")
    reply = archived_reply(archive, site, day, address)
    if reply.page is None:
        raise NotArchivedError(f"No page came for {address} on {day}: {reply.entry.error or 'it was left out'}.")
    return reply.page
