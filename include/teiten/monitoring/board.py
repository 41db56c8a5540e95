"""The rows of the morning board. No site file is read, since hundreds of them would take a second."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta

from teiten.model import CHECKS, UNRESOLVED, Check, Incident, Verdict
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.site_status import SiteStatus, site_statuses

REMEMBERED = timedelta(7)  # so long does a row say who ended its incident


@dataclass(frozen=True)
class BoardRow:
    site: str
    day: date | None
    paused: bool
    verdicts: dict[Check, Verdict]
    incident: Incident | None

    @property
    def red(self) -> bool:
        return any(verdict.status == "alert" for verdict in self.verdicts.values())

    @property
    def pending(self) -> bool:
        """Only `crawl` tells that a verdict is on its way: the others also stay pending after a failed crawl."""
        return "crawl" in self.verdicts and self.verdicts["crawl"].status == "pending"

    @property
    def unresolved(self) -> bool:
        return self.incident is not None and self.incident.state in UNRESOLVED

    @property
    def broken_since(self) -> date | None:
        """The first of the days to read again. Marking them as fixed has not read them."""
        return self.incident.first_day if self.incident and self.incident.state != "accepted" else None

    @property
    def to_fix(self) -> bool:
        if self.incident and (self.unresolved or (self.day and self.day <= self.incident.last_day)):
            return self.incident.state == "open"
        return self.red

    @property
    def checks(self) -> list[tuple[Check, str, str]]:
        """Each check with its status and detail, whether or not it has a verdict."""
        absent = ("paused", "The site is paused.") if self.paused else ("none", "Not judged.")
        found = {check: (verdict.status, verdict.detail) for check, verdict in self.verdicts.items()}
        return [(check, *found.get(check, absent)) for check in CHECKS]


def board_rows(deployment: Deployment, names: Collection[str], day: date | None = None) -> list[BoardRow]:
    """Broken ones first. By default each site's latest judged day."""
    with deployment.warehouse.reading() as connection:
        rows = [_row(standing, present=day is None) for standing in site_statuses(connection, names, day)]
    return sorted(rows, key=lambda row: (not row.to_fix, not row.red, not row.unresolved, row.paused, row.site.lower()))


def _row(standing: SiteStatus, *, present: bool) -> BoardRow:
    """A paused site's last verdicts say nothing about the present, and still hold for their own day."""
    incident = standing.incident
    if incident and incident.state in ("fixed", "accepted") and standing.day:
        ended = incident.changed_at.date() if incident.changed_at else incident.last_day
        incident = incident if standing.day <= ended + REMEMBERED else None
    verdicts = {} if standing.paused and present else standing.verdicts
    return BoardRow(standing.site, standing.day, standing.paused, verdicts, incident)
