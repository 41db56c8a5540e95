"""How a site's incident follows from its verdicts."""

import random
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from teiten.config.monitoring import Health
from teiten.model import UNRESOLVED, Incident, Verdict


def next_incident(
    latest: Incident | None, day: date, verdicts: Sequence[Verdict], settings: Health, earlier: Sequence[Verdict] = ()
) -> Incident | None:
    """The site's latest incident as the night leaves it; a new one has no id. A green night ends none: people do.

    `earlier` is what the same day's checks said when they last ran.
    """
    if latest and latest.state == "snoozed" and latest.snoozed_until and day >= latest.snoozed_until:
        latest = opened(latest)
    red = [verdict for verdict in verdicts if verdict.status == "alert"]
    if not red or (latest and day < latest.last_day):
        return latest
    checks, detail = tuple(verdict.check for verdict in red), " ".join(verdict.detail for verdict in red)
    if latest and day > latest.last_day and latest.state != "accepted":
        latest = replace(latest, proposal=None, proposal_diff=None)  # it was for other pages
    if latest and latest.state in UNRESOLVED:
        return replace(latest, last_day=day, checks=checks, detail=detail)
    if latest and day == latest.last_day and not any(_is_new(one, latest, earlier) for one in red):
        return latest  # the day that was fixed or accepted, judged once more
    came_back = latest and set(checks) & set(latest.checks) and (day - latest.last_day).days <= settings.reopen_days
    if latest and latest.state == "fixed" and came_back:
        return replace(opened(latest), reopened=latest.reopened + 1, last_day=day, checks=checks, detail=detail)
    team = list(dict.fromkeys(settings.team))
    return Incident(None, "open", random.choice(team) if team else None, day, day, checks, detail)


def opened(incident: Incident) -> Incident:
    return replace(incident, state="open", snoozed_until=None, changed_by=None, changed_at=None)


def _is_new(alert: Verdict, incident: Incident, earlier: Sequence[Verdict]) -> bool:
    before = next((one for one in earlier if one.check == alert.check and one.status != "pending"), None)
    return alert.cause != before.cause if before else alert.check not in incident.checks
