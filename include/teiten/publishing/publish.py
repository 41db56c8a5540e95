"""publish: a site's automatic exports and its watches. A task of its own, so that an outage never fails a load."""

from datetime import date

from teiten.config.site import Site
from teiten.errors import DeliveryError, SiteFileError
from teiten.monitoring.doubt import explain_doubt, settle_doubts
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import StepResult, recorded
from teiten.publishing.catalogue_files import write_catalogues_of
from teiten.publishing.comparisons import compare_after
from teiten.publishing.export_files import write_exports
from teiten.publishing.watches import send_watches
from teiten.warehouse.days import loaded_days


def publish(deployment: Deployment, site: Site, day: date, *, quiet: bool = False) -> StepResult:
    """`quiet` is for a backfill. One export or channel that fails does not stop the others."""
    with recorded(deployment, site, day, "publish") as (site_id, outcome):
        settle_doubts(deployment, site.name)
        said, failures = [], list[DeliveryError | SiteFileError]()
        if doubt := explain_doubt(deployment, site.name, day):
            said.append(doubt)
        try:
            if site.exports:
                said.append(write_exports(deployment, site, site_id, day))
        except (DeliveryError, SiteFileError) as error:
            failures.append(error)
        try:
            if site.watches:
                said.append("A backfill tells nobody." if quiet else send_watches(deployment, site, site_id, day))
        except DeliveryError as error:
            failures.append(error)
        if failures:
            raise type(failures[-1])(" ".join(map(str, failures)))
        outcome.summary = " ".join(said)
    return outcome


def publish_repaired(deployment: Deployment, name: str, good_day: date) -> None:
    """The days after it may never have been loaded before."""
    if (site := deployment.sites.usable(name)) and site.publishes:
        for day in [day for day in loaded_days(deployment.warehouse, name) if day > good_day][:-1]:
            publish(deployment, site, day, quiet=True)
    publish_latest(deployment, name)


def publish_latest(deployment: Deployment, name: str) -> None:
    """After a person accepted a day: sends what was held back, and rewrites the files that have changed."""
    if (site := deployment.sites.usable(name)) and site.publishes:
        publish(deployment, site, loaded_days(deployment.warehouse, name)[-1])
    write_catalogues_of(deployment, [name])
    compare_after(deployment, [name])
