"""An archived page, and the frame that shows it."""

from datetime import date

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from teiten.archive.day import captured_days
from teiten.jobs.archived_reply import NotArchivedError, archived_reply
from teiten.web.frozen import frozen
from teiten.web.visit import Visit, Visiting

router = APIRouter()


@router.get("/sites/{site}/frame")
def frame(visit: Visiting, site: str, url: str, day: str = "") -> HTMLResponse:
    visit.may_see(site)
    try:
        reply = archived_reply(visit.deployment.archive, site, _chosen_day(visit, site, day), url)
    except NotArchivedError as error:
        raise HTTPException(404, str(error)) from None
    if reply.page is None:
        raise HTTPException(404, f"No answer was kept: {reply.entry.error or 'the page was left for another day'}.")
    return frozen(reply.page)


def _chosen_day(visit: Visit, site: str, text: str) -> date:
    if day := visit.day(site, text) or max(captured_days(visit.deployment.archive, site), default=None):
        return day
    raise HTTPException(404, f"The archive holds no pages of {site}.")
