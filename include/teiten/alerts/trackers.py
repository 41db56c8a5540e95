"""Reports errors to Sentry and Rollbar, through their own SDKs."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from teiten.errors import DeliveryError
from teiten.model import digest, trouble_named
from teiten.text import count, needed_extra

if TYPE_CHECKING:
    from sentry_sdk.envelope import Envelope

TIMEOUT = 10


@dataclass(frozen=True)
class ErrorGroup:
    """A day's errors of one site, kind and field, by one example."""

    site: str
    day: str
    kind: str
    field: str
    pages: int
    address: str
    message: str

    @property
    def title(self) -> str:
        what = f"page {trouble_named(self.kind, self.message)}" if self.kind == "server" else f"{self.kind} error"
        return f"{self.site}: {what}" + f" in {self.field}" * bool(self.field)

    @property
    def text(self) -> str:
        return f"{self.title} on {count(self.pages, 'page')}, such as {self.address}: {self.message}"

    @property
    def fingerprint(self) -> list[str]:
        return ["teiten", self.site, self.kind, self.field or "-"]


def to_sentry(dsn: str, groups: Sequence[ErrorGroup]) -> None:
    try:
        import sentry_sdk
    except ImportError:
        raise DeliveryError(f"it needs {needed_extra('sentry')}") from None
    refusals: list[str] = []

    class Telling(sentry_sdk.Transport):
        """The SDK's own sends from another thread, and keeps quiet about what Sentry refuses."""

        def capture_envelope(self, envelope: "Envelope") -> None:
            if self.parsed_dsn and not refusals:
                auth = self.parsed_dsn.to_auth(f"sentry.python/{sentry_sdk.VERSION}")
                refusals.extend(filter(None, [_post(auth.get_api_url(), auth.to_header(), envelope.serialize())]))

    try:
        # A client of our own, so that whatever Airflow has set up for Sentry stays as it is.
        # A stack trace would carry the callers' variables, secrets among them.
        client = sentry_sdk.Client(
            dsn,
            transport=Telling,
            default_integrations=False,
            auto_enabling_integrations=False,
            attach_stacktrace=False,
        )
    except ValueError:
        raise DeliveryError("that is not a DSN") from None
    for group in groups:
        tags = {"site": group.site, "kind": group.kind, "field": group.field or "-"}
        client.capture_event(
            {
                "message": group.text,
                "level": "error",
                "fingerprint": group.fingerprint,
                "tags": tags,
                "extra": asdict(group),
            }
        )
    client.close(timeout=TIMEOUT)
    if refusals:
        raise DeliveryError(refusals[0])


def _post(url: str, auth: str, envelope: bytes) -> str:
    """What went wrong, if anything did."""
    headers = {"X-Sentry-Auth": auth, "Content-Type": "application/x-sentry-envelope"}
    try:
        urlopen(Request(url, envelope, headers), timeout=TIMEOUT).close()
    except HTTPError as error:
        return f"it answered HTTP {error.code}"
    except (OSError, HTTPException) as error:
        return f"it cannot be reached: {getattr(error, 'reason', error)}"
    return ""


def to_rollbar(token: str, endpoint: str | None, groups: Sequence[ErrorGroup]) -> None:
    try:
        import rollbar
    except ImportError:
        raise DeliveryError(f"it needs {needed_extra('rollbar')}") from None
    # The SDK has one set of settings for the process, and takes `init` only once.
    before, level, complaints = rollbar.SETTINGS, rollbar.log.level, list[str]()

    def withhold(record: logging.LogRecord) -> bool:
        """The SDK raises nothing. It logs its trouble, with the token."""
        complaints.extend([record.getMessage()] * (record.levelno >= logging.WARNING))
        return False

    rollbar.log.addFilter(withhold)
    rollbar.log.setLevel(logging.WARNING)
    try:
        rollbar.init(token, allow_logging_basic_config=False, suppress_reinit_warning=True)
        ours = {"access_token": token, "handler": "blocking", "timeout": TIMEOUT, "log_all_rate_limited_items": True}
        rollbar.SETTINGS = rollbar.SETTINGS | ours | ({"endpoint": endpoint} if endpoint else {})  # type: ignore[assignment]
        for group in groups:
            grouping = {"fingerprint": digest(" ".join(group.fingerprint)), "title": group.title}
            rollbar.report_message(group.text, extra_data=asdict(group), payload_data=grouping)
    finally:
        rollbar.SETTINGS = before
        rollbar.log.removeFilter(withhold)
        rollbar.log.setLevel(level)
    if complaints:
        raise DeliveryError(complaints[0].partition("\n")[0])
