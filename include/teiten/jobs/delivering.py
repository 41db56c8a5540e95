"""Sends a message to one channel, with its secrets filled in and kept out of what is logged."""

import logging

from teiten.alerts.channels import Message, channel_name, send
from teiten.errors import DeliveryError, UsageError
from teiten.pipeline.deployment import Deployment

log = logging.getLogger(__name__)


def deliver(deployment: Deployment, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    try:
        send(deployment.secrets.fill(channel), message)
    except (DeliveryError, UsageError) as error:
        log.warning("This could not be sent to %s:\n%s", channel_name(channel), message)
        return deployment.secrets.hide(f"Nothing was sent to {channel_name(channel)}: {error}")
    log.info("Sent to %s:\n%s", channel_name(channel), message)
    return ""
