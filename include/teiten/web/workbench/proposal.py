"""A repair proposal, with its evidence, to apply or to copy."""

from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from teiten.authoring.repair.proposal import Proposal, propose
from teiten.authoring.workbench.saving import digest_of_edits, sites_using
from teiten.config.editing import save, why_read_only, write_lock
from teiten.errors import UsageError
from teiten.monitoring.incidents import drop_proposal
from teiten.web.context import RequestContext, Visiting
from teiten.web.workbench.editor import why_forbidden

router = APIRouter()


@router.get("/sites/{site}/proposal")
def review(context: Visiting, site: str, day: str = "", against: str = "") -> Response:
    context.may_see(site)
    days = context.day(site, day), context.day(site, against)
    try:
        proposal = propose(context.deployment, site, *days)
    except UsageError as error:
        return context.page("workbench/proposal.html", site=site, tab="Rules", proposal=None, why=str(error))
    why, shown = _why_not(context, proposal), digest_of_edits(proposal.edits)
    return context.page("workbench/proposal.html", site=site, tab="Rules", proposal=proposal, why=why, shown=shown)


@router.post("/sites/{site}/proposal")
def apply(
    context: Visiting,
    site: str,
    day: Annotated[date, Form()],
    against: Annotated[date, Form()],
    shown: Annotated[str, Form()],
) -> Response:
    """The proposal is worked out again, so that no text that a browser sends is written."""
    context.may_change(site)
    proposal = propose(context.deployment, site, day, against)
    if not proposal.edits or digest_of_edits(proposal.edits) != shown:
        said = "Things have changed since that proposal was shown, so nothing was written. This is how they stand now."
        return context.redirect(f"sites/{site}/proposal", said, day=str(day), against=str(against))
    if why := _why_not(context, proposal):
        raise HTTPException(403, why)
    with write_lock(context.deployment.sites.path):
        save(proposal.edits)
    drop_proposal(context.deployment, site)
    files = " and ".join(edit.file.name for edit in proposal.edits)
    said = f"The proposal is written to {files}. Re-read the days from {against + timedelta(1)} to correct the history."
    return context.redirect(f"sites/{site}", said)


def _why_not(context: RequestContext, proposal: Proposal) -> str:
    if not (files := [edit.file for edit in proposal.edits]):
        return ""
    users = sites_using(context.deployment.sites, files)
    return why_forbidden(context.user, proposal.site, users) or why_read_only(context.deployment.settings, files)
