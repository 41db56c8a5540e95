"""The tasks of a catalogue's DAG."""

import logging
from collections.abc import Iterator

from airflow.sdk import get_current_context, get_parsing_context

from teiten.airflow.after_loads import AfterLoads
from teiten.airflow.context import open_deployment, settings_of
from teiten.airflow.failures import task_errors
from teiten.airflow.sites import MAX_DESCRIPTION
from teiten.config.catalogue import Catalogues
from teiten.config.file_names import is_site_name
from teiten.config.folder import SiteFolder
from teiten.errors import UsageError
from teiten.pipeline.deployment import Deployment
from teiten.text import count

log = logging.getLogger(__name__)


class PlannedCatalogue(AfterLoads):
    """Its sites are the catalogue's members."""

    def write(self) -> None:
        from teiten.publishing.catalogue_files import write_catalogue

        context = get_current_context()
        # The loads that came during a wait start one more run.
        unasked = context["dag_run"].run_type == "asset_triggered" and context["ti"].try_number == 1
        with task_errors(), open_deployment(self.root) as deployment:
            log.info(
                "%s", write_catalogue(deployment, Catalogues(deployment.sites).load(self.name), if_changed=unasked)
            )

    def _patience(self, deployment: Deployment) -> float:
        return Catalogues(deployment.sites).load(self.name).wait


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
            sites, poke_interval = tuple(catalogues.members(catalogue)), min(max(catalogue.wait / 60, 5), 60)
            description = f"Writes one catalogue of {count(len(sites), 'site')}"
            yield PlannedCatalogue(settings.root, name, dag_id, description, sites, poke_interval)
