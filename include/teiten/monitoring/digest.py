"""The nightly digest: which sites are red, and telling each channel of its own."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date

from teiten.alerts.channels import deliver
from teiten.errors import DeliveryError
from teiten.monitoring.digest_message import RedSite, digest_of
from teiten.monitoring.verdicts import DayVerdicts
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
            extends = deployment.sites.monitoring(name).extends
            found.append(RedSite(name, day, red, incident.assignee, incident.first_day, extends, link(name), repair))
    return found


def night_summary(judged: Sequence[DayVerdicts], paused: Collection[str], alerted: Collection[str]) -> str:
    """Names each site that is not green, and of which people hear nothing."""
    latest = {one.site: one for one in judged}
    red = {one.site for one in judged if one.red}
    waiting = {name: one for name, one in latest.items() if name not in red and one.verdicts[0].status == "pending"}
    said = [
        f"{len(red)} red, {len(latest) - len(red) - len(waiting)} green, {len(waiting)} pending, {len(paused)} paused."
    ]
    said += [f"{name} is pending on {one.day}: {one.verdicts[0].detail}" for name, one in waiting.items()]
    if silent := sorted(red.difference(alerted)):
        said.append(f"Red, with no open incident, as when it is snoozed: {', '.join(silent)}.")
    return "\n".join(said)


def send_digest(deployment: Deployment, red: Sequence[RedSite]) -> None:
    """Each channel hears of its own sites, and of each fault of a day once. One that fails does not stop the others."""
    warehouse, failures = deployment.warehouse, []
    with warehouse.lock("the digest"):
        owed: dict[str, list[RedSite]] = defaultdict(list)
        unheard, told = list[RedSite](), list[RedSite]()
        for one in red:
            channels = deployment.sites.monitoring(one.site).alerts.channels
            new = [c for c in channels if not all(was_sent(warehouse, d) for d in _deliveries(deployment, one, c))]
            for channel in dict.fromkeys(new):
                owed[channel].append(one)
            if not new:
                (told if channels else unheard).append(one)
        if told:
            names = ", ".join(dict.fromkeys(one.site for one in told))
            log.info("Nothing is sent about %s: each channel has already had these alerts.", names)
        if unheard:
            log.warning("alerts.channels names no channel for these sites, so nobody is told:\n%s", digest_of(unheard))
        for channel, sites in owed.items():
            if failure := deliver(deployment.secrets, channel, digest_of(sites)):
                failures.append(failure)
            else:
                sent = [delivery for one in sites for delivery in _deliveries(deployment, one, channel)]
                record_sent(warehouse, sent, deployment.now())
    if failures:
        raise DeliveryError(" ".join(failures))


def _deliveries(deployment: Deployment, red: RedSite, channel: str) -> list[Delivery]:
    site_id = deployment.warehouse.site_id(red.site, deployment.now())
    return [Delivery(site_id, red.day, "digest", f"{channel} {one.check} {one.cause}") for one in red.verdicts]
