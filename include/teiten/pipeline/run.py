"""A DAG's four steps in a row, without Airflow."""

from datetime import date

from teiten.config.site import Site
from teiten.model import Progress
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.fetch import fetch
from teiten.pipeline.load import load
from teiten.pipeline.parse import parse
from teiten.pipeline.step import StepResult
from teiten.pipeline.store_raw import store_raw


def run_day(
    deployment: Deployment,
    site: Site,
    day: date,
    *,
    new_pass: str | None = None,
    refetch: bool = False,
    force: bool = False,
    progress: Progress | None = None,
) -> list[StepResult]:
    fetched = fetch(deployment, site, day, new_pass=new_pass, refetch=refetch, progress=progress)
    return [fetched, *read_day(deployment, site, day, force=force, progress=progress)]


def read_day(
    deployment: Deployment, site: Site, day: date, *, force: bool = False, progress: Progress | None = None
) -> list[StepResult]:
    """The steps that need no network."""
    return [
        store_raw(deployment, site, day),
        parse(deployment, site, day, force=force, progress=progress),
        load(deployment, site, day, progress=progress),
    ]
