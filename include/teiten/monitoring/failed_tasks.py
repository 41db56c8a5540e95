"""Tells people at once when a task has used up its retries."""

import logging
import time
from datetime import date, timedelta

from teiten.alerts.channels import Message, deliver, inert
from teiten.config.days import live_until
from teiten.config.monitoring import MonitoringConfig
from teiten.errors import UsageError, WarehouseError
from teiten.pipeline.deployment import Deployment
from teiten.private import make_private_folder
from teiten.warehouse.deliveries import Delivery, record_sent, sites_alerted_since, was_sent
from teiten.warehouse.incidents import latest_incident

log = logging.getLogger(__name__)
HOUR = timedelta(hours=1)


def alert_failure(
    deployment: Deployment, name: str | None, day: date, task: str, reason: str, link: str, dag: str = "health"
) -> None:
    """Once for each task of a site's day, and for only so many sites an hour. `dag` names one that has no site."""
    site = deployment.sites.monitoring(name)
    if not site.alerts.channels or (name and deployment.now() >= live_until(site, day)):
        return
    message = Message(f"teiten: {name or dag} failed in {task}", f"{day}: {inert(reason, 1500)}\n{link}")
    try:
        due = _claim(deployment, site, day, task) if name else _claim_here(deployment, dag)
    except (WarehouseError, UsageError):
        due = _claim_here(deployment, "warehouse")
    for channel in site.alerts.channels if due else ():
        if failure := deliver(deployment.secrets, channel, message):
            log.error("%s", failure)


def _claim(deployment: Deployment, site: MonitoringConfig, day: date, task: str) -> bool:
    warehouse, now = deployment.warehouse, deployment.now()
    delivery = Delivery(warehouse.site_id(site.name, now), day, "failure", task)
    with warehouse.lock("alerts about failed tasks"):
        with warehouse.reading() as connection:
            incident = latest_incident(connection, delivery.site_id)
        snoozed = incident and incident.snoozed_until and day < incident.snoozed_until
        crowded = sites_alerted_since(warehouse, "failure", now - HOUR) >= site.alerts.per_hour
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
        make_private_folder(marker.parent)
        marker.touch()
    except OSError as error:
        log.warning("Alerts cannot be throttled, since %s cannot be written: %s", marker, error.strerror)
    return True
