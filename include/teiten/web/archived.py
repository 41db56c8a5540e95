"""An archived page, and the frame that shows it."""

from datetime import date, datetime

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from teiten.jobs.archived_reply import NotArchivedError, archived_reply, latest_captured
from teiten.web.frozen import frozen, source_of
from teiten.web.visit import Visit, Visiting

router = APIRouter()


@router.get("/sites/{site}/frame")
def frame(visit: Visiting, site: str, url: str, day: str = "") -> HTMLResponse:
    visit.may_see(site)
    reply = archived_reply(
        visit.deployment.archive, site, _chosen_day(visit, site, day), url, visit.deployment.sites.encoding(site)
    )
    if reply.page is None:
        raise HTTPException(404, f"No answer was kept: {reply.entry.error or 'the page was left for another day'}.")
    return frozen(reply.page)


@router.get("/sites/{site}/page")
def page(visit: Visiting, site: str, url: str, day: str = "", source: bool = False) -> HTMLResponse:
    visit.may_see(site)
    chosen = _chosen_day(visit, site, day)
    asked = {"site": site, "url": url, "day": chosen}
    try:
        reply = archived_reply(visit.deployment.archive, site, chosen, url, visit.deployment.sites.encoding(site))
    except NotArchivedError as error:
        return visit.page("items/page.html", 404, **asked, reply=None, message=str(error))
    return visit.page(
        "items/page.html",
        **asked,
        reply=reply,
        at=datetime.fromisoformat(reply.entry.at).astimezone(visit.deployment.sites.oversight(site).zone),
        source=source_of(reply.page) if source and reply.page else None,
    )


def _chosen_day(visit: Visit, site: str, text: str) -> date:
    return visit.day(site, text) or latest_captured(visit.deployment.archive, site)
