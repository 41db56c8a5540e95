"""store_raw: verifies a day's segments and commits its manifest."""

from datetime import date

from teiten.archive.day import ArchivedDay
from teiten.archive.records import RecordReader
from teiten.config.site import Site
from teiten.errors import DamageError, NothingArchivedError
from teiten.model import count, in_bytes
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import StepResult, capture_lock, recorded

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
        with RecordReader(archived) as records:
            records.verify(entries, REMEDY)
        archived.commit()
        stored = [entry.record for entry in entries if entry.record]
        own = [record for record in stored if record.segment.startswith(f"{day:%d}/")]
        size = sum(record.length for record in own)
        outcome.figures = {"records": len(own), "unchanged": len(stored) - len(own), "bytes": size}
        outcome.summary = (
            f"Checked and stored {count(len(own), 'new page')} ({in_bytes(size)}), and {len(stored) - len(own):,}"
            " that had not changed since an earlier day."
        )
    return outcome
