"""What the four steps share: each records how it ended, and reports its progress."""

import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

from teiten.config.site import Site
from teiten.errors import NothingArchivedError, TeitenError, UsageError, WarehouseError
from teiten.model import Progress, Step, StepRecord, StepStatus
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.outcomes import record_step

log = logging.getLogger(__name__)
LOG_EVERY = 30


@dataclass
class StepResult:
    """A step's summary and figures."""

    step: Step
    summary: str = ""
    figures: dict[str, int] = field(default_factory=dict)


@contextmanager
def recorded(deployment: Deployment, site: Site, day: date, step: Step) -> Iterator[tuple[int, StepResult]]:
    """Yields the site's id and an outcome to fill in."""
    if day > deployment.today(site):
        raise UsageError(f"{day} has not begun in {site.timezone}, the time zone of {site.name}.")
    started, outcome = deployment.now(), StepResult(step)
    site_id = deployment.warehouse.site_id(site.name, started)

    def record(status: StepStatus, message: str, error: BaseException | None = None) -> None:
        finished = None if status == "running" else deployment.now()
        ended = StepRecord(step, status, message, outcome.figures, started, finished)
        if finished:
            deployment.on_step(site.name, ended, error)
        record_step(deployment.warehouse, site_id, day, ended)

    record("running", "")
    try:
        yield site_id, outcome
    except BaseException as error:
        with suppress(WarehouseError):  # the first error is the one to report
            record("skipped" if isinstance(error, NothingArchivedError) else "failed", _message(error), error)
        raise
    record("done", outcome.summary)
    log.info("%s %s %s: %s", site.name, day, step, outcome.summary)


def _message(error: BaseException) -> str:
    if isinstance(error, TeitenError):
        return str(error)
    return repr(error) if isinstance(error, Exception) else "It was interrupted."


def capture_lock(deployment: Deployment, site: str, day: date) -> AbstractContextManager[None]:
    return deployment.warehouse.lock(f"the capture of {site} on {day}")


def logged_progress() -> Progress:
    last = time.monotonic()

    def report(what: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_EVERY:
            last = time.monotonic()
            log.info("%s: %s of %s", what, f"{done:,}", f"{total:,}")

    return report
