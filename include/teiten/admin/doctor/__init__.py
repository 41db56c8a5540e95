"""Checks a deployment."""

from collections.abc import Iterator, Sequence

from teiten.admin.doctor.diagnosis import Diagnosis
from teiten.admin.doctor.savings import check_savings
from teiten.admin.doctor.setup import check_setup
from teiten.admin.doctor.stored import check_stored
from teiten.admin.stored_sites import must_be_known
from teiten.archive.site_folders import archived_sites
from teiten.config.days import parse_days
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.sites import site_names


def diagnose(deployment: Deployment, names: Sequence[str], *, deep: bool, days: str | None) -> Iterator[Diagnosis]:
    with_files = deployment.sites.names()
    for name in (name for name in names if name not in with_files):
        must_be_known(deployment, name)
    setup = list(check_setup(deployment, [name for name in names or with_files if name in with_files]))
    yield from setup
    if any(one.status == "failed" and one.subject in ("warehouse", "archive") for one in setup):
        return
    yield from check_savings(deployment, names or sorted(archived_sites(deployment.archive)))
    if not deep:
        return
    stored = {*site_names(deployment.warehouse), *archived_sites(deployment.archive)}
    for name in names or sorted(stored):
        today = deployment.today_of(name)
        yield from check_stored(deployment, name, set(parse_days(days, today)) if days else None)
