"""Keeps stored verdicts true when days are read again, so that nobody has to wait for the night."""

from collections.abc import Sequence
from datetime import date, timedelta

from teiten.archive.day import ArchivedDay
from teiten.monitoring.doubt import settle_doubts
from teiten.monitoring.verdicts import BEING_READ, CheckRunner
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.verdicts import judged_days, store_verdicts

LATER = timedelta(45)  # so far does a day reach into the baselines of others


def mark_rereading(deployment: Deployment, site: str, days: Sequence[date]) -> None:
    """Of those days that have pages; the others will be skipped."""
    archive, site_id = deployment.archive, deployment.warehouse.site_id(site, deployment.now())
    archived = [day for day in days if archive.exists(ArchivedDay(archive, site, day).manifest)]
    with deployment.warehouse.writing() as connection:
        for day in archived:
            store_verdicts(connection, site_id, day, BEING_READ, deployment.now())


def recheck(deployment: Deployment, site: str, day: date) -> None:
    """Follows each load. Judges a day again, and the later ones that compare with it, if it has verdicts."""
    settle_doubts(deployment, site)
    site_id = deployment.warehouse.find_site(site) or 0
    with deployment.warehouse.lock(f"the verdicts of {site}"):
        with deployment.warehouse.reading() as connection:
            judged = judged_days(connection, site_id, day, day + LATER)
        if day in judged:
            days = [one for one, pending in judged.items() if one == day or not pending]
            list(CheckRunner(deployment, days=lambda _: days, settles=False).run([site]))
