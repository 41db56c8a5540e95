"""A site's tasks. Each imports its step when it runs, since Airflow parses the DAG files far more often."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from airflow.sdk import Asset, Context, get_current_context

from teiten.airflow.context import is_backfill, moment_of, open_deployment
from teiten.airflow.failures import alert_at_once, task_errors
from teiten.config.days import day_at, slot_at
from teiten.config.site import Site
from teiten.errors import TeitenError
from teiten.pipeline.deployment import Deployment

if TYPE_CHECKING:
    from teiten.pipeline.step import StepResult

M_MMAP_THRESHOLD, LARGE_BLOCK = -3, 128 * 1024  # of glibc's mallopt


@dataclass(frozen=True)
class SiteTasks:
    root: Path
    name: str

    @property
    def asset(self) -> Asset:
        return Asset(f"teiten/{self.name}")

    def fetch(self) -> dict[str, int]:
        from teiten.pipeline.fetch import fetch

        context = get_current_context()
        # A retry has the same run id, so it continues its pass.
        refetch = context["run_id"] if context["params"].get("refetch") else None

        def fetch_the_slot(deployment: Deployment, site: Site, day: date) -> "StepResult":
            if site.fetch.delay:
                _return_freed_pages()
            slot = None if is_backfill(context) else slot_at(site, moment_of(context))
            return fetch(deployment, site, day, new_pass=refetch or slot, refetch=bool(refetch))

        return self._run(fetch_the_slot, shows_files=True)

    def store_raw(self) -> dict[str, int]:
        from teiten.pipeline.store_raw import store_raw

        return self._run(store_raw)

    def parse(self) -> dict[str, int]:
        from teiten.pipeline.parse import parse

        return self._run(partial(parse, force=_forced()), shows_files=True)

    def load(self) -> dict[str, int]:
        from teiten.monitoring.recheck import recheck
        from teiten.pipeline.load import load

        def load_and_recheck(deployment: Deployment, site: Site, day: date) -> "StepResult":
            outcome = load(deployment, site, day, force=_forced())
            recheck(deployment, site.name, day)
            get_current_context()["outlet_events"][self.asset].extra = {"site": site.name, "day": day.isoformat()}
            return outcome

        return self._run(load_and_recheck)

    def publish(self) -> dict[str, int]:
        from teiten.publishing.publish import publish

        return self._run(partial(publish, quiet=is_backfill(get_current_context())))

    def failed(self, context: Context) -> None:
        from teiten.monitoring.recheck import recheck

        alert_at_once(self.root, self.name, context)
        with suppress(TeitenError), open_deployment(self.root) as deployment:  # the task's log has said what is wrong
            recheck(deployment, self.name, day_at(deployment.sites.monitoring(self.name), moment_of(context)))

    def _run(self, step: Callable[[Deployment, Site, date], "StepResult"], shows_files: bool = False) -> dict[str, int]:
        from teiten.pipeline.site_file_copy import leave_copy
        from teiten.pipeline.site_use import using_site

        context = get_current_context()
        with (
            task_errors(),
            open_deployment(self.root) as deployment,
            using_site(deployment, self.name, backfill=is_backfill(context)),
        ):
            if shows_files:
                leave_copy(deployment)
            site = deployment.sites.load_to_run(self.name)
            return step(deployment, site, day_at(site, moment_of(context))).figures


def _return_freed_pages() -> None:
    """glibc would keep room for the largest page in each thread's heap, which is faster but over 10 MB a crawl."""
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK)


def _forced() -> bool:
    """A DAG file that does not declare the parameter still passes it on from the run's configuration."""
    context = get_current_context()
    return (context["dag_run"].conf or {}).get("force", context["params"].get("force")) is True
