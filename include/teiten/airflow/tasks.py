"""A site's tasks. Each imports its step when it runs, since Airflow parses the DAG files far more often."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import get_current_context

from teiten.airflow.failures import plain_endings
from teiten.config.days import day_at
from teiten.config.site import Site
from teiten.pipeline.deployment import Deployment

if TYPE_CHECKING:
    from teiten.pipeline.step import Outcome


@dataclass(frozen=True)
class SiteTasks:
    root: Path
    name: str

    def fetch(self) -> dict[str, int]:
        from teiten.pipeline.fetch import fetch

        context = get_current_context()
        # A retry has the same run id, so it continues its pass.
        return self._run(partial(fetch, new_pass=context["run_id"] if context["params"].get("refetch") else None))

    def store_raw(self) -> dict[str, int]:
        from teiten.pipeline.store_raw import store_raw

        return self._run(store_raw)

    def parse(self) -> dict[str, int]:
        from teiten.pipeline.parse import parse

        return self._run(parse)

    def load(self) -> dict[str, int]:
        from teiten.pipeline.load import load

        return self._run(load)

    def _run(self, step: Callable[[Deployment, Site, date], "Outcome"]) -> dict[str, int]:
        run = get_current_context()["dag_run"]
        with plain_endings(), Deployment.from_environment(self.root) as deployment:
            site = deployment.sites.load(self.name)
            # `ds` is in UTC, and a run that was triggered by hand may have no logical date.
            return step(deployment, site, day_at(site, run.logical_date or run.run_after)).figures
