"""What the commands share: the deployment, and messages and progress on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from teiten.errors import UsageError

if TYPE_CHECKING:
    from teiten.pipeline.deployment import Deployment


def say(message: str) -> None:
    from teiten.text import printable

    print(printable(message), file=sys.stderr, flush=True)


def exit_status(error: Exception) -> int:
    return 2 if isinstance(error, UsageError) else 1


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_log() -> None:
    logger = logging.getLogger("teiten")
    logger.handlers = [_Messages()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[str, int, int], None] | None]:
    """None where standard error is no terminal; the steps then log their progress now and then."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True, soft_wrap=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda what, done, total: bar.update(
            task, description=f"{title}: {what}", completed=done, total=total or None
        )


def open_deployment() -> "Deployment":
    from teiten.pipeline.deployment import Deployment

    return Deployment.from_environment()
