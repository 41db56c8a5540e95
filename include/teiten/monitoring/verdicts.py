"""Judges sites' days, stores the verdicts, and keeps their incidents up to date."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from teiten.config.days import due_time, is_scheduled, latest_due, live_until, months_before
from teiten.config.monitoring import MonitoringConfig
from teiten.errors import UsageError, WarehouseError
from teiten.extract.plausibility.item_changes import SAMPLE, Sample, SampledItem, corrected_fields
from teiten.model import CHECKS, REREAD, DayStats, Step, StepRecord, Verdict
from teiten.monitoring.checks.incident import next_incident
from teiten.monitoring.checks.inputs import CheckInputs, GoodDay
from teiten.monitoring.checks.judge import judge
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.check_inputs import CheckQueries
from teiten.warehouse.database import through_deadlocks
from teiten.warehouse.day_marks import store_doubt
from teiten.warehouse.incidents import latest_incident, save_incident
from teiten.warehouse.sites import paused_sites
from teiten.warehouse.verdicts import leave_pending, store_verdicts, stored_verdicts

log = logging.getLogger(__name__)
LOOK_BACK = 400
BEING_READ = [Verdict(check, "pending", "The day is being read again.", REREAD) for check in CHECKS]
REREAD_TAKES = timedelta(minutes=15)  # at most, where Airflow cannot be asked or has no run under way


@dataclass(frozen=True)
class DayVerdicts:
    """The five verdicts of one site's day."""

    site: str
    day: date
    verdicts: list[Verdict]
    current: bool  # the site's latest due day or a later one, or one that was left pending; only these touch incidents

    @property
    def red(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status == "alert"]


class MonitoredSite(NamedTuple):
    """A site's settings for health, as far as its file can be read."""

    settings: MonitoringConfig
    mistake: str  # what is wrong with the site's file
    can_run: bool


@dataclass(frozen=True)
class CheckRunner:
    """Runs the checks on sites' days."""

    deployment: Deployment
    days: Callable[[MonitoringConfig], Sequence[date]] | None = (
        None  # by default the latest due day and those left pending
    )
    as_of: datetime | None = None  # when that is the latest due day; by default now
    store: bool = True
    incidents: bool = True
    settles: bool = True  # false between nights, so that the night still tells people of a day that it left pending
    under_way: Callable[[str], bool] = lambda _: False

    def run(self, names: Sequence[str]) -> Iterator[DayVerdicts]:
        with self.deployment.warehouse.reading() as connection:
            paused = paused_sites(connection)
        for name in names:
            site = monitored_site(self.deployment, name)
            warehouse = self.deployment.warehouse
            site_id = warehouse.site_id(name, self.deployment.now()) if self.store else warehouse.find_site(name) or 0
            with warehouse.reading() as connection:
                judged = list(self._judge_site(site, CheckQueries(connection, site_id), name in paused))
            if self.store and judged:
                self._store(site.settings, site_id, judged)
            yield from judged

    def _judge_site(self, watched: MonitoredSite, evidence: CheckQueries, paused: bool) -> Iterator[DayVerdicts]:
        site, now = watched.settings, self.deployment.now()
        latest, pending, today = latest_due(site, now), evidence.pending(), self.deployment.today(site)
        early: list[date] = []  # not yet due, and judged only if something has gone wrong already
        if self.days:
            days = list(self.days(site))
        else:
            last = latest_due(site, min(self.as_of, now)) if self.as_of else latest
            if last == latest:
                early = evidence.days_run_after(latest)
            days = sorted({last, *early, *(day for day in pending if day < last)})
        history, begun = SiteHistory(site, evidence, days[0], days[-1]), evidence.begun()
        # A slot that was over before the site was added is none that it missed.
        added_later = live_until(site, latest) <= (evidence.known_since() or now) and not begun
        begun = begun or latest + timedelta(added_later and not watched.mistake)
        days = [day for day in days if begun <= day <= today]
        rereads = evidence.rereads() if self.store else {}
        with_mistake = [day for day in days if day >= latest][-1:]
        for day in days:
            steps = {}
            try:
                steps = evidence.steps(day)
                if not steps and (paused or not is_scheduled(site, day)):
                    continue
                if day in rereads and self._awaits(site.name, rereads[day], steps):
                    yield DayVerdicts(site.name, day, BEING_READ, current=False)
                    continue
                due, live = now >= due_time(site, day) and not added_later, now < live_until(site, day)
                unfinished = "load" not in steps or any(step.status != "done" for step in steps.values())
                night = CheckInputs(
                    day,
                    steps,
                    **history.up_to(day),
                    due=due,
                    live=live,
                    under_way=live and unfinished and self.under_way(site.name),
                    mistake=watched.mistake if day in with_mistake else "",
                    can_run=watched.can_run or day not in with_mistake,
                )
                verdicts = judge(night, site.health)
            except WarehouseError:
                raise
            except Exception as error:
                log.exception("The checks of %s on %s failed.", site.name, day)
                verdicts = [Verdict("crawl", "alert", f"The checks could not run: {error!r}", "the checks cannot run")]
            judged = DayVerdicts(site.name, day, verdicts, day >= latest or day in pending)
            if day in early and not (judged.red or any(step.status == "failed" for step in steps.values())):
                continue
            (history.alerted.add if judged.red else history.alerted.discard)(day)
            yield judged

    def _awaits(self, site: str, asked: datetime, steps: dict[Step, StepRecord]) -> bool:
        """Until the day has been read again, its steps and figures are those that the re-read is to replace."""
        ended = [one for one in steps.values() if one.finished_at and one.finished_at >= asked]
        if any(one.step == "load" or one.status != "done" for one in ended):
            return False
        return self.deployment.now() - asked < REREAD_TAKES or self.under_way(site)

    @through_deadlocks
    def _store(self, site: MonitoringConfig, site_id: int, judged: list[DayVerdicts]) -> None:
        now = self.deployment.now()
        with self.deployment.warehouse.writing() as connection:
            for one in (one for one in judged if one.verdicts is not BEING_READ):
                earlier = stored_verdicts(connection, site_id, one.day) if one.red else ()
                store_verdicts(connection, site_id, one.day, one.verdicts, now)
                for verdict in (v for v in one.verdicts if v.check == "values" and v.status != "pending"):
                    store_doubt(connection, site_id, one.day, verdict.detail * (verdict.status == "alert"))
                if self.settles:
                    leave_pending(connection, site_id, one.day, one.verdicts[0].status == "pending")
                if self.incidents and one.current:
                    before = latest_incident(connection, site_id, to_change=True)
                    if (
                        after := next_incident(before, one.day, one.verdicts, site.health, earlier)
                    ) and after != before:
                        save_incident(connection, site_id, after, now)


def monitored_site(deployment: Deployment, name: str) -> MonitoredSite:
    try:
        return MonitoredSite(*deployment.sites.load_leniently(name), can_run=True)
    except UsageError as error:
        return MonitoredSite(deployment.sites.monitoring(name), str(error), can_run=False)


class SiteHistory:
    """A site's past, read once for a range of days. `alerted` follows the verdicts as they are made."""

    def __init__(self, site: MonitoringConfig, evidence: CheckQueries, first: date, last: date) -> None:
        self._evidence, self._window = evidence, max(site.health.pages.days, site.health.values.days)
        earliest = months_before(first, site.health.new_items.months) - timedelta(LOOK_BACK)
        self._arrivals = evidence.arrivals(earliest, last)
        self._accepted, self.alerted = evidence.accepted(), evidence.alerted()
        self._stats: dict[date, DayStats] = {}
        self._sample = lru_cache(self._window + 2)(self._read_sample)

    def up_to(self, day: date) -> dict[str, Any]:
        """The parts of CheckInputs that come from history."""
        arrivals = [one for one in self._arrivals if one.day <= day]
        loaded = [one.day for one in arrivals if one.day < day]
        normal = max(self._accepted.intersection(loaded), default=date.min)
        good = [one for one in loaded if one == normal or (one > normal and one not in self.alerted)][-self._window :]
        if unread := {day, normal, *good} - self._stats.keys() - {date.min}:
            self._stats |= self._evidence.stats(unread)
        return {
            "stats": self._stats.get(day),
            "good": self._across_an_upgrade(
                [GoodDay(one, self._stats[one], one == normal) for one in good if self._usable(one)], day
            ),
            "normal": self._stats.get(normal),
            "arrivals": arrivals,
            "accepted": self._accepted,
            "alerted": frozenset(self.alerted),
            "sample": self._sample,
        }

    def _across_an_upgrade(self, good: list[GoodDay], day: date) -> list[GoodDay]:
        """A field that a new version of teiten has corrected has no history before that."""
        rules = {field.rule for field in self._stats[day].fields.values()} if day in self._stats else set()
        if all(rules & {field.rule for field in one.stats.fields.values()} for one in good):
            return good  # a new version changes every fingerprint
        parsers = {one: parser for one, parser in self._evidence.parsers().items() if one <= day}
        older = [one for one, parser in parsers.items() if parser != parsers.get(day, parser)]
        if not older:
            return good
        last, first = older[-1], min(one for one in parsers if one > older[-1])
        before, after = self._sample(last), self._sample(first)
        names = corrected_fields(before, after, self._evidence.read_alike(first, list(after)))
        return [one.without(names) if one.day in older else one for one in good]

    def _usable(self, day: date) -> bool:
        """Not where a later parse of the day, under a broken rule, has replaced its statistics."""
        return day in self._stats and self._stats[day].items > 0

    def _read_sample(self, day: date) -> Sample:
        return {
            key: SampledItem(url, fields, variant) for key, url, fields, variant in self._evidence.sample(day, SAMPLE)
        }
