"""Runs in Airflow's scheduler: makes the pools that teiten's tasks name, and keeps other days out of tonight's way."""

import logging
import sys
import threading
from datetime import UTC, datetime, timedelta
from importlib import import_module
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

from teiten.airflow.sites import DEFAULT_POOL, HOST_POOL, TAG

if TYPE_CHECKING:
    from airflow.models.dagrun import DagRun

log = logging.getLogger(__name__)
PAST_POOL = "teiten_past_days"
LIVE = timedelta(hours=24)
LAST_IN_LINE = -1000


@hookimpl
def on_starting(component: object) -> None:
    """The local executor forks its workers from the scheduler."""
    if sys.argv[1:2] == ["scheduler"] and type(component).__name__ == "Job":
        from airflow.configuration import conf

        if "LocalExecutor" in conf.get("core", "executor"):
            import_module("teiten.airflow.preload")


@hookimpl
def on_dag_run_running(dag_run: "DagRun") -> None:
    """Every run passes through here before its tasks are queued, also one that is backfilled or cleared."""
    if TAG not in dag_run.get_dag().tags:
        return
    now, moment = datetime.now(UTC), dag_run.logical_date or dag_run.run_after
    zone = ZoneInfo(dag_run.get_dag().timetable.serialize().get("timezone", "UTC"))
    if (day := moment.astimezone(zone).date()) > now.astimezone(zone).date():
        _skip(dag_run, f"Nothing was done: {day} has not begun in {zone}. The schedule starts that day's run.")
        return
    past = now - moment > LIVE
    for task in dag_run.task_instances if past else ():
        # Among equals the scheduler takes the oldest day first.
        task.priority_weight = LAST_IN_LINE
        if not task.pool.startswith(HOST_POOL):
            task.pool = PAST_POOL
    if pools := {task.pool for task in dag_run.task_instances} - {DEFAULT_POOL}:
        # The scheduler's own transaction may not commit here, and must not fail if another scheduler is quicker.
        threading.Thread(target=_make_pools, args=(pools,), daemon=True).start()


def _skip(dag_run: "DagRun", why: str) -> None:
    """Airflow would show the run as running, with no task and no log, until its date."""
    from airflow.utils.state import DagRunState, TaskInstanceState

    for task in dag_run.task_instances:
        task.state, task.note = TaskInstanceState.SKIPPED, why
    dag_run.note = why
    dag_run.set_state(DagRunState.SUCCESS)


def _make_pools(names: set[str]) -> None:
    """A task in a pool that does not exist would wait for ever. A pool that exists is left as it is."""
    from airflow.models.pool import Pool
    from tenacity import Retrying, before_sleep_log, stop_after_delay, wait_random

    again = Retrying(
        stop=stop_after_delay(600), wait=wait_random(1, 3), before_sleep=before_sleep_log(log, logging.INFO)
    )
    for attempt in again:
        with attempt:
            for name in names:
                if Pool.get_pool(name) is None:
                    Pool.create_or_update_pool(name, *_size_and_purpose(name), include_deferred=False)


def _size_and_purpose(name: str) -> tuple[int, str]:
    from airflow.configuration import conf

    everything = conf.getint("core", "parallelism")
    if name == PAST_POOL:
        return max(2, everything // 4), "Backfills and cleared past days. Keep it below what the workers can run."
    if name.startswith(HOST_POOL):
        return 1, "Crawls of the sites that share this host."
    return everything, "Named in a site file."


class Scheduling(AirflowPlugin):
    """The plugin that registers this module as a listener."""

    name = "teiten_scheduling"
    listeners = [sys.modules[__name__]]  # noqa: RUF012
