"""Sends a message to one channel through Apprise, and keeps its secrets out of the log."""

import logging
import re
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from threading import Thread
from typing import Literal

from teiten.alerts.fitting import fitted, room_in
from teiten.config.secrets import Secrets
from teiten.errors import DeliveryError, UsageError
from teiten.extract.shapes import shown
from teiten.text import printable

TIMEOUT, TITLE_MARKUP = 60, 12
# Apprise logs the address that it could not use, token and all.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.WARNING)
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
    body = message.body
    for service in notifier if "overflow=" not in address else ():
        room, in_parts = room_in(type(service).__module__.split(".")[2], service.body_maxlen)
        service.overflow_mode = apprise.OverflowMode.SPLIT if in_parts else apprise.OverflowMode.TRUNCATE
        shared = service.title_maxlen <= 0 or service.overflow_amalgamate_title
        body = fitted(body, room - (len(message.title) + TITLE_MARKUP) * shared)
    kind, form = getattr(apprise.NotifyType, message.kind.upper()), apprise.NotifyFormat.TEXT
    # Apprise 1 has no time limit for a whole call, and tells its trouble only to its log.
    sent, complaints, its_log = list[bool](), BufferingHandler(1000), logging.getLogger("apprise")
    call = Thread(target=lambda: sent.append(bool(notifier.notify(body, message.title, kind, form))), daemon=True)
    its_log.addHandler(complaints)
    try:
        call.start()
        call.join(TIMEOUT)
    finally:
        its_log.removeHandler(complaints)
    if call.is_alive():
        raise DeliveryError(f"it did not answer within {TIMEOUT} s")
    if not any(sent):
        raise DeliveryError(next((one.getMessage() for one in complaints.buffer), "it did not take the message"))


def deliver(secrets: Secrets, channel: str, message: Message) -> str:
    """What went wrong, if anything did."""
    try:
        send(secrets.fill(channel), message)
    except (DeliveryError, UsageError) as error:
        log.warning("This could not be sent to %s:\n%s", channel_name(channel), message)
        return secrets.hide(f"Nothing was sent to {channel_name(channel)}: {error}")
    log.info("Sent to %s:\n%s", channel_name(channel), message)
    return ""
