"""The tasks of the DAG that compares a site with its rivals."""

import logging
from collections.abc import Iterator

from airflow.sdk import get_parsing_context

from teiten.airflow.after_loads import AfterLoads
from teiten.airflow.context import open_deployment, settings_of
from teiten.airflow.failures import task_errors
from teiten.config.folder import SiteFolder
from teiten.config.rivals import named_by
from teiten.pipeline.deployment import Deployment
from teiten.text import count

log = logging.getLogger(__name__)
WAIT = 3600


class PlannedComparison(AfterLoads):
    """Its sites are ours and its rivals."""

    def compare(self) -> None:
        from teiten.publishing.comparisons import compare_and_tell

        with task_errors(), open_deployment(self.root) as deployment:
            log.info("%s", compare_and_tell(deployment, self.name))

    def _patience(self, deployment: Deployment) -> float:
        return WAIT


def planned_comparisons(dag_file: str) -> Iterator[PlannedComparison]:
    settings, wanted = settings_of(dag_file), get_parsing_context().dag_id
    sites, prefix = SiteFolder(settings.sites), f"{settings.dag_prefix}compare_"
    if wanted and not wanted.startswith(prefix):
        return
    for name, patterns in sites.with_rivals(wanted and wanted.removeprefix(prefix)).items():
        rivals = named_by(patterns, sites.chosen(None), name)
        description = f"Matches {name} with {count(len(rivals), 'rival')}, and compares their prices"
        yield PlannedComparison(settings.root, name, prefix + name, description, (name, *rivals))
