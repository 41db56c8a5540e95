"""Whether the archive is as it was written, and the warehouse says what follows from it."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date

from teiten.archive.day import MANIFEST, ArchivedDay, day_folders
from teiten.archive.records import Records
from teiten.config.days import live_until
from teiten.config.site import Site
from teiten.errors import ArchiveError, DamageError, ParseError
from teiten.jobs.doctor.finding import Finding
from teiten.jobs.rehearsal import rehearse
from teiten.model import count
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.days import loaded_days


def check_stored(deployment: Deployment, name: str, only: Collection[date] | None) -> Iterator[Finding]:
    """A site whose file is gone or bad has only its archive checked."""
    usable = name in deployment.sites.names() and not deployment.sites.mistakes([name])
    site = deployment.sites.load(name) if usable else None
    folders, loaded = day_folders(deployment.archive, name), set(loaded_days(deployment.warehouse, name))
    # Retention takes whole months, oldest first, and leaves their history.
    kept_from = min(folders, default=date.max if site and site.retention.archive else date.min).replace(day=1)
    days = [day for day in sorted({*folders, *loaded}) if day >= kept_from and (only is None or day in only)]
    pages = sound = 0
    for day in days:
        try:
            committed = MANIFEST in folders.get(day, ())
            pages += _verified(ArchivedDay(deployment.archive, name, day)) if committed else 0
            if day in loaded and not committed:
                raise DamageError("It is loaded, and the archive has no manifest for it. Restore it from a backup.")
            trouble = _disagreement(deployment, site, day, day in loaded, committed) if site else None
        except (ArchiveError, ParseError) as error:
            trouble = Finding(
                "", "failed" if isinstance(error, ArchiveError) or day in loaded else "warning", str(error)
            )
        if trouble:
            yield trouble._replace(subject=f"{name} {day}")
        sound += not trouble
    agreed = ", and the warehouse agrees with them" if site else ". With no usable site file, items were not compared"
    if sound or not days:
        yield Finding(
            name, "ok", f"{sound:,} of {count(len(days), 'day')} are sound{agreed}. Read {count(pages, 'page')}."
        )


def _verified(archived: ArchivedDay) -> int:
    capture = archived.committed()
    entries = capture.answers() if capture else []
    with Records(archived) as records:
        records.verify(entries, "Restore from a backup.", deep=True)
    return sum(entry.outcome == "ok" for entry in entries)


def _disagreement(deployment: Deployment, site: Site, day: date, loaded: bool, committed: bool) -> Finding | None:
    remedy = f"`teiten run {site.name} --day {day}`"
    if not loaded and deployment.now() < live_until(site, day):
        return None  # its tasks may be under way
    if not committed:
        return Finding("", "warning", f"Its crawl was never committed. {remedy} loads what it got.")
    kinds = Counter(row["kind"] for row in rehearse(deployment, site, day))
    if not loaded:
        return Finding("", "failed", f"It is in the archive and not in the warehouse. {remedy} loads it.")
    if kinds:
        return Finding(
            "",
            "failed",
            f"By today's site file the warehouse lacks {count(kinds['added'], 'item')}, has {kinds['removed']:,} too"
            f" many, and differs in {count(kinds['changed'], 'value')}. {remedy} reads the day again; --dry-run shows"
            " what that would change.",
        )
    return None
