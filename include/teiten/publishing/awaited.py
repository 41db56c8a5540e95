"""Which of several sites' loads is worth waiting for."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from teiten.config.days import is_scheduled, start_time
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.check_inputs import CheckQueries

TO_BE_QUEUED = timedelta(minutes=2)


def awaited(
    deployment: Deployment,
    sites: Iterable[str],
    until: datetime,
    is_running: Callable[[str], bool],
    is_paused: Callable[[str], bool],
) -> str | None:
    """A site whose day is under way, or begins before then. One that has failed today is not waited for."""
    now, warehouse = deployment.now(), deployment.warehouse
    for name in sites if now < until else ():
        if not (site := deployment.sites.usable(name)):
            continue
        day = deployment.today(site)
        with warehouse.reading() as connection:
            steps = CheckQueries(connection, warehouse.find_site(name) or 0).steps(day)
        if any(one.status == "failed" or (one.step, one.status) == ("load", "done") for one in steps.values()):
            continue
        coming = is_scheduled(site, day) and now - TO_BE_QUEUED < start_time(site, day) < until
        if (coming or is_running(name)) and not is_paused(name):
            return name
    return None
