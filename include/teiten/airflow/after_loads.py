"""What the DAGs that several sites' loads start have in common."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from airflow.sdk import AssetAny, Context, get_current_context

from teiten.airflow.context import is_paused, is_running, open_deployment
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.airflow.tasks import SiteTasks
from teiten.pipeline.deployment import Deployment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AfterLoads(ABC):
    """All that a DAG file needs to make one, but for the task that follows `wait`."""

    root: Path
    name: str
    dag_id: str
    description: str
    sites: tuple[str, ...] = ()  # none while its file is bad
    poke_interval: float = 30

    @property
    def schedule(self) -> AssetAny | None:
        return AssetAny(*(SiteTasks(self.root, site).asset for site in self.sites)) if self.sites else None

    def loads_are_in(self) -> bool:
        from teiten.publishing.awaited import awaited

        context = get_current_context()
        run = context["dag_run"]
        if run.run_type != "asset_triggered":
            return True
        with task_errors(), open_deployment(self.root) as deployment:
            dag_id = deployment.settings.dag_id
            until = (run.start_date or run.run_after) + timedelta(seconds=self._patience(deployment))
            site = awaited(
                deployment,
                self.sites,
                until,
                lambda name: is_running(context, dag_id(name)),
                lambda name: is_paused(context, dag_id(name)),
            )
        if site:
            log.info("Waiting for %s, until %s at the latest.", site, until.isoformat(timespec="seconds"))
        return site is None

    def failed(self, context: Context) -> None:
        alert_at_once(self.root, None, context)

    @abstractmethod
    def _patience(self, deployment: Deployment) -> float:
        """For how many seconds to wait for the sites."""
