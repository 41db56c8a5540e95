"""Judges a day's values as soon as it is loaded, so that nothing is published before health has seen it."""

from datetime import date

from teiten.model import LINK_RULES
from teiten.monitoring.checks.inputs import CheckInputs
from teiten.monitoring.checks.values import values
from teiten.monitoring.verdicts import SiteHistory
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.comparisons import read_by_day
from teiten.warehouse.day_marks import day_marks, good_day_before, store_doubt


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


def explain_doubt(deployment: Deployment, name: str, day: date) -> str:
    """Why the day is in doubt, and the ways out. Empty if it is not."""
    site_id = deployment.warehouse.find_site(name) or 0
    marks = day_marks(deployment.warehouse, site_id)
    if day not in marks or not marks[day].doubt:
        return ""
    with deployment.warehouse.reading() as connection:
        how = read_by_day(connection, site_id)
    good = good_day_before(marks, day) or day
    remedy = f"Mend the rule, or if they are right run `teiten incidents accept {name}`."
    if any(how[good].get(field) != rule for field, rule in how[day].items() if field != LINK_RULES):
        remedy += f" {good} was read by other rules. If those were wrong, replay the days up to this one."
    return f"The values look broken. {marks[day].doubt} {remedy}"
