"""Attaches a proposal to the incident of each site whose rules may have broken. It never applies one."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from teiten.authoring.repair.proposal import propose
from teiten.errors import TeitenError
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.incidents import latest_incident, save_incident

log = logging.getLogger(__name__)
SECONDS = 600  # the digest does not wait longer than this
_RULES_MAY_BE_AT_FAULT = {"pages", "parse", "values"}


def attach_proposals(deployment: Deployment, days: Sequence[tuple[str, date]]) -> None:
    deadline, warehouse = time.monotonic() + SECONDS, deployment.warehouse
    for name, day in dict(sorted(days)).items():
        site_id = warehouse.site_id(name, deployment.now())
        with warehouse.reading() as connection:
            incident = latest_incident(connection, site_id)
        if not incident or incident.proposal or _RULES_MAY_BE_AT_FAULT.isdisjoint(incident.checks):
            continue
        if time.monotonic() > deadline:
            log.warning("There was no time to work out a repair for %s; run `teiten repair %s`.", name, name)
            continue
        try:
            proposal = propose(deployment, name, day)
        except TeitenError as error:
            log.warning("No repair for %s: %s", name, error)
            continue
        except Exception:
            log.exception("Working out a repair for %s failed. Its alert goes out all the same.", name)
            continue
        with warehouse.writing() as connection:
            if incident := latest_incident(connection, site_id, to_change=True):
                attached = replace(incident, proposal=proposal.evidence, proposal_diff=proposal.diff)
                save_incident(connection, site_id, attached, deployment.now())
