"""A DAG's four steps in a row, without Airflow."""

from contextlib import closing
from datetime import date

from teiten.archive.parsed import Remembered, new_spool
from teiten.config.site import Site
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.fetch import fetch
from teiten.pipeline.head_start import HeadStart
from teiten.pipeline.load import load
from teiten.pipeline.parse import parse
from teiten.pipeline.step import Outcome, Progress
from teiten.pipeline.store_raw import store_raw


def run_day(
    deployment: Deployment, site: Site, day: date, *, new_pass: str | None = None, progress: Progress | None = None
) -> list[Outcome]:
    with new_spool() as spool:
        with closing(HeadStart(site, day, ahead := Remembered(spool))) as head_start:
            fetched = fetch(deployment, site, day, new_pass=new_pass, progress=progress, on_record=head_start.offer)
        return [fetched, *read_day(deployment, site, day, progress=progress, ahead=ahead)]


def read_day(
    deployment: Deployment, site: Site, day: date, *, progress: Progress | None = None, ahead: Remembered | None = None
) -> list[Outcome]:
    """The steps that need no network."""
    return [
        store_raw(deployment, site, day),
        parse(deployment, site, day, progress=progress, ahead=ahead),
        load(deployment, site, day, progress=progress),
    ]
