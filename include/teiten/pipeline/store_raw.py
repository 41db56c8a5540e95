"""store_raw: verifies a day's segments and commits its manifest."""

from datetime import date

from teiten.archive.day import ArchivedDay
from teiten.archive.records import RecordReader
from teiten.config.site import Site
from teiten.errors import DamageError, NothingArchivedError
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import StepResult, capture_lock, recorded
from teiten.text import count, in_bytes

REMEDY = "Before the day ends, run fetch again to replace the pages; after that, restore the file from a backup."


def store_raw(deployment: Deployment, site: Site, day: date) -> StepResult:
    with capture_lock(deployment, site.name, day), recorded(deployment, site, day, "store_raw") as (_, outcome):
        archived = ArchivedDay(deployment.archive, site.name, day)
        capture = archived.so_far()
        if not capture.best:
            raise NothingArchivedError(f"The archive holds nothing for {day}. Run fetch first.")
        if capture.lost:
            folder = deployment.archive.full(archived.folder)
            raise DamageError(f"The record of the crawl in {folder} has lost {count(capture.lost, 'page')}. {REMEDY}")
        entries = capture.entries()
        del capture  # its plan is as large as the site, and `commit` reads it again
        with RecordReader(archived) as records:
            records.verify(entries, REMEDY)
        archived.commit()
        own = unchanged = size = 0
        todays = f"{day:%d}/"
        for record in filter(None, (entry.record for entry in entries)):
            is_own = record.segment.startswith(todays)
            own, unchanged, size = own + is_own, unchanged + (not is_own), size + record.length * is_own
        outcome.figures = {"records": own, "unchanged": unchanged, "bytes": size}
        outcome.summary = (
            f"Checked and stored {count(own, 'new page')} ({in_bytes(size)}), and {unchanged:,}"
            " that had not changed since an earlier day."
        )
    return outcome
