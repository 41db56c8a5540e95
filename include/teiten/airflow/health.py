"""The tasks of the DAG `health`."""

import logging
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from airflow.sdk import Context, get_current_context

from teiten.airflow.context import is_backfill, is_paused, is_running, link_to, moment_of, open_deployment, settings_of
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.config.folder import SiteFolder
from teiten.errors import TeitenError

log = logging.getLogger(__name__)
SUMMARY = "summary"


@dataclass(frozen=True)
class PlannedHealth:
    root: Path
    dag_id: str
    cron: str
    timezone: str

    def check(self) -> list[tuple[str, str]]:
        """Returns the sites and days that people are to hear of."""
        from teiten.admin.retire import retire_deleted
        from teiten.monitoring.digest import night_summary, red_sites
        from teiten.monitoring.verdicts import CheckRunner
        from teiten.pipeline.site_file_copy import leave_copy
        from teiten.warehouse.sites import record_paused

        context = get_current_context()
        task, wakes = context["ti"], not is_backfill(context)
        with task_errors(), open_deployment(self.root) as deployment:
            retire_deleted(deployment)
            leave_copy(deployment)
            names, dag_id_of = deployment.sites.chosen(None), deployment.settings.dag_id
            paused = {name for name in names if is_paused(context, dag_id_of(name))}
            with deployment.warehouse.writing() as connection:
                record_paused(connection, paused)

            def under_way(name: str) -> bool:
                return is_running(context, dag_id_of(name))

            checking = CheckRunner(deployment, as_of=moment_of(context), incidents=wakes, under_way=under_way)
            judged = list(checking.run([name for name in names if name not in paused]))
            for one in judged:
                for verdict in one.red:
                    log.warning("%s %s %s: %s", one.site, one.day, verdict.check, verdict.detail)
            news = [(one.site, one.day) for one in judged if one.red and one.current and wakes]
            to_tell = red_sites(deployment, news, str)
            said = [*deployment.sites.strays(), night_summary(judged, paused, {one.site for one in to_tell})]
            said += [] if wakes else ["This is a backfill, so nobody is told."]
            log.info("%s", summary := "\n".join(said))
            task.xcom_push(SUMMARY, summary)
            return [(one.site, one.day.isoformat()) for one in to_tell]

    def branch(self) -> str:
        return "alert" if _news() else "all_clear"

    def alert(self) -> None:
        """The other sites' alerts do not wait for a self-repair."""
        from teiten.authoring.repair.nightly import attach_proposals
        from teiten.authoring.repair.self_repair import self_repair
        from teiten.monitoring.digest import red_sites, send_digest
        from teiten.publishing.publish import publish_repaired

        with task_errors(), open_deployment(self.root) as deployment:

            def tell(news: list[tuple[str, date]]) -> None:
                send_digest(
                    deployment, red_sites(deployment, news, lambda site: link_to(deployment.settings.dag_id(site)))
                )

            sure = {one.site: one for one in attach_proposals(deployment, _news())}
            tell([one for one in _news() if one[0] not in sure])
            for name, proposal in sure.items():
                try:
                    if self_repair(deployment, proposal):
                        publish_repaired(deployment, name, proposal.good_day)
                except TeitenError as error:
                    log.error("The self-repair of %s did not finish: %s", name, error)
            if sure:
                tell([one for one in _news() if one[0] in sure])
        self._tell_the_news()

    def all_clear(self) -> None:
        log.info("Nobody is alerted. %s", get_current_context()["ti"].xcom_pull("check", key=SUMMARY) or "")
        self._tell_the_news()

    def _tell_the_news(self) -> None:
        from teiten.publishing.news_digest import send_news_digest

        if not is_backfill(get_current_context()):
            with task_errors(), open_deployment(self.root) as deployment:
                send_news_digest(deployment, deployment.sites.chosen(None))

    def failed(self, context: Context) -> None:
        alert_at_once(self.root, None, context)


def planned_health(dag_file: str) -> PlannedHealth:
    settings = settings_of(dag_file)
    shared = SiteFolder(settings.sites).monitoring()
    return PlannedHealth(settings.root, f"{settings.dag_prefix}health", shared.health.schedule, shared.timezone)


def _news() -> list[tuple[str, date]]:
    return [(site, date.fromisoformat(day)) for site, day in get_current_context()["ti"].xcom_pull("check") or ()]
