"""Packs a site's finished months, and unpacks them again."""

import logging
from collections.abc import Iterator
from datetime import date, timedelta

from teiten.admin.stored_sites import crawls_locked, must_be_known, packing_lock
from teiten.archive.day import PACK, SEGMENT, ArchivedDay, DayFolders, day_folders, journal_of, month_folder
from teiten.archive.packs.frames import pack_name, segment_name
from teiten.archive.packs.packing import MonthPacker
from teiten.archive.packs.unpacking import MonthUnpacker, successor
from teiten.archive.site_folders import is_moving
from teiten.errors import DamageError, UsageError
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import capture_lock

log = logging.getLogger(__name__)
SETTLED = timedelta(3)  # no day is live for so long, in any time zone


def by_month(folders: DayFolders) -> dict[date, DayFolders]:
    months: dict[date, DayFolders] = {}
    for day, files in sorted(folders.items()):
        months.setdefault(day.replace(day=1), {})[day] = files
    return months


def finished_months(deployment: Deployment, folders: DayFolders) -> dict[date, DayFolders]:
    current = (deployment.now().date() - SETTLED).replace(day=1)
    return {month: days for month, days in by_month(folders).items() if month < current}


def packable(files: dict[str, int]) -> set[str]:
    """A crawl that `store_raw` has not taken in is mended by its segment's size, so that one stays."""
    segments = (name for name in files if name.endswith(SEGMENT) and journal_of(name) not in files)
    # One that an unpack has replaced, and a backup brought back, is named by no manifest.
    return {name for name in segments if not {successor(name), pack_name(successor(name))} & files.keys()}


def pack_month(deployment: Deployment, name: str, month: date) -> int:
    """Gives the bytes saved. A damaged segment stays as it is, and is raised once the others are done."""
    archive, failure = deployment.archive, None
    with packing_lock(deployment, name):
        days = day_folders(archive, name, month)
        half_unpacked = any(successor(one) in files for files in days.values() for one in _packed(files))
        if half_unpacked or is_moving(archive, name):
            log.warning("%s of %s is not packed, since a rename or an unpack was cut off. Run it again.", month, name)
            return 0
        packer = MonthPacker(archive, month_folder(name, month))
        for day in days:
            with capture_lock(deployment, name, day):
                files = archive.sizes(ArchivedDay(archive, name, day).folder)
                plain = packable(files)
                for segment in sorted({*plain, *_packed(files)} - (files.keys() - plain)):
                    try:
                        (packer.pack if segment in plain else packer.learn)(f"{day:%d}/{segment}")
                    except DamageError as error:
                        failure = failure or error
        if failure:
            raise DamageError(f"{failure} Restore it from a backup, or turn retention.pack off for {name}.")
        return _size(days) - _size(day_folders(archive, name, month))


def unpack(deployment: Deployment, name: str, only: set[date] | None) -> Iterator[tuple[date, int]]:
    """Yields each month once it is unpacked, with its size. `only` holds first days."""
    must_be_known(deployment, name)
    archive = deployment.archive
    with packing_lock(deployment, name):
        if is_moving(archive, name):
            raise UsageError(f"A rename of {name} was cut off. Run it again first.")
        for month, days in by_month(day_folders(archive, name)).items():
            packed = [f"{day:%d}/{segment}" for day, files in days.items() for segment in _packed(files)]
            if packed and (only is None or month in only):
                unpacker = MonthUnpacker(archive, month_folder(name, month))
                for segment in packed:
                    try:
                        unpacker.unpack(segment)
                    except DamageError as error:
                        raise DamageError(f"{error} Restore it from a backup, and unpack again.") from None
                with crawls_locked(deployment, name):
                    unpacker.finish(ArchivedDay(archive, name, day) for day in day_folders(archive, name, month))
                yield month, _size(day_folders(archive, name, month))


def _packed(files: dict[str, int]) -> list[str]:
    return [segment_name(name) for name in sorted(files) if name.endswith(PACK)]


def _size(days: DayFolders) -> int:
    return sum(sum(files.values()) for files in days.values())
