"""All five checks on one night."""

from teiten.config.monitoring import Health
from teiten.model import CHECKS, Verdict
from teiten.monitoring.checks.crawl import crawl
from teiten.monitoring.checks.inputs import CheckInputs
from teiten.monitoring.checks.lists import lost_lists, with_changed_page
from teiten.monitoring.checks.new_items import new_items
from teiten.monitoring.checks.pages import pages, shortfall
from teiten.monitoring.checks.parse import parse
from teiten.monitoring.checks.values import values


def judge(night: CheckInputs, settings: Health) -> list[Verdict]:
    found = [crawl(night, settings.crawl)]
    if (today := night.stats) and found[0].status != "pending":
        loaded = night.loaded
        found += [
            pages(
                night.good,
                today,
                settings.pages,
                not loaded or loaded.may_remove,
                night.arriving,
                night.largest_batch,
                night.tolerated(shortfall),
            )
        ]
        if (
            loaded
            and found[-1].status != "alert"
            and (lost := lost_lists(night.good, night.day, today, night.sample, settings.pages))
        ):
            found[-1] = Verdict("pages", "alert", lost, "a list is lost")
        if found[-1].status == "alert":
            found[-1] = with_changed_page(found[-1], night.good, today)
        found += [parse(night, today, settings.parse)]
        if loaded and (step := night.steps.get("parse")) and step.status == "failed":
            # The statistics are the failed reading's, and the items an earlier one's.
            said = "Reading the day again failed, so the items of its earlier load stand."
            found += [Verdict("new_items", "pending", said), Verdict("values", "pending", said)]
        elif loaded and today.empty and not today.items:
            found += [
                Verdict(check, "ok", "The site says that it has no items today.") for check in ("new_items", "values")
            ]
        elif loaded and today.items:
            found += [new_items(night.arrivals, settings, night.accepted)]
            found += [values(night.good, night.day, today, night.sample, settings.values)]
    by_check = {verdict.check: verdict for verdict in found}
    verdicts = []
    for check in CHECKS:
        verdict = by_check.get(check, Verdict(check, "pending", "There is nothing to judge until the day is loaded."))
        if check == "crawl" and night.mistake:
            verdict = _with_mistake(verdict, night)  # which neither a switch nor accepting the day silences
        elif verdict.status == "alert" and night.day in night.accepted and night.loaded:
            verdict = Verdict(check, "ok", f"Accepted as the new normal. {verdict.detail}")
        elif verdict.status == "alert" and not getattr(settings, check).enabled:
            verdict = Verdict(check, "ok", f"This check is switched off. {verdict.detail}")
        verdicts.append(verdict)
    return verdicts


def _with_mistake(verdict: Verdict, night: CheckInputs) -> Verdict:
    if not night.can_run:
        return verdict
    detail = f"The site runs without a part of its settings: {night.mistake}"
    if verdict.status == "alert":
        return Verdict("crawl", "alert", f"{verdict.detail} {detail}", verdict.cause)
    return Verdict("crawl", "alert", detail, night.mistake_as_cause)
