"""Stored incidents."""

from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from teiten.model import UNRESOLVED, Incident
from teiten.text import storable
from teiten.warehouse.tables import incidents, sites


def latest_incident(connection: Connection, site_id: int, *, to_change: bool = False) -> Incident | None:
    """`to_change` keeps others off the site's incidents until the transaction ends."""
    if to_change:
        connection.execute(select(sites.c.id).where(sites.c.id == site_id).with_for_update(key_share=True))
    row = connection.execute(select(incidents).filter_by(site_id=site_id).order_by(incidents.c.id.desc())).first()
    return incident_of(row) if row else None


def incident_with_repair(connection: Connection, site_id: int) -> Incident | None:
    """The latest whose self-repair stands."""
    query = select(incidents).filter_by(site_id=site_id).where(incidents.c.applied != "")
    return incident_of(row) if (row := connection.execute(query.order_by(incidents.c.id.desc())).first()) else None


def save_incident(connection: Connection, site_id: int, incident: Incident, now: datetime) -> None:
    row = asdict(incident) | {"checks": ",".join(incident.checks), "detail": storable(incident.detail)}
    if row.pop("id") is None:
        connection.execute(insert(incidents).values(row | {"site_id": site_id, "created_at": now}))
    else:
        connection.execute(update(incidents).where(incidents.c.id == incident.id).values(row))


def list_incidents(connection: Connection, *, ended_too: bool) -> list[tuple[str, Incident]]:
    query = select(incidents, sites.c.name).join_from(incidents, sites).order_by(incidents.c.id)
    if not ended_too:
        query = query.where(incidents.c.state.in_(UNRESOLVED), ~sites.c.retired)
    return [(row.name, incident_of(row)) for row in connection.execute(query)]


def incident_of(row: Row[Any]) -> Incident:
    values: dict[str, Any] = {field.name: getattr(row, field.name) for field in fields(Incident)}
    values["checks"] = tuple(row.checks.split(","))
    return Incident(**values)
