"""A site's page, which is also a tab on its DAG."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from teiten.config.file_names import is_site_name
from teiten.jobs.board import board_rows
from teiten.jobs.checks import overseen
from teiten.jobs.figures import site_figures
from teiten.web.charts import line_chart
from teiten.web.visit import Visiting

router = APIRouter()
SPANS = (30, 90)


@router.get("/sites/{site}")
def site_page(
    visit: Visiting, site: str, day: str = "", span: Annotated[int, Query(ge=1, le=366)] = SPANS[0]
) -> HTMLResponse:
    visit.may_see(site)
    deployment, picked = visit.deployment, visit.day(site, day)
    oversight, mistake, _ = overseen(deployment, site)
    (row,) = board_rows(deployment, [site], picked)
    today = deployment.today(oversight)
    return visit.page(
        "site.html",
        site=site,
        tab="Health",
        row=row,
        mistake=mistake,
        figures=site_figures(deployment, oversight, row.day or today, span),
        may_change=bool(visit.user.changeable([site])),
        view={"day": str(picked or "")},
        day=row.day or today,
        today=today,
        one_day=timedelta(1),
        span=span,
        spans=SPANS,
        team=oversight.health.team,
        zone=oversight.zone,
        line_chart=line_chart,
    )


@router.get("/dags/{dag_id}")
def dag_tab(visit: Visiting, dag_id: str) -> Response:
    """Airflow shows a plugin's tab on every DAG or on none."""
    settings = visit.deployment.settings
    if dag_id in (f"{settings.dag_prefix}health", f"{settings.dag_prefix}upkeep"):
        return visit.redirect("")
    site = dag_id.removeprefix(settings.dag_id(""))
    if site != dag_id and is_site_name(site) and site in visit.user.visible(visit.deployment.sites.names()):
        return visit.redirect(f"sites/{site}")
    return visit.page("other_dag.html", dag_id=dag_id)
