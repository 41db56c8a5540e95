"""The task of the DAG `upkeep`."""

import logging
from dataclasses import dataclass
from pathlib import Path

from airflow.sdk import Context, get_current_context

from teiten.airflow.context import open_deployment, settings_of
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.config.folder import SiteFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedUpkeep:
    root: Path
    dag_id: str
    timezone: str

    def tidy(self) -> None:
        from teiten.admin.upkeep import tidy

        dry_run = bool(get_current_context()["params"].get("dry_run"))
        with task_errors(), open_deployment(self.root) as deployment:
            number = 0
            for chore in tidy(deployment, dry_run=dry_run):
                log.info("%s: %s %s (%s).", chore.site, "would remove" if dry_run else "removed", chore.what, chore.why)
                number += 1
            if not number:
                log.info("There is nothing to remove.")

    def failed(self, context: Context) -> None:
        alert_at_once(self.root, None, context)


def planned_upkeep(dag_file: str) -> PlannedUpkeep:
    settings = settings_of(dag_file)
    return PlannedUpkeep(
        settings.root, f"{settings.dag_prefix}upkeep", SiteFolder(settings.sites).monitoring().timezone
    )
