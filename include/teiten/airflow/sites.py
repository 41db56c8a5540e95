"""The sites that a DAG file makes DAGs for, and the site files that it cannot use."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from airflow.sdk import get_parsing_context

from teiten.airflow.context import check_executor, settings_of
from teiten.airflow.tasks import SiteTasks
from teiten.config.catalogue import Catalogues
from teiten.config.file_names import is_site_name
from teiten.config.folder import SiteFolder
from teiten.config.site import Airflow, Site
from teiten.errors import SiteFileError, UsageError

MAX_DESCRIPTION = 500
TAG = "teiten"
DEFAULT_POOL = "default_pool"
HOST_POOL = "teiten_host_"


@dataclass(frozen=True)
class PlannedSite(SiteTasks):
    """All that a DAG file needs to make one site's DAG."""

    dag_id: str
    description: str
    tags: tuple[str, ...]
    cron: str | None = None  # None while the site's file is bad
    timezone: str = "UTC"
    airflow: Airflow = field(default_factory=Airflow)
    publishes: bool = False
    shared_host: str | None = None

    @property
    def pool(self) -> str:
        return self.airflow.pool or DEFAULT_POOL

    @property
    def fetch_pool(self) -> str:
        return (HOST_POOL + re.sub(r"[^\w.-]", "_", self.shared_host))[:256] if self.shared_host else self.pool

    @property
    def queue(self) -> str:
        from airflow.sdk.configuration import conf

        return self.airflow.queue or conf.get("operators", "default_queue", fallback=None) or "default"


def planned_sites(dag_file: str) -> Iterator[PlannedSite]:
    """Every site, bad files included; but inside a task only the task's own, so that it reads one file."""
    settings = settings_of(dag_file)
    folder, wanted = SiteFolder(settings.sites), get_parsing_context().dag_id
    sites: list[Site] = []
    for name in filter(is_site_name, folder.names()):
        if wanted in (None, dag_id := settings.dag_id(name)):
            try:
                sites.append(folder.load_leniently(name)[0])
            except UsageError as error:
                yield PlannedSite(settings.root, name, dag_id, str(error)[:MAX_DESCRIPTION], (TAG, "bad site file"))
    users = Counter(host for site in sites for host in _hosts(site))
    for site in sites:
        busiest = max(sorted(_hosts(site)), key=users.__getitem__, default="")
        yield PlannedSite(
            settings.root,
            site.name,
            settings.dag_id(site.name),
            f"Watches {urlsplit(site.sources[0]).netloc or site.sources[0]}",
            (TAG, *site.airflow.tags),
            cron=site.cron,
            timezone=site.timezone,
            airflow=site.airflow,
            publishes=site.publishes,
            shared_host=busiest if users[busiest] > 1 else None,
        )


def check_site_files(dag_file: str) -> None:
    """Raises one error that names every bad site file and its line; or stores that the workers cannot share."""
    settings = settings_of(dag_file)
    check_executor(settings)
    folder = SiteFolder(settings.sites)
    if not folder.path.is_dir():
        raise UsageError(f"There is no folder of site files at {folder.path}. Create it, or set TEITEN_SITES.")
    if mistakes := [*folder.mistakes(folder.chosen(None)), *folder.strays(), *Catalogues(folder).mistakes()]:
        raise SiteFileError("\n".join(mistakes))


def _hosts(site: Site) -> set[str]:
    return {urlsplit(address).netloc.lower().removeprefix("www.") for address in site.addresses}
