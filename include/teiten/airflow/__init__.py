"""What the files in dags/ and plugins/ call. Users hold copies of those files, so these names stay."""

from teiten.airflow.catalogues import planned_catalogues
from teiten.airflow.comparisons import planned_comparisons
from teiten.airflow.failures import RetryWhatMayPass
from teiten.airflow.health import planned_health
from teiten.airflow.pages import web_pages
from teiten.airflow.sites import check_site_files, planned_sites
from teiten.airflow.upkeep import planned_upkeep

__all__ = [
    "RetryWhatMayPass",
    "check_site_files",
    "planned_catalogues",
    "planned_comparisons",
    "planned_health",
    "planned_sites",
    "planned_upkeep",
    "web_pages",
]
