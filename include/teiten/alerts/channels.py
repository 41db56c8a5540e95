"""Sends a message to one channel through Apprise, and keeps its secrets out of the log."""

import logging
import re
from dataclasses import dataclass
from typing import Literal

from teiten.config.secrets import Secrets
from teiten.errors import DeliveryError, UsageError
from teiten.extract.shapes import shown
from teiten.model import printable

TIMEOUT = 60
# Apprise logs the address that it could not use, token and all.
logging.getLogger("apprise").propagate = False
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Message:
    """What is sent to a channel."""

    title: str
    body: str
    kind: Literal["failure", "info"] = "failure"  # services pick a colour or an icon by it

    def __str__(self) -> str:
        return f"{self.title}\n\n{self.body}"


def inert(text: str, most: int = 600) -> str:
    """Crawled text as one line that cannot mention people, or become markup or a disguised link, in any chat."""
    text = " ".join(printable(text).split()).translate(str.maketrans("<>`", "‹›'"))
    text = re.sub(r"@(?=\w)|\](?=\()", lambda match: match[0] + "\u200b", text)
    return shown(text, most)


def channel_name(template: str) -> str:
    """For logs. An address that is written out may hold a token."""
    return template if re.fullmatch(r"\$\{[^}]+\}", template) else f"{template.partition('://')[0][:20]}://…"


def is_channel(address: str) -> bool:
    import apprise

    return bool(apprise.Apprise().add(address))


def send(address: str, message: Message) -> None:
    import apprise

    notifier = apprise.Apprise()
    if not notifier.add(address):
        raise DeliveryError("it is not an address that Apprise knows")
    if "overflow=" not in address:
        for service in notifier:
            service.overflow_mode = apprise.OverflowMode.SPLIT  # or a chat would refuse a long message
    kind, form = apprise.NotifyType(message.kind), apprise.NotifyFormat.TEXT
    with notifier.notify(message.body, message.title, kind, form, timeout=TIMEOUT) as result:
        if not result:
            raise DeliveryError(next((entry.message for entry in result.logs()), "it did not take the message"))


def deliver(secrets: Secrets, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    try:
        send(secrets.fill(channel), message)
    except (DeliveryError, UsageError) as error:
        log.warning("This could not be sent to %s:\n%s", channel_name(channel), message)
        return secrets.hide(f"Nothing was sent to {channel_name(channel)}: {error}")
    log.info("Sent to %s:\n%s", channel_name(channel), message)
    return ""
