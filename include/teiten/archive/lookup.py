"""What the shop answered for one address on one day, errors included. It needs no site file."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from teiten.archive.day import ArchivedDay, captured_days
from teiten.archive.manifest import Capture, Entry
from teiten.archive.records import RecordReader
from teiten.archive.store import Archive
from teiten.config.address import file_address, is_path
from teiten.errors import DamageError, UsageError
from teiten.page.address import normalise
from teiten.page.document import Page


class NotArchivedError(UsageError):
    """The archive lacks the day or the page that was asked for."""


@dataclass(frozen=True)
class ArchivedReply:
    """A request's entry, and its page if one came."""

    entry: Entry
    page: Page | None  # none where no answer came, or its body was not kept
    sheets: dict[str, Page]  # the day's style sheets by address, if they were asked for


def latest_captured(archive: Archive, site: str) -> date:
    if not (days := captured_days(archive, site)):
        raise NotArchivedError(f"The archive holds no day of {site}, which has not run yet.")
    return days[-1]


def capture_of(archived: ArchivedDay) -> Capture:
    if not (capture := archived.committed()):
        raise NotArchivedError(
            f"The archive holds no pages of {archived.site} for {archived.day}. The day was deleted, or not crawled."
        )
    return capture


def entry_at(entries: Collection[Entry], address: str, day: date) -> Entry:
    """The request for that very address, before one that was redirected to it."""
    url = normalise(address) or (file_address(address, day) if is_path(address) else address)
    found = [one for one in entries if one.url == url] or [one for one in entries if one.final_url == url]
    if not found:
        raise NotArchivedError(f"The archive of {day} does not hold {address}.")
    return min(found, key=lambda one: (one.role == "second", one.outcome != "ok"))


def archived_reply(
    archive: Archive, site: str, day: date, address: str, encoding: str | None = None, *, styled: bool = False
) -> ArchivedReply:
    archived = ArchivedDay(archive, site, day)
    entry = entry_at(entries := capture_of(archived).entries(), address, archived.day)
    with RecordReader(archived, encoding, scattered=True) as records:
        page, sheets = Page.of(records.response(entry)) if entry.record else None, {}
        for one in (one for one in entries if styled and one.role == "style" and one.outcome == "ok"):
            with suppress(DamageError):
                sheets[one.url] = Page.of(records.response(one))
        return ArchivedReply(entry, page, sheets)


def archived_page(archive: Archive, site: str, address: str, day: date | None, encoding: str | None) -> Page:
    """By default of the latest captured day."""
    day = day or latest_captured(archive, site)
    reply = archived_reply(archive, site, day, address, encoding)
    if reply.page is None:
        raise NotArchivedError(f"No page came for {address} on {day}: {reply.entry.error or 'it was left out'}.")
    return reply.page
