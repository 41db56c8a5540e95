"""Tells people: the nightly digest, and at once when a task has used up its retries."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta

from teiten.alerts.channels import Message, channel_name, inert, send
from teiten.alerts.digest import RedSite, digest_of
from teiten.config.days import live_until
from teiten.config.oversight import Oversight
from teiten.errors import DeliveryError, UsageError, WarehouseError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.deliveries import Delivery, record_sent, sites_told_since, was_sent
from teiten.warehouse.incidents import latest_incident
from teiten.warehouse.verdicts import stored_verdicts

log = logging.getLogger(__name__)
HOUR = timedelta(hours=1)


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
        log.warning("%s\n\n%s", *digest_of(red))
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


def alert_failure(
    deployment: Deployment, name: str | None, day: date, task: str, reason: str, link: str, dag: str = "health"
) -> None:
    """Once for a site's day, and for only so many sites an hour; the digest has the rest. `dag` has no site."""
    site = deployment.sites.oversight(name)
    if not site.alerts.channels or (name and deployment.now() >= live_until(site, day)):
        return
    message = Message(f"teiten: {name or dag} failed in {task}", f"{day}: {inert(reason, 1500)}\n{link}")
    try:
        due = _claim(deployment, site, day) if name else _claim_here(deployment, dag)
    except (WarehouseError, UsageError):
        due = _claim_here(deployment, "warehouse")
    for channel in site.alerts.channels if due else ():
        if failure := deliver(deployment, channel, message):
            log.error("%s", failure)


def _claim(deployment: Deployment, site: Oversight, day: date) -> bool:
    warehouse, now = deployment.warehouse, deployment.now()
    delivery = Delivery(warehouse.site_id(site.name, now), day, "failure", "")
    with warehouse.lock("alerts about failed tasks"):
        with warehouse.reading() as connection:
            incident = latest_incident(connection, delivery.site_id)
        snoozed = incident and incident.snoozed_until and day < incident.snoozed_until
        crowded = sites_told_since(warehouse, "failure", now - HOUR) >= site.alerts.per_hour
        if snoozed or crowded or was_sent(warehouse, delivery):
            return False
        record_sent(warehouse, [delivery], now)
        return True


def _claim_here(deployment: Deployment, subject: str) -> bool:
    """Without the warehouse to count in, each machine speaks once an hour."""
    marker = deployment.settings.home / f"alerted-{subject}"
    try:
        if marker.exists() and time.time() - marker.stat().st_mtime < HOUR.total_seconds():
            return False
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError as error:
        log.warning("Alerts cannot be throttled, since %s cannot be written: %s", marker, error.strerror)
    return True


def deliver(deployment: Deployment, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    try:
        send(deployment.secrets.fill(channel), message)
    except (DeliveryError, UsageError) as error:
        return deployment.secrets.hide(f"Nothing was sent to {channel_name(channel)}: {error}")
    log.info("Sent to %s.", channel_name(channel))
    return ""
