"""Retention, packing, and the removal of files that nothing needs."""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from teiten.admin.packing import SETTLED, by_month, finished_months, pack_month, packable
from teiten.admin.retire import retire_deleted
from teiten.admin.stored_sites import packing_lock
from teiten.archive.day import ArchivedDay, DayFolders, day_folders, month_folder
from teiten.archive.leftovers import abandoned, disposable
from teiten.archive.site_folders import archived_sites, erase_folder
from teiten.config.days import months_before
from teiten.errors import ArchiveError, DamageError, UsageError
from teiten.model import digest
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import capture_lock
from teiten.text import count
from teiten.warehouse.sites import trim_page_log

log = logging.getLogger(__name__)
PARSED_KEPT = timedelta(7)


class Removal(NamedTuple):
    """Something that upkeep removed, and why."""

    site: str
    what: str
    why: str
    bytes: int | None = None


def tidy(deployment: Deployment, *, dry_run: bool) -> Iterator[Removal]:
    """Yields each thing once it is removed. One site's trouble is raised after the others are done."""
    with_files = deployment.sites.chosen(None)
    if not dry_run:
        retire_deleted(deployment)
    for mistake in deployment.sites.mistakes(with_files):
        log.warning("Nothing is deleted or packed for a site whose file is bad: %s", mistake)
    failures: list[ArchiveError] = []
    for name in sorted({*with_files, *archived_sites(deployment.archive)}):
        try:
            folders = day_folders(deployment.archive, name)
            yield from _retention(deployment, name, folders, dry_run)
            yield from _disposable(deployment, name, dry_run)
            yield from _abandoned(deployment, name, folders, dry_run)
            yield from _packing(deployment, name, folders, dry_run)
        except ArchiveError as error:
            failures.append(error)
    if failures:
        kind = DamageError if all(isinstance(one, DamageError) for one in failures) else ArchiveError
        raise kind(f"Upkeep left {count(len(failures), 'site')} unfinished: {' '.join(map(str, failures[:5]))}")


def _retention(deployment: Deployment, name: str, folders: DayFolders, dry_run: bool) -> Iterator[Removal]:
    """Takes the days that it removes out of `folders`."""
    try:
        site = deployment.sites.load(name)
    except UsageError:
        return  # what a deleted or bad file wanted kept is not known, so everything is
    this_month, archive = deployment.today(site).replace(day=1), deployment.archive
    if months := site.retention.archive:
        for month, days in by_month(folders).items():
            if month >= months_before(this_month, months):
                break
            folder = month_folder(name, month)
            if not dry_run:
                with packing_lock(deployment, name):
                    erase_folder(archive, folder)
            size = sum(sum(folders.pop(day).values()) for day in days)
            yield Removal(name, folder, f"retention.archive is {months}", size)
    if months := site.retention.page_log:
        before = months_before(this_month, months)
        if lines := trim_page_log(deployment.warehouse, name, before, dry_run=dry_run):
            yield Removal(
                name, f"{count(lines, 'line')} of the page log before {before}", f"retention.page_log is {months}"
            )


def _packing(deployment: Deployment, name: str, folders: DayFolders, dry_run: bool) -> Iterator[Removal]:
    site, failure = deployment.sites.usable(name), None
    for month, days in finished_months(deployment, folders).items() if site and site.retention.pack else ():
        if not any(map(packable, days.values())):
            continue
        try:
            if (saved := None if dry_run else pack_month(deployment, name, month)) != 0:
                what = f"repeats within {month_folder(name, month)}; every page is kept"
                yield Removal(name, what, "retention.pack", saved)
        except DamageError as error:
            failure = error
    if failure:
        raise failure


def _disposable(deployment: Deployment, name: str, dry_run: bool) -> Iterator[Removal]:
    if old := disposable(deployment.archive, name, deployment.now().date() - PARSED_KEPT):
        if not dry_run:
            deployment.archive.remove_all(f"parsed/{name}", old)
        yield Removal(name, f"{count(len(old), 'file')} in parsed/{name}", "disposable", sum(old.values()))


def _abandoned(deployment: Deployment, name: str, folders: DayFolders, dry_run: bool) -> Iterator[Removal]:
    """A note of the days that were found clean saves reading years of manifests every night."""
    archive, note = deployment.archive, f"parsed/{name}/swept"
    swept = set(archive.read(note).decode(errors="replace").split()) if archive.exists(note) else set()
    clean, failure = set(), None
    for day, files in folders.items():
        if day > deployment.now().date() - SETTLED:
            continue
        archived, state, found = ArchivedDay(archive, name, day), digest(f"{day} {files}"), {}
        try:
            if state not in swept:
                with capture_lock(deployment, name, day):
                    found = abandoned(archived)
                    if found and not dry_run:
                        archive.remove_all(archived.folder, found)
        except DamageError as error:
            failure = error
            continue
        yield from (Removal(name, f"{archived.folder}/{file}", "abandoned", size) for file, size in found.items())
        clean |= set() if found else {state}
    if clean != swept and not dry_run:
        archive.write(note, "\n".join(sorted(clean)).encode())
    if failure:
        raise failure
