"""An alert's page from before, beside the same page from after."""

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from teiten.authoring.workbench.evidence import evidence_for
from teiten.model import Check
from teiten.warehouse.verdicts import stored_verdicts
from teiten.web.context import Visiting

router = APIRouter()


@router.get("/sites/{site}/evidence")
def evidence(context: Visiting, site: str, check: Check, day: str) -> HTMLResponse:
    """A part of the site's page. It comes later than the rest, since it reads the archive."""
    context.may_see(site)
    warehouse, chosen = context.deployment.warehouse, context.day(site, day)
    with warehouse.reading() as connection:
        verdicts = stored_verdicts(connection, warehouse.find_site(site) or 0, chosen) if chosen else []
    if not (chosen and (alert := next((v for v in verdicts if (v.check, v.status) == (check, "alert")), None))):
        raise HTTPException(404, "That check does not alert any more. Reload the page.")
    before, after = evidence_for(context.deployment, site, chosen, alert)
    return context.page("evidence.html", site=site, alert=alert, before=before, after=after)
