"""The values that no map covers."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from teiten.publishing.unmapped import unmapped
from teiten.web.context import PageNumber, Visiting, window_of

router = APIRouter()


@router.get("/sites/{site}/unmapped")
def of_a_site(context: Visiting, site: str, everywhere: bool = False, page: PageNumber = 1) -> HTMLResponse:
    context.may_see(site)
    names = sorted(context.user.visible(context.deployment.sites.chosen(None))) if everywhere else [site]
    listing, window = unmapped(context.deployment, names), window_of(page)
    rows = list(listing.rows)
    return context.page(
        "items/unmapped.html",
        site=site,
        everywhere=everywhere,
        found=rows[window.start : window.stop],
        total=len(rows),
        note=listing.note,
        page=page,
        window=window,
    )
