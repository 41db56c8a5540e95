"""What a running task learns from Airflow."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from airflow.sdk import Connection, Context
from airflow.sdk.exceptions import AirflowNotFoundException

from teiten.pipeline.deployment import Deployment


def open_deployment(root: Path) -> Deployment:
    return Deployment.from_environment(root, _connection)


def dag_id_of(site: str) -> str:
    return f"site_{site}"


def base_url() -> str:
    from airflow.sdk.configuration import conf

    given = conf.get("api", "base_url", fallback="") or ""
    return given.rstrip("/") if "://" in given else f"http://localhost:{conf.get('api', 'port', fallback='8080')}"


def link_to(dag_id: str) -> str:
    return f"{base_url()}/dags/{dag_id}"


def moment_of(context: Context) -> datetime:
    """`ds` is in UTC, and a run that was triggered by hand may have no logical date."""
    run = context["dag_run"]
    return run.logical_date or run.run_after


def is_backfill(context: Context) -> bool:
    return context["dag_run"].run_type == "backfill"


def _connection(name: str) -> Mapping[str, Any] | None:
    try:
        found = Connection.get(name)
    except AirflowNotFoundException:
        return None
    parts = {part: getattr(found, part) for part in ("login", "password", "host", "port", "schema")}
    return parts | {"extra": found.extra_dejson}
