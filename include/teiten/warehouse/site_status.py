"""How every site stands on a day, in the same few queries however many sites there are."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date

from sqlalchemy import Connection, and_, func, or_, select

from teiten.model import Check, Incident, Verdict
from teiten.warehouse.incidents import incident_of
from teiten.warehouse.tables import incidents, sites, verdicts


@dataclass(frozen=True)
class SiteStatus:
    site: str
    paused: bool = False
    day: date | None = None  # None if it has never been judged
    verdicts: dict[Check, Verdict] = field(default_factory=dict)
    incident: Incident | None = None  # the latest that had begun by the day


def site_statuses(connection: Connection, names: Collection[str], day: date | None = None) -> list[SiteStatus]:
    """In the order of `names`. By default each site's latest judged day."""
    latest = select(func.max(verdicts.c.day)).where(verdicts.c.site_id == sites.c.id).scalar_subquery()
    query = select(sites.c.id, sites.c.name, sites.c.paused, latest.label("day")).where(sites.c.name.in_(names))
    rows = connection.execute(query).all()
    days = {row.id: day or row.day for row in rows}
    judged, troubled = _verdicts(connection, days), _incidents(connection, list(days), day)
    known = {
        row.name: SiteStatus(row.name, row.paused, days[row.id], judged[row.id], troubled.get(row.id)) for row in rows
    }
    return [known.get(name) or SiteStatus(name, day=day) for name in names]


def _verdicts(connection: Connection, days: dict[int, date | None]) -> dict[int, dict[Check, Verdict]]:
    sites_by_day = defaultdict(list)
    for site_id, day in days.items():
        if day:
            sites_by_day[day].append(site_id)
    found: dict[int, dict[Check, Verdict]] = defaultdict(dict)
    if wanted := [and_(verdicts.c.site_id.in_(ids), verdicts.c.day == day) for day, ids in sites_by_day.items()]:
        columns = verdicts.c["site_id", "check_name", "status", "detail", "cause"]
        for site_id, check, status, detail, cause in connection.execute(select(*columns).where(or_(*wanted))).all():
            found[site_id][check] = Verdict(check, status, detail, cause)
    return found


def _incidents(connection: Connection, site_ids: list[int], day: date | None) -> dict[int, Incident]:
    latest = select(func.max(incidents.c.id)).where(incidents.c.site_id.in_(site_ids)).group_by(incidents.c.site_id)
    ids = connection.scalars(latest.where(incidents.c.first_day <= day) if day else latest).all()
    rows = connection.execute(select(incidents).where(incidents.c.id.in_(ids)))
    return {row.site_id: incident_of(row) for row in rows}
