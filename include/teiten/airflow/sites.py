"""The sites that a DAG file makes DAGs for, and the site files that it cannot use."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from airflow.sdk import get_parsing_context

from teiten.airflow.context import dag_id_of
from teiten.airflow.tasks import SiteTasks
from teiten.config.folder import SiteFolder, is_site_name
from teiten.config.settings import Settings, find_root
from teiten.config.site import Airflow
from teiten.errors import SiteFileError, UsageError

MAX_DESCRIPTION = 500


@dataclass(frozen=True)
class PlannedSite(SiteTasks):
    dag_id: str
    description: str
    tags: tuple[str, ...] = ("teiten",)
    cron: str | None = None  # None while the site's file is bad
    timezone: str = "UTC"
    airflow: Airflow = field(default_factory=Airflow)
    publishes: bool = False


def planned_sites(dag_file: str) -> Iterator[PlannedSite]:
    """Every site, bad files included; but inside a task only the task's own, so that it reads one file."""
    settings = settings_of(dag_file)
    folder, wanted = SiteFolder(settings.sites), get_parsing_context().dag_id
    for name in filter(is_site_name, folder.names()):
        dag_id = dag_id_of(name)
        if wanted not in (None, dag_id):
            continue
        try:
            site = folder.load(name)
        except UsageError as error:
            yield PlannedSite(settings.root, name, dag_id, str(error)[:MAX_DESCRIPTION], ("teiten", "bad site file"))
        else:
            description = f"Watches {urlsplit(site.addresses[0]).netloc}"
            yield PlannedSite(
                settings.root,
                name,
                dag_id,
                description,
                cron=site.cron,
                timezone=site.timezone,
                airflow=site.airflow,
                publishes=site.publishes,
            )


def check_site_files(dag_file: str) -> None:
    """Raises one error that names every bad site file and its line."""
    folder = SiteFolder(settings_of(dag_file).sites)
    if not folder.path.is_dir():
        raise UsageError(f"There is no folder of site files at {folder.path}. Create it, or set TEITEN_SITES.")
    mistakes = []
    for name in folder.names():
        try:
            folder.load(name)
        except UsageError as error:
            mistakes.append(str(error))
    if mistakes:
        # A mistake in a shared file comes up once for each site that uses it.
        raise SiteFileError("\n".join(dict.fromkeys(mistakes)))


def settings_of(dag_file: str) -> Settings:
    return Settings.from_environment(find_root(Path(dag_file).absolute().parent.parent))
