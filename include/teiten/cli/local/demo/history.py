"""Gives the demo its past, by running the real pipeline with the clock turned back."""

from contextlib import suppress
from datetime import date, timedelta

from teiten.authoring.repair.nightly import attach_proposals
from teiten.cli.local.demo.server import user_agent_for_day
from teiten.cli.local.demo.shops import OURS, SHOPS
from teiten.config.days import due_time
from teiten.config.settings import Settings
from teiten.config.site import Site
from teiten.errors import ParseError, UsageError
from teiten.market.refresh import refresh
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.run import run_day
from teiten.warehouse.days import loaded_days
from teiten.warehouse.page_log import parsed_days

DAYS = 35


def missing_days(settings: Settings) -> list[tuple[Site, date]]:
    """Oldest first. Today is among them, so that the board is in colour when it opens."""
    missing = []
    with Deployment(settings) as deployment:
        for shop in SHOPS:
            site = deployment.sites.load(shop.name)
            wanted = {deployment.today(site) - timedelta(n) for n in range(DAYS + 1)}
            tried = set(parsed_days(deployment.warehouse, deployment.warehouse.find_site(site.name) or 0))
            # Only a broken shop's day is parsed and not loaded, unless it was the last before a Ctrl-C.
            done = tried.difference(sorted(tried)[-1:]).union(loaded_days(deployment.warehouse, site.name))
            missing += [(site, day) for day in wanted - done]
    return sorted(missing, key=lambda one: one[1])


def run_past_day(deployment: Deployment, site: Site, day: date) -> None:
    """Leaves the deployment's clock on that day."""
    fetch = site.fetch.model_copy(update={"user_agent": user_agent_for_day(day)})
    deployment.settings = deployment.settings.model_copy(update={"fixed_now": due_time(site, day)})
    with suppress(ParseError):  # a broken shop's day, which the checks are there to find
        run_day(deployment, site.model_copy(update={"fetch": fetch}), day)
    judged = CheckRunner(deployment, days=lambda _: [day]).run([site.name])
    attach_proposals(deployment, [(one.site, one.day) for one in judged if one.red])


def compare_prices(settings: Settings) -> None:
    """What an edited site file keeps from it, the DAG reports."""
    with Deployment(settings) as deployment, suppress(UsageError):
        refresh(deployment, OURS.name)
