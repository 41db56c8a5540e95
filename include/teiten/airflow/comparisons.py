"""The tasks of the DAG that compares a site with its rivals."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from airflow.sdk import AssetAny, Context, get_parsing_context

from teiten.airflow.context import open_deployment, settings_of
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.airflow.tasks import SiteTasks
from teiten.airflow.waiting import loads_are_in
from teiten.config.folder import SiteFolder
from teiten.config.rivals import named_by
from teiten.model import count

log = logging.getLogger(__name__)
WAIT = 3600


@dataclass(frozen=True)
class PlannedComparison:
    """All that a DAG file needs to make one."""

    root: Path
    name: str
    dag_id: str
    sites: list[str]  # ours, and its rivals

    @property
    def description(self) -> str:
        return f"Matches {self.name} with {count(len(self.sites) - 1, 'rival')}, and compares their prices"

    @property
    def schedule(self) -> AssetAny:
        return AssetAny(*(SiteTasks(self.root, site).asset for site in self.sites))

    def loads_are_in(self) -> bool:
        return loads_are_in(self.root, lambda _: (self.sites, WAIT))

    def compare(self) -> None:
        from teiten.publishing.comparisons import compare_and_tell

        with task_errors(), open_deployment(self.root) as deployment:
            log.info("%s", compare_and_tell(deployment, self.name))

    def failed(self, context: Context) -> None:
        alert_at_once(self.root, None, context)


def planned_comparisons(dag_file: str) -> Iterator[PlannedComparison]:
    settings, wanted = settings_of(dag_file), get_parsing_context().dag_id
    sites, prefix = SiteFolder(settings.sites), f"{settings.dag_prefix}compare_"
    for name, patterns in sites.with_rivals(wanted and wanted.removeprefix(prefix)).items():
        yield PlannedComparison(
            settings.root, name, prefix + name, [name, *named_by(patterns, sites.chosen(None), name)]
        )
