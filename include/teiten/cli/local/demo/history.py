"""Gives the demo its past, by running the real pipeline with the clock turned back."""

from dataclasses import replace
from datetime import date, timedelta

from teiten.cli.local.demo.server import visitor_from
from teiten.cli.local.demo.shops import SHOPS
from teiten.config.days import start_time
from teiten.config.settings import Settings
from teiten.config.site import Site
from teiten.pipeline.deployment import Deployment
from teiten.pipeline.run import run_day
from teiten.warehouse.days import loaded_days

DAYS = 35


def missing_days(settings: Settings) -> list[tuple[Site, date]]:
    """Oldest first, and up to yesterday: today is Airflow's."""
    missing = []
    with Deployment(settings) as deployment:
        for shop in SHOPS:
            site = deployment.sites.load(shop.name)
            wanted = {deployment.today(site) - timedelta(n + 1) for n in range(DAYS)}
            missing += [(site, day) for day in wanted.difference(loaded_days(deployment.warehouse, site.name))]
    return sorted(missing, key=lambda one: one[1])


def live_through(settings: Settings, site: Site, day: date) -> None:
    fetch = site.fetch.model_copy(update={"user_agent": visitor_from(day)})
    with Deployment(replace(settings, fixed_now=start_time(site, day))) as deployment:
        run_day(deployment, site.model_copy(update={"fetch": fetch}), day)
