"""Has Airflow parse and load days again, through its REST API and in the signed-in user's name."""

import json
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, Request, build_opener

from teiten.config.days import day_at
from teiten.config.monitoring import MonitoringConfig
from teiten.errors import TeitenError, UsageError

log = logging.getLogger(__name__)
MOST_CLEARED = 10  # more days than this are a backfill


class RestApi:
    """Airflow's REST API, called with a user's token."""

    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        request = Request(f"{self._url}/api/v2{path}", json.dumps(body).encode() if body else None, self._headers)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
                return json.load(reply)
        except HTTPError as error:
            said = error.read(500).decode(errors="replace")
            with suppress(ValueError, LookupError, TypeError):
                said = str(json.loads(said)["detail"])
            kind = UsageError if error.code < 500 else TeitenError
            raise kind(_explained(error.code, path, said)) from None
        except OSError as error:
            raise TeitenError(f"Airflow's REST API at {self._url} cannot be reached: {error}") from None


def _explained(status: int, path: str, said: str) -> str:
    if status == 409 and path == "/backfills":
        return "Earlier days are still being read again. Wait for that, or cancel it under Backfills on the site's DAG."
    if status >= 500:
        log.warning("Airflow answered %s to %s: %s", status, path, said)
        return "Airflow is too busy just now, so not all the days were started. Try again in a minute."
    return {
        401: "Your login has run out. Reload the page to sign in again.",
        403: "Airflow does not let you clear this site's tasks or backfill it, and reading days again needs that.",
        404: "Airflow does not know this site's DAG yet. A new one takes about a minute to show.",
        409: "One of the day's tasks is still running. Try again once it has ended.",
    }.get(status, f"Airflow refused it: {said}")


def reread(api: RestApi, dag_id: str, site: MonitoringConfig, days: Sequence[date]) -> None:
    """Clears `parse` where each day has a run, and otherwise starts a backfill from the first day to the last."""
    if api.call(f"/dags/{dag_id}")["is_paused"]:
        raise UsageError(f"The DAG {dag_id} is paused, so nothing would run. Unpause it first.")
    first = datetime.combine(min(days), time(), site.zone)
    last = datetime.combine(max(days) + timedelta(1), time(), site.zone) - timedelta(seconds=1)
    query = {
        "run_after_gte": first.isoformat(),
        "run_after_lte": last.isoformat(),
        "order_by": "run_after",
        "limit": 100,
    }
    runs = {
        day_at(site, datetime.fromisoformat(run["logical_date"] or run["run_after"])): run
        for run in api.call(f"/dags/{dag_id}/dagRuns?{urlencode(query)}")["dag_runs"]
    }
    if len(days) > MOST_CLEARED or not runs.keys() >= set(days):
        span = {"from_date": first.isoformat(), "to_date": min(last, datetime.now(site.zone)).isoformat()}
        api.call("/backfills", {"dag_id": dag_id, "reprocess_behavior": "completed", "max_active_runs": 2} | span)
        return
    for run in (runs[day] for day in days):
        path, which = f"/dags/{dag_id}/clearTaskInstances", {"dag_run_id": run["dag_run_id"], "dry_run": False}
        tasks = api.call(f"/dags/{dag_id}/dagRuns/{quote(run['dag_run_id'])}/taskInstances")["task_instances"]
        stored = any(task["task_id"] == "store_raw" and task["state"] == "success" for task in tasks)
        start = "parse" if stored else "fetch"
        api.call(path, which | {"task_ids": [start], "include_downstream": True, "only_failed": False})
