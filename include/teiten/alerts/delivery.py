"""Sends a message to one channel, with its secrets filled in and kept out of what is logged."""

import logging

from teiten.alerts.channels import Message, channel_name, send
from teiten.config.secrets import Secrets
from teiten.errors import DeliveryError, UsageError

log = logging.getLogger(__name__)


def deliver(secrets: Secrets, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    try:
        send(secrets.fill(channel), message)
    except (DeliveryError, UsageError) as error:
        log.warning("This could not be sent to %s:\n%s", channel_name(channel), message)
        return secrets.hide(f"Nothing was sent to {channel_name(channel)}: {error}")
    log.info("Sent to %s:\n%s", channel_name(channel), message)
    return ""
