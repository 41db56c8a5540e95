"""How a step's error ends its task: skipped, retried or failed, with the message in the log and no traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from airflow.sdk import Context, RetryDecision, RetryPolicy
from airflow.sdk.exceptions import AirflowSkipException

from teiten.airflow.context import is_backfill, link_to, moment_of, open_deployment
from teiten.config.days import day_at
from teiten.errors import DamageError, DeliveryError, NothingArchivedError, ParseError, TeitenError, UsageError

log = logging.getLogger(__name__)


@contextmanager
def task_errors() -> Iterator[None]:
    try:
        yield
    except NothingArchivedError as error:
        log.info("%s", error)
        raise AirflowSkipException from None
    except TeitenError as error:
        log.error("%s", error)
        # Airflow prints a traceback under every other exception.
        raise SystemExit(1) from error


def alert_at_once(root: Path, site: str | None, context: Context) -> None:
    """For a task that has failed for good. None stands for a DAG of the whole deployment."""
    from teiten.monitoring.failed_tasks import alert_failure

    task, error = context["ti"], context.get("exception")
    cause = error.__cause__ if isinstance(error, SystemExit) else error
    if is_backfill(context) or isinstance(cause, DeliveryError):
        return
    reason = str(cause) if isinstance(cause, TeitenError) else "It ended unexpectedly; see its log."
    with open_deployment(root) as deployment:
        day = day_at(deployment.sites.monitoring(site), moment_of(context))
        alert_failure(deployment, site, day, task.task_id, reason, link_to(task.dag_id), task.dag_id)


class RetryWhatMayPass(RetryPolicy):
    """Fails a task at once when trying again would give the same answer."""

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Context | None = None
    ) -> RetryDecision:
        lasting = isinstance(exception.__cause__, ParseError | DamageError | UsageError)
        return RetryDecision.fail() if lasting else RetryDecision.default()
