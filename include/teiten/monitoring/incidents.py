"""What people do with incidents."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from teiten.config.section import nearest
from teiten.errors import UsageError
from teiten.model import UNRESOLVED, Incident
from teiten.monitoring.checks.incident import opened
from teiten.monitoring.verdicts import CheckRunner
from teiten.output.listing import Listing
from teiten.pipeline.deployment import Deployment
from teiten.text import storable
from teiten.warehouse.day_marks import day_marks
from teiten.warehouse.days import loaded_days
from teiten.warehouse.incidents import latest_incident, list_incidents, save_incident
from teiten.warehouse.loading import accept_day

COLUMNS = ["id", "site", "state", "assignee", "first_day", "last_day", "checks"]
COLUMNS += ["snoozed_until", "changed_by", "changed_at", "reopened", "detail", "note"]
MAX_NOTE = 2000


def incident_listing(deployment: Deployment, *, ended_too: bool) -> Listing:
    with deployment.warehouse.reading() as connection:
        found = list_incidents(connection, ended_too=ended_too)
    rows = (
        {name: site if name == "site" else getattr(one, name) for name in (*COLUMNS, "proposal", "proposal_diff")}
        | {"checks": list(one.checks)}
        for site, one in found
    )
    return Listing(COLUMNS, rows, "" if found else "There is no incident." if ended_too else "No incident is open.")


def fix(deployment: Deployment, site: str, by: str, note: str = "") -> Incident:
    if len(note) > MAX_NOTE:
        raise UsageError(f"A note has at most {MAX_NOTE:,} characters, and this one has {len(note):,}.")
    return _change(deployment, site, _put_in("fixed", deployment, by, note=storable(note.strip()) or None))


def snooze(deployment: Deployment, site: str, until: date, by: str) -> Incident:
    if until <= deployment.today_of(site):
        raise UsageError(f"{until} is not in the future, so there is nothing to snooze until.")
    return _change(deployment, site, _put_in("snoozed", deployment, by, snoozed_until=until))


def reopen(deployment: Deployment, site: str) -> Incident:
    """Takes `fix` or `snooze` back. An accepted day has already removed items, and stays accepted."""
    return _change(deployment, site, opened, ("fixed", "snoozed"))


def assign(deployment: Deployment, site: str, to: str) -> Incident:
    team = list(deployment.sites.monitoring(site).health.team)
    if team and to not in team:
        raise UsageError(f'"{to}" is not in health.team ({", ".join(team)}).{nearest(to, team)}')
    return _change(deployment, site, lambda incident: replace(incident, assignee=to))


def drop_proposal(deployment: Deployment, site: str) -> None:
    """It was for the rules as they were."""
    with suppress(UsageError):
        _change(deployment, site, lambda incident: replace(incident, proposal=None, proposal_diff=None))


def accept(deployment: Deployment, site: str, by: str) -> Incident:
    """The incident's latest red day becomes the baseline, and may remove the items that it did not see."""
    _open_for_doubt(deployment, site)
    day = _change(deployment, site, lambda incident: incident).last_day
    if day not in loaded_days(deployment.warehouse, site):
        raise UsageError(f"{site} did not load on {day}, so there is nothing to accept. Fix or snooze the incident.")
    accept_day(deployment.warehouse, deployment.warehouse.site_id(site, deployment.now()), day, by, deployment.now())
    list(CheckRunner(deployment, days=lambda _: [day], incidents=False).run([site]))
    return _change(deployment, site, _put_in("accepted", deployment, by))


def _open_for_doubt(deployment: Deployment, site: str) -> None:
    """A day is in doubt as soon as it is loaded, and health may not have seen it yet."""
    site_id = deployment.warehouse.find_site(site) or 0
    with deployment.warehouse.reading() as connection:
        incident = latest_incident(connection, site_id)
    marks = day_marks(deployment.warehouse, site_id)
    if marks and marks[max(marks)].doubt and not (incident and incident.state in UNRESOLVED):
        list(CheckRunner(deployment, days=lambda _: [max(marks)], settles=False).run([site]))


def _put_in(state: str, deployment: Deployment, by: str, **more: Any) -> Callable[[Incident], Incident]:
    changes: dict[str, Any] = {
        "state": state,
        "snoozed_until": None,
        "changed_by": by,
        "changed_at": deployment.now(),
    } | more
    return lambda incident: replace(incident, **changes)


def _change(
    deployment: Deployment, site: str, change: Callable[[Incident], Incident], states: tuple[str, str] = UNRESOLVED
) -> Incident:
    if (site_id := deployment.warehouse.find_site(site)) is None:
        deployment.sites.file(site)
    with deployment.warehouse.writing() as connection:
        incident = latest_incident(connection, site_id, to_change=True) if site_id else None
        if not (site_id and incident and incident.state in states):
            raise UsageError(f"{site} has no {'open' if states == UNRESOLVED else ' or '.join(states)} incident.")
        save_incident(connection, site_id, changed := change(incident), deployment.now())
        return changed
