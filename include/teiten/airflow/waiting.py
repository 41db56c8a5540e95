"""The task `wait` of a DAG that the loads of several sites start."""

import logging
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import get_current_context

from teiten.airflow.context import is_paused, is_running, open_deployment
from teiten.airflow.failures import task_errors

if TYPE_CHECKING:
    from teiten.pipeline.deployment import Deployment

log = logging.getLogger(__name__)


def loads_are_in(root: Path, wanted: Callable[["Deployment"], tuple[list[str], float]]) -> bool:
    """`wanted` gives the sites, and for how many seconds to wait for them."""
    from teiten.publishing.awaited import awaited

    context = get_current_context()
    run = context["dag_run"]
    if run.run_type != "asset_triggered":
        return True
    with task_errors(), open_deployment(root) as deployment:
        (sites, seconds), dag_id = wanted(deployment), deployment.settings.dag_id
        until = (run.start_date or run.run_after) + timedelta(seconds=seconds)
        site = awaited(
            deployment,
            sites,
            until,
            lambda name: is_running(context, dag_id(name)),
            lambda name: is_paused(context, dag_id(name)),
        )
    if site:
        log.info("Waiting for %s, until %s at the latest.", site, until.isoformat(timespec="seconds"))
    return site is None
