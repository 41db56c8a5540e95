"""Keeps a site's automatic exports equal to the warehouse."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from teiten.config.address import holds_day, on_day
from teiten.config.publishing import Export
from teiten.config.site import Site
from teiten.errors import DeliveryError, SiteFileError, TeitenError
from teiten.pipeline.deployment import Deployment
from teiten.publishing.exports import export_changes, export_items, write_export
from teiten.publishing.nesting import nested
from teiten.publishing.updates import write_updates
from teiten.text import count
from teiten.warehouse.day_marks import DayMarks, day_marks, mark_exported

FILES_NAMED = 4


def write_exports(deployment: Deployment, site: Site, site_id: int, day: date) -> str:
    """The day's files, and those of the days that have changed since theirs were written. Says what it did."""
    if clash := deployment.sites.export_clash(site):
        raise SiteFileError(clash)
    with deployment.warehouse.lock(f"the exports of {site.name}"):
        marks = day_marks(deployment.warehouse, site_id)
        since = min((one for one in marks if marks[one].exported is not None), default=day)
        due = {one for one in marks if one == day or (one >= since and marks[one].exported != marks[one].revision)}
        said, failures = list[str](), []
        for export in site.exports:
            try:
                if export.what == "updates":
                    said.append(write_updates(deployment, site.name, export))
                else:
                    said += _write(deployment, site, export, marks, due)
            except TeitenError as error:
                failures.append(str(error))
        if failures:
            raise DeliveryError(" ".join(failures))
        mark_exported(deployment.warehouse, site_id, {one: marks[one].revision for one in due})
    more = f" The same for {count(len(said) - FILES_NAMED, 'more file')}." * (len(said) > FILES_NAMED)
    return " ".join(said[:FILES_NAMED]) + more


def _write(
    deployment: Deployment, site: Site, export: Export, marks: Mapping[date, DayMarks], due: set[date]
) -> Iterator[str]:
    template, files = export.of_site(site.name), defaultdict(list)
    for day in marks:
        files[on_day(template, day)].append(day)
    for address, days in files.items():
        if due.isdisjoint(days):
            continue
        latest = export.what == "items" and any(on_day(template, days[0] + timedelta(n)) == address for n in (-1, 1))
        source = next((day for day in reversed(days) if not (latest and marks[day].doubt)), None)
        if source is None:
            yield f"{address} waits for a good day."
            continue
        covered = export.days_covered(source) if holds_day(template) else [source]
        if due.isdisjoint([*covered, *(day for day in days if day > source)]):
            yield f"{address} is for a later day, and was left as it is."
            continue
        listing = (
            export_items(deployment, site.name, source, products=export.nest)
            if export.what == "items"
            else export_changes(deployment, site.name, covered)
        )
        write_export(deployment, nested(listing) if export.nest else listing, address)
        yield f"Wrote {address}." if source == days[-1] else f"{address} stays at {source}, the last good day."
