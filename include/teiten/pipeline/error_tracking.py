"""Passes a live day's errors on to the site's error trackers."""

import logging
from collections.abc import Callable, Sequence
from datetime import date

from teiten.alerts.trackers import ErrorGroup, to_rollbar, to_sentry
from teiten.config.days import live_until
from teiten.config.site import Site
from teiten.errors import DeliveryError, UsageError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.deliveries import Delivery, record_sent, was_sent

log = logging.getLogger(__name__)
MAX_GROUPS = 10


def track_errors(deployment: Deployment, site: Site, site_id: int, day: date, groups: Sequence[ErrorGroup]) -> None:
    """Each group goes once a day. A tracker's trouble never fails a step, and a replay of the past reports nothing."""
    settings, warehouse = site.alerts, deployment.warehouse
    trackers: dict[str, tuple[str | None, Callable[[str, Sequence[ErrorGroup]], None]]] = {
        "Sentry": (settings.sentry, to_sentry),
        "Rollbar": (settings.rollbar, lambda token, some: to_rollbar(token, settings.rollbar_endpoint, some)),
    }
    for name, (secret, report) in trackers.items():
        if not secret or deployment.now() >= live_until(site, day):
            continue
        wanted = {Delivery(site_id, day, "error", f"{name} {group.title}"): group for group in groups[:MAX_GROUPS]}
        if new := {delivery: group for delivery, group in wanted.items() if not was_sent(warehouse, delivery)}:
            try:
                report(deployment.secrets.fill(secret), list(new.values()))
            except (DeliveryError, UsageError) as error:
                log.warning("Errors were not reported to %s: %s", name, deployment.secrets.hide(str(error)))
            else:
                record_sent(warehouse, new, deployment.now())
