"""The tasks of a catalogue's DAG."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import AssetAny, Context, get_current_context, get_parsing_context

from teiten.airflow.context import open_deployment, settings_of
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.airflow.sites import MAX_DESCRIPTION
from teiten.airflow.tasks import SiteTasks
from teiten.airflow.waiting import loads_are_in
from teiten.config.catalogue import Catalogues
from teiten.config.file_names import is_site_name
from teiten.config.folder import SiteFolder
from teiten.errors import UsageError
from teiten.model import count

if TYPE_CHECKING:
    from teiten.pipeline.deployment import Deployment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedCatalogue:
    """All that a DAG file needs to make one catalogue's DAG."""

    root: Path
    name: str
    dag_id: str
    description: str
    schedule: AssetAny | None = None  # any of its sites' assets; None while its file is bad
    poke_interval: float = 60

    def loads_are_in(self) -> bool:
        def members(deployment: "Deployment") -> tuple[list[str], float]:
            catalogue = (catalogues := Catalogues(deployment.sites)).load(self.name)
            return catalogues.members(catalogue), catalogue.wait

        return loads_are_in(self.root, members)

    def write(self) -> None:
        from teiten.publishing.catalogue_files import write_catalogue

        context = get_current_context()
        # The loads that came during a wait start one more run.
        unasked = context["dag_run"].run_type == "asset_triggered" and context["ti"].try_number == 1
        with task_errors(), open_deployment(self.root) as deployment:
            log.info(
                "%s", write_catalogue(deployment, Catalogues(deployment.sites).load(self.name), if_changed=unasked)
            )

    def failed(self, context: Context) -> None:
        alert_at_once(self.root, None, context)


def planned_catalogues(dag_file: str) -> Iterator[PlannedCatalogue]:
    """Those that have exports, and those whose files are bad."""
    settings, wanted = settings_of(dag_file), get_parsing_context().dag_id
    catalogues = Catalogues(SiteFolder(settings.sites))
    for name in filter(is_site_name, catalogues.names()):
        if wanted not in (None, dag_id := f"{settings.dag_prefix}catalogue_{name}"):
            continue
        try:
            catalogue = catalogues.load(name)
        except UsageError as error:
            yield PlannedCatalogue(settings.root, name, dag_id, str(error)[:MAX_DESCRIPTION])
            continue
        if catalogue.exports:
            assets = [SiteTasks(settings.root, site).asset for site in catalogues.members(catalogue)]
            description = f"Writes one catalogue of {count(len(assets), 'site')}"
            schedule = AssetAny(*assets) if assets else None
            yield PlannedCatalogue(
                settings.root, name, dag_id, description, schedule, min(max(catalogue.wait / 60, 5), 60)
            )
