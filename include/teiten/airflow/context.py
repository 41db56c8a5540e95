"""What a running task learns from Airflow."""

import os
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from airflow.sdk import Connection, Context
from airflow.sdk.api.client import ServerResponseError
from airflow.sdk.exceptions import AirflowNotFoundException, AirflowRuntimeError

from teiten.airflow.metrics import count_step
from teiten.config.settings import Settings, find_root
from teiten.pipeline.deployment import Deployment
from teiten.web.addresses import direct_url


def open_deployment(root: Path) -> Deployment:
    deployment = Deployment(_settings_at(root), _connection)
    check_executor(deployment.settings)
    deployment.on_step = count_step
    return deployment


def settings_of(dag_file: str) -> Settings:
    return _settings_at(find_root(Path(dag_file).absolute().parent.parent))


def _settings_at(root: Path) -> Settings:
    from airflow.sdk.configuration import conf

    given = conf.get("dag_processor", "dag_bundle_storage_path", fallback="")
    bundles = Path(given) if given else Path(gettempdir(), "airflow", "dag_bundles")
    return Settings.from_environment(root).model_copy(update={"bundles": bundles})


def check_executor(settings: Settings) -> None:
    from airflow.sdk.configuration import conf

    # Inside its pods, the Kubernetes executor sets the executor to the local one.
    in_a_pod = os.environ.get("AIRFLOW_IS_K8S_EXECUTOR_POD")
    settings.check_executor("KubernetesExecutor" if in_a_pod else conf.get("core", "executor", fallback="") or "")


def base_url() -> str:
    from airflow.sdk.configuration import conf

    given = conf.get("api", "base_url", fallback="") or ""
    return given.rstrip("/") if "://" in given else f"http://localhost:{conf.get('api', 'port', fallback='8080')}"


def own_url(server: tuple[str, int | None] | None) -> str:
    """Of the API server that was reached at this socket. Its public address may be a proxy that it cannot reach."""
    from airflow.sdk.configuration import conf

    if not (server and server[1]) or conf.get("api", "ssl_cert", fallback=""):
        return base_url()
    return direct_url(server[0], server[1], conf.get("api", "base_url", fallback="") or "")


def link_to(dag_id: str) -> str:
    return f"{base_url()}/dags/{dag_id}"


def moment_of(context: Context) -> datetime:
    """`ds` is in UTC, and a run that was triggered by hand may have no logical date."""
    run = context["dag_run"]
    return run.logical_date or run.run_after


def is_backfill(context: Context) -> bool:
    return context["dag_run"].run_type == "backfill"


def is_running(context: Context, dag_id: str) -> bool:
    return context["ti"].get_dr_count(dag_id, states=["queued", "running"]) > 0


def is_paused(context: Context, dag_id: str) -> bool:
    try:
        return bool(context["ti"].get_dag(dag_id).is_paused)
    except (AirflowRuntimeError, ServerResponseError):  # the second under `airflow dags test`
        # Airflow does not know the DAG, and a site that cannot run is what to look for.
        return False


def _connection(name: str) -> Mapping[str, Any] | None:
    try:
        return connection_parts(Connection.get(name))
    except AirflowNotFoundException:
        return None


def connection_parts(found: Any) -> Mapping[str, Any]:
    parts = {part: getattr(found, part) for part in ("conn_type", "login", "password", "host", "port", "schema")}
    return parts | {"extra": found.extra_dejson}
