import threading
from datetime import date

import apprise
import pytest

from teiten.alerts import channels
from teiten.alerts.channels import Message, send
from teiten.errors import DeliveryError
from teiten.model import Verdict
from teiten.monitoring.digest_message import RedSite, digest_of
from tests.shop import Answer

DAY = date(2025, 5, 1)
RED = [
    RedSite(f"shop{n}", DAY, [Verdict("parse", "alert", "x" * 500, f"cause {n % 9}")], "aki", DAY, None, "http://a/b")
    for n in range(200)
]
SMS = f"twilio://AC{'a' * 32}:{'b' * 32}@15551230000/15551230001"


def parts_sent(monkeypatch, address, message):
    """By the service's own plugin, up to its request."""
    parts = []
    monkeypatch.setattr(
        type(apprise.Apprise.instantiate(address)), "send", lambda _, body, **__: not parts.append(body)
    )
    send(address, message)
    return parts


@pytest.mark.parametrize(
    ("address", "most", "longest"),
    [(SMS, 1, 160), ("pagerduty://key@token", 1, 1024), ("opsgenie://key", 1, 15000), ("discord://123/abc", 4, 2000)],
)
def test_a_long_digest_is_fitted_to_its_channel(monkeypatch, address, most, longest):
    digest = digest_of(RED)
    parts = parts_sent(monkeypatch, address, digest)
    assert len(digest.body) > 10_000 and 1 <= len(parts) <= most and max(map(len, parts)) <= longest
    assert "parse: cause 0" in parts[0] and (longest > 12_000 or "more lines in the task's log" in parts[-1])


def test_a_short_message_stays_whole_and_an_address_may_ask_for_all_the_parts(monkeypatch):
    assert parts_sent(monkeypatch, SMS, Message("Title", "One\n  two")) == ["Title\r\nOne\n  two"]
    assert len(parts_sent(monkeypatch, f"{SMS}?overflow=split", digest_of(RED))) > 50


def test_a_channel_that_refuses_or_never_answers_is_named(hook, monkeypatch):
    hook.fallback = Answer(status=401)
    with pytest.raises(DeliveryError, match="401"):
        send(hook.address, Message("Title", "Body"))
    monkeypatch.setattr(channels, "TIMEOUT", 0.1)
    released = threading.Event()
    hook.fallback = lambda _: released.wait(10) and None
    with pytest.raises(DeliveryError, match="did not answer"):
        send(hook.address, Message("Title", "Body"))
    released.set()
