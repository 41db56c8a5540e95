"""Attaches a proposal to the incident of each site whose rules may have broken."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from teiten.authoring.repair.proposal import RULES_MAY_BE_AT_FAULT, Proposal, propose
from teiten.authoring.repair.self_repair import why_not_applied
from teiten.errors import TeitenError
from teiten.pipeline.deployment import Deployment
from teiten.text import storable
from teiten.warehouse.incidents import latest_incident, save_incident

log = logging.getLogger(__name__)
SECONDS = 600  # the digest does not wait longer than this


def attach_proposals(deployment: Deployment, days: Sequence[tuple[str, date]]) -> list[Proposal]:
    """Returns those that may be applied with no person."""
    deadline, warehouse, sure = time.monotonic() + SECONDS, deployment.warehouse, list[Proposal]()
    for name, day in dict(sorted(days)).items():
        site_id = warehouse.site_id(name, deployment.now())
        with warehouse.reading() as connection:
            incident = latest_incident(connection, site_id)
        unattended = deployment.sites.monitoring(name).health.self_repair
        again = unattended and incident and incident.applied is None  # a task that was cut off has attached it already
        if not incident or (incident.proposal and not again) or RULES_MAY_BE_AT_FAULT.isdisjoint(incident.checks):
            continue
        if time.monotonic() > deadline:
            log.warning("There was no time to work out a repair for %s; run `teiten repair %s`.", name, name)
            continue
        try:
            proposal = propose(deployment, name, day, unattended=unattended)
        except TeitenError as error:
            log.warning("No repair for %s: %s", name, error)
            continue
        except Exception:
            log.exception("Working out a repair for %s failed. Its alert goes out all the same.", name)
            continue
        why_not = why_not_applied(deployment, proposal, incident) if unattended else ""
        sure += [proposal] * (unattended and not why_not and incident.state == "open")
        evidence = proposal.evidence + f"\nIt was not applied. {why_not}" * bool(why_not and proposal.edits)
        with warehouse.writing() as connection:
            if incident := latest_incident(connection, site_id, to_change=True):
                attached = replace(incident, proposal=storable(evidence), proposal_diff=proposal.diff)
                save_incident(connection, site_id, attached, deployment.now())
    return sure
