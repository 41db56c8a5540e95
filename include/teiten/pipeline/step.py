"""What the four steps share: each records how it ended, and reports its progress."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

import msgspec

from teiten.archive.day import ArchivedDay
from teiten.config.site import Site
from teiten.errors import ArchiveError, NothingArchivedError, TeitenError, UsageError, WarehouseError
from teiten.model import Progress, Step, StepRecord, StepStatus
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.outcomes import begin_step, record_step

log = logging.getLogger(__name__)
LOG_EVERY = 30
ARCHIVING: tuple[Step, ...] = ("fetch", "store_raw")
"""These cannot be repeated tomorrow, so they go on without the warehouse."""


@dataclass
class StepResult:
    """A step's summary and figures."""

    step: Step
    summary: str = ""
    figures: dict[str, int] = field(default_factory=dict)
    began: int = 0  # higher than that of any earlier try


@contextmanager
def recorded(deployment: Deployment, site: Site, day: date, step: Step) -> Iterator[tuple[int, StepResult]]:
    """Yields the site's id, which is 0 while the warehouse is away, and an outcome to fill in."""
    if day > deployment.today(site):
        raise UsageError(f"{day} has not begun in {site.timezone}, the time zone of {site.name}.")
    started, site_id = deployment.now(), 0
    outcome, archived = StepResult(step, began=time.time_ns() // 1000), ArchivedDay(deployment.archive, site.name, day)
    try:
        site_id = deployment.warehouse.site_id(site.name, started)
        outcome.began = begin_step(deployment.warehouse, site_id, day, step, started, outcome.began)
    except WarehouseError as error:
        if step not in ARCHIVING:
            raise
        log.warning("%s. %s goes on without it, and is recorded later.", str(error).rstrip("."), step)
        site_id = 0

    def record(status: StepStatus, message: str, error: BaseException | None = None) -> None:
        ended = StepRecord(step, status, message, outcome.figures, started, deployment.now())
        deployment.on_step(site.name, ended, error)
        try:
            its_id = site_id or deployment.warehouse.site_id(site.name, started)
            record_step(deployment.warehouse, its_id, day, ended, outcome.began)
        except WarehouseError:
            if step not in ARCHIVING:
                raise
            deployment.archive.write(_kept_at(archived, step), msgspec.json.encode((ended, outcome.began)))

    try:
        if step == "parse":
            _record_kept(deployment, archived, site_id)
        yield site_id, outcome
    except BaseException as error:
        with suppress(WarehouseError, ArchiveError):  # the first error is the one to report
            record("skipped" if isinstance(error, NothingArchivedError) else "failed", _message(error), error)
        raise
    record("done", outcome.summary)
    log.info("%s %s %s: %s", site.name, day, step, outcome.summary)


def _kept_at(archived: ArchivedDay, step: Step) -> str:
    return f"{archived.folder}/{step}.json"


def _record_kept(deployment: Deployment, archived: ArchivedDay, site_id: int) -> None:
    for path in filter(deployment.archive.exists, (_kept_at(archived, step) for step in ARCHIVING)):
        ended, began = msgspec.json.decode(deployment.archive.read(path), type=tuple[StepRecord, int])
        record_step(deployment.warehouse, site_id, archived.day, ended, began)
        deployment.archive.remove(path)


def _message(error: BaseException) -> str:
    if isinstance(error, TeitenError):
        return str(error)
    return repr(error) if isinstance(error, Exception) else "It was interrupted."


@contextmanager
def capture_lock(deployment: Deployment, site: str, day: date) -> Iterator[None]:
    """A folder's files grow in place, so it has a lock of its own. Elsewhere tries may overlap without harm."""
    name = f"the capture of {site} on {day}"
    with ExitStack() as locks:
        with suppress(WarehouseError):
            locks.enter_context(deployment.warehouse.lock(name))
        locks.enter_context(deployment.archive.lock(name))
        yield


def logged_progress() -> Progress:
    last = time.monotonic()

    def report(what: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= LOG_EVERY:
            last = time.monotonic()
            log.info("%s: %s", what, f"{done:,}" + f" of {total:,}" * bool(total))

    return report
