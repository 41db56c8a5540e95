"""A site's page, which is also a tab on its DAG."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from teiten.config.file_names import is_site_name
from teiten.monitoring.board import board_rows
from teiten.monitoring.figures import LOG_LINES, site_figures
from teiten.monitoring.verdicts import monitored_site
from teiten.web.charts import line_chart
from teiten.web.context import Visiting

router = APIRouter()
SPANS, MOST_LOG_LINES = (30, 90), 5000


@router.get("/sites/{site}")
def site_page(
    context: Visiting,
    site: str,
    day: str = "",
    span: Annotated[int, Query(ge=1, le=366)] = SPANS[0],
    whole_log: bool = False,
) -> HTMLResponse:
    context.may_see(site)
    deployment, picked = context.deployment, context.day(site, day)
    monitoring, mistake, _ = monitored_site(deployment, site)
    (row,) = board_rows(deployment, [site], picked)
    today = deployment.today(monitoring)
    return context.page(
        "site.html",
        site=site,
        tab="Health",
        row=row,
        mistake=mistake,
        figures=site_figures(
            deployment, monitoring, row.day or today, span, MOST_LOG_LINES if whole_log else LOG_LINES
        ),
        may_change=bool(context.user.changeable([site])),
        view={"day": str(picked or "")},
        day=row.day or today,
        today=today,
        one_day=timedelta(1),
        span=span,
        spans=SPANS,
        whole_log=whole_log,
        team=monitoring.health.team,
        zone=monitoring.zone,
        line_chart=line_chart,
    )


@router.get("/dags/{dag_id}")
def dag_tab(context: Visiting, dag_id: str) -> Response:
    """Airflow shows a plugin's tab on every DAG or on none."""
    settings = context.deployment.settings
    kind, _, site = dag_id.removeprefix(settings.dag_prefix).partition("_")
    if dag_id.startswith(settings.dag_prefix):
        if (kind, bool(site)) in (("health", False), ("upkeep", False), ("catalogue", True)):
            return context.redirect("")
        known = is_site_name(site) and site in context.user.visible(context.deployment.sites.names())
        if known and kind in ("site", "compare"):
            return context.redirect(f"sites/{site}" + "/rivals" * (kind == "compare"))
    return context.page("other_dag.html", dag_id=dag_id)
