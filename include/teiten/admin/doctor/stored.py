"""Whether the archive is as it was written, and the warehouse says what follows from it."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date

from teiten.admin.doctor.diagnosis import Diagnosis, Severity
from teiten.archive.day import MANIFEST, ArchivedDay, day_folders
from teiten.archive.records import RecordReader
from teiten.config.days import live_until, months_before
from teiten.config.site import Site
from teiten.errors import ArchiveError, DamageError, ParseError
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.dry_run import preview_changes
from teiten.text import count
from teiten.warehouse.days import loaded_days

Trouble = tuple[Severity, str]


def check_stored(deployment: Deployment, name: str, only: Collection[date] | None) -> Iterator[Diagnosis]:
    """A site whose file is gone or bad has only its archive checked."""
    site = deployment.sites.usable(name)
    folders, loaded = day_folders(deployment.archive, name), set(loaded_days(deployment.warehouse, name))
    days = [day for day in sorted({*folders, *loaded}) if only is None or day in only]
    months = {day.replace(day=1) for day in folders}
    yield from _months_missing(deployment, name, site, {day.replace(day=1) for day in days} - months)
    sound = pages = 0
    for day in (days := [day for day in days if day.replace(day=1) in months]):
        trouble: Trouble | None
        try:
            committed = MANIFEST in folders.get(day, ())
            pages += _verified(ArchivedDay(deployment.archive, name, day)) if committed else 0
            if day in loaded and not committed:
                raise DamageError("It is loaded, and the archive has no list of its pages. Restore it from a backup.")
            trouble = _disagreement(deployment, site, day, day in loaded, committed) if site else None
        except (ArchiveError, ParseError) as error:
            trouble = "failed" if isinstance(error, ArchiveError) or day in loaded else "warning", str(error)
        if trouble:
            yield Diagnosis(f"{name} {day}", *trouble)
        sound += not trouble
    agreed = " and agree with the warehouse" if site else ". With no usable site file, items were not compared"
    said = f"{sound:,} of {count(len(days), 'day')} in the archive are sound{agreed}. Verified {count(pages, 'page')}."
    yield Diagnosis(name, "ok" if sound == len(days) else "warning", said if days else "No archived day to check.")


def _months_missing(deployment: Deployment, name: str, site: Site | None, months: set[date]) -> Iterator[Diagnosis]:
    """A month may be deleted whole, so this is no failure; but a backup that was half restored looks the same."""
    if site and site.retention.archive:
        kept_from = months_before(deployment.today(site).replace(day=1), site.retention.archive)
        months = {month for month in months if month >= kept_from}
    if months:
        named = ", ".join(f"{month:%Y-%m}" for month in sorted(months))
        yield Diagnosis(
            name, "warning", f"Days of {named} are loaded, and their pages are gone, though not by retention."
        )


def _verified(archived: ArchivedDay) -> int:
    capture = archived.committed()
    entries = capture.answers() if capture else []
    with RecordReader(archived) as records:
        records.verify(entries, "Restore from a backup.", deep=True)
    return sum(entry.outcome == "ok" for entry in entries)


def _disagreement(deployment: Deployment, site: Site, day: date, loaded: bool, committed: bool) -> Trouble | None:
    remedy = f"`teiten run {site.name} --day {day}`"
    if not loaded and deployment.now() < live_until(site, day):
        return "warning", f"It has not ended, and is not loaded yet. Unless its tasks are under way, {remedy} tries it."
    if not committed:
        return ("warning", f"Its crawl was never committed. {remedy} loads what it got.")
    kinds = Counter(row["kind"] for row in preview_changes(deployment, site, day))
    if not loaded:
        return ("failed", f"It is in the archive and not in the warehouse. {remedy} loads it.")
    if kinds:
        return (
            "failed",
            f"By today's site file the warehouse lacks {count(kinds['added'], 'item')}, has {kinds['removed']:,} too"
            f" many, and differs in {count(kinds['changed'], 'value')}. {remedy} reads the day again; --dry-run shows"
            " what that would change.",
        )
    return None
