"""publish: a site's automatic exports and its watches. A task of its own, so that an outage never fails a load."""

from datetime import date

from teiten.config.address import on_day
from teiten.config.publishing import Export, format_of
from teiten.config.site import Site
from teiten.errors import DeliveryError, TeitenError
from teiten.output.formats import write_to
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.step import StepResult, recorded
from teiten.publishing.exports import export_changes, export_items
from teiten.publishing.watches import send_watches
from teiten.warehouse.days import loaded_days


def publish(deployment: Deployment, site: Site, day: date, *, quiet: bool = False) -> StepResult:
    """`quiet` is for a backfill. One export or channel that fails does not stop the others."""
    with recorded(deployment, site, day, "publish") as (site_id, outcome):
        said, failures = [], []
        for export in site.exports:
            try:
                said.append(_export(deployment, site, day, export))
            except TeitenError as error:
                failures.append(str(error))
        try:
            if site.watches:
                said.append("A backfill tells nobody." if quiet else send_watches(deployment, site, site_id, day))
        except DeliveryError as error:
            failures.append(str(error))
        if failures:
            raise DeliveryError(" ".join(failures))
        outcome.summary = " ".join(said)
    return outcome


def _export(deployment: Deployment, site: Site, day: date, export: Export) -> str:
    template, covered = export.of_site(site.name), export.days_covered(day)
    address = on_day(template, day)
    later = (one for one in loaded_days(deployment.warehouse, site.name) if one > covered[-1])
    if any(on_day(template, one) == address for one in later):
        return f"{address} is for a later day, and was left as it is."
    listing = (
        export_items(deployment, site.name, day)
        if export.what == "items"
        else export_changes(deployment, site.name, covered)
    )
    local = "://" not in address and not address.startswith("~")
    write_to(listing, format_of(address) or "", str(deployment.settings.root / address) if local else address)
    return f"Wrote {address}."
