"""How a step's error ends its task: skipped, retried or failed, with the message in the log and no traceback."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from airflow.sdk import Context, RetryDecision, RetryPolicy
from airflow.sdk.exceptions import AirflowSkipException

from teiten.errors import DamageError, NothingArchivedError, ParseError, TeitenError, UsageError

log = logging.getLogger(__name__)


@contextmanager
def plain_endings() -> Iterator[None]:
    try:
        yield
    except NothingArchivedError as error:
        log.info("%s", error)
        raise AirflowSkipException from None
    except TeitenError as error:
        log.error("%s", error)
        # Airflow prints a traceback under every other exception.
        raise SystemExit(1) from error


class RetryWhatMayPass(RetryPolicy):
    """Fails a task at once when trying again would give the same answer."""

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Context | None = None
    ) -> RetryDecision:
        lasting = isinstance(exception.__cause__, ParseError | DamageError | UsageError)
        return RetryDecision.fail() if lasting else RetryDecision.default()
