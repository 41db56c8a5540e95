"""Judges a day's values as soon as it is loaded, so that nothing is published before health has seen it."""

from teiten.monitoring.checks.inputs import CheckInputs
from teiten.monitoring.checks.values import values
from teiten.monitoring.verdicts import SiteHistory
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.day_marks import day_marks, store_doubt


def settle_doubts(deployment: Deployment, name: str) -> None:
    """Of the loaded days that have not been judged since they, or a day that they are compared with, were loaded."""
    warehouse = deployment.warehouse
    site_id = warehouse.find_site(name) or 0
    with warehouse.lock(f"the doubts about {name}"):
        days = [day for day, marks in day_marks(warehouse, site_id).items() if marks.doubt is None]
        if not days:
            return
        site, doubts = deployment.sites.monitoring(name), dict.fromkeys(days, "")
        with warehouse.reading() as connection:
            history = SiteHistory(site, CheckQueries(connection, site_id), days[0], days[-1])
            for day in days if site.health.values.enabled else ():
                night = CheckInputs(day, **history.up_to(day))
                if night.stats and night.stats.items and day not in night.accepted:
                    verdict = values(night.good, day, night.stats, night.sample, site.health.values)
                    doubts[day] = verdict.detail * (verdict.status == "alert")
                history.alerted.update([day] * bool(doubts[day]))
        with warehouse.writing() as connection:
            for day, doubt in doubts.items():
                store_doubt(connection, site_id, day, doubt)
