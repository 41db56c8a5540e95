"""An archived page, and the frame that shows it."""

from datetime import date, datetime

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from teiten.archive.lookup import NotArchivedError, archived_reply, latest_captured
from teiten.web.context import RequestContext, Visiting
from teiten.web.inert_page import inert_page, source_of

router = APIRouter()


@router.get("/sites/{site}/frame")
def frame(
    context: Visiting, site: str, url: str, day: str = "", plain: bool = False, marks: str = "", others: str = ""
) -> HTMLResponse:
    """`marks` and `others` list the numbers of elements to mark."""
    context.may_see(site)
    deployment, chosen = context.deployment, _chosen_day(context, site, day)
    reply = archived_reply(deployment.archive, site, chosen, url, deployment.sites.encoding(site), styled=not plain)
    if reply.page is None:
        raise HTTPException(404, f"No answer was kept: {reply.entry.error or 'the page was left for another day'}.")
    marked = dict.fromkeys(others.split(","), "other") | dict.fromkeys(marks.split(","), "read")
    return inert_page(reply.page, None if plain else reply.sheets, marked)


@router.get("/sites/{site}/page")
def page(
    context: Visiting, site: str, url: str, day: str = "", source: bool = False, plain: bool = False
) -> HTMLResponse:
    context.may_see(site)
    chosen = _chosen_day(context, site, day)
    asked = {"site": site, "url": url, "day": chosen}
    try:
        reply = archived_reply(context.deployment.archive, site, chosen, url, context.deployment.sites.encoding(site))
    except NotArchivedError as error:
        return context.page("items/page.html", 404, **asked, reply=None, message=str(error))
    return context.page(
        "items/page.html",
        **asked,
        reply=reply,
        plain=plain,
        at=datetime.fromisoformat(reply.entry.at).astimezone(context.deployment.sites.monitoring(site).zone),
        source=source_of(reply.page) if source and reply.page else None,
    )


def _chosen_day(context: RequestContext, site: str, text: str) -> date:
    return context.day(site, text) or latest_captured(context.deployment.archive, site)
