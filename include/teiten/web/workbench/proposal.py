"""A repair proposal, with its evidence, to apply or to copy."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from teiten.config.editing import save
from teiten.errors import UsageError
from teiten.jobs.repair.proposal import Proposal, propose
from teiten.jobs.workbench.saving import digest_of_edits, sites_using, sole_writer, why_read_only
from teiten.web.visit import Visit, Visiting
from teiten.web.workbench.rights import why_not_theirs

router = APIRouter()


@router.get("/sites/{site}/proposal")
def review(visit: Visiting, site: str, day: str = "", against: str = "") -> Response:
    visit.may_see(site)
    days = visit.day(site, day), visit.day(site, against)
    try:
        proposal = propose(visit.deployment, site, *days)
    except UsageError as error:
        return visit.page("workbench/proposal.html", site=site, tab="Rules", proposal=None, why=str(error))
    why, shown = _why_not(visit, proposal), digest_of_edits(proposal.edits)
    return visit.page("workbench/proposal.html", site=site, tab="Rules", proposal=proposal, why=why, shown=shown)


@router.post("/sites/{site}/proposal")
def apply(
    visit: Visiting,
    site: str,
    day: Annotated[date, Form()],
    against: Annotated[date, Form()],
    shown: Annotated[str, Form()],
) -> Response:
    """The proposal is worked out again, so that no text that a browser sends is written."""
    visit.may_change(site)
    proposal = propose(visit.deployment, site, day, against)
    if not proposal.edits or digest_of_edits(proposal.edits) != shown:
        said = "Things have changed since that proposal was shown, so nothing was written. This is how they stand now."
        return visit.redirect(f"sites/{site}/proposal", said, day=str(day), against=str(against))
    if why := _why_not(visit, proposal):
        raise HTTPException(403, why)
    with sole_writer(visit.deployment.sites.path):
        save(proposal.edits)
    files = " and ".join(edit.file.name for edit in proposal.edits)
    said = f"The proposal is written to {files}. Re-read the days from {against + timedelta(1)} to correct the history."
    return visit.redirect(f"sites/{site}", said)


def _why_not(visit: Visit, proposal: Proposal) -> str:
    if not (files := [edit.file for edit in proposal.edits]):
        return ""
    users = sites_using(visit.deployment.sites, files)
    return why_not_theirs(visit.user, proposal.site, users) or why_read_only(visit.deployment.settings, files)
