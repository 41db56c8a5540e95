"""The nightly digest: which sites are red, and telling each channel of its own."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date

from teiten.alerts.digest import RedSite, digest_of
from teiten.errors import DeliveryError
from teiten.jobs.delivering import deliver
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.deliveries import Delivery, record_sent, was_sent
from teiten.warehouse.incidents import latest_incident
from teiten.warehouse.verdicts import stored_verdicts

log = logging.getLogger(__name__)


def red_sites(deployment: Deployment, days: Sequence[tuple[str, date]], link: Callable[[str], str]) -> list[RedSite]:
    """Of these sites' days, the ones that are red and whose incident is open."""
    found = []
    for name, day in days:
        site_id = deployment.warehouse.site_id(name, deployment.now())
        with deployment.warehouse.reading() as connection:
            red = [verdict for verdict in stored_verdicts(connection, site_id, day) if verdict.status == "alert"]
            incident = latest_incident(connection, site_id)
        if red and incident and incident.state == "open":
            repair = " ".join(line for line in (incident.proposal or "").splitlines() if not line.startswith(" "))
            repair *= bool(incident.proposal_diff)
            extends = deployment.sites.oversight(name).extends
            found.append(RedSite(name, day, red, incident.assignee, incident.first_day, extends, link(name), repair))
    return found


def send_digest(deployment: Deployment, red: Sequence[RedSite]) -> None:
    """Each channel hears of its own sites, and of a site's day once. A channel that fails does not stop the others."""
    warehouse, failures = deployment.warehouse, []
    if red:
        log.warning("%s", digest_of(red))
    with warehouse.lock("the digest"):
        owed: dict[str, dict[Delivery, RedSite]] = defaultdict(dict)
        for one in red:
            site_id = warehouse.site_id(one.site, deployment.now())
            for channel in deployment.sites.oversight(one.site).alerts.channels:
                if not was_sent(warehouse, delivery := Delivery(site_id, one.day, "digest", channel)):
                    owed[channel][delivery] = one
        for channel, sites in owed.items():
            if failure := deliver(deployment, channel, digest_of(list(sites.values()))):
                failures.append(failure)
            else:
                record_sent(warehouse, sites, deployment.now())
    if failures:
        raise DeliveryError(" ".join(failures))
