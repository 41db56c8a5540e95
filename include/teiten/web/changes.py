"""What a day added, changed and removed."""

from collections import Counter
from typing import Literal, get_args

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from teiten.warehouse.day_changes import ChangedItem, changed_items
from teiten.warehouse.days import loaded_days
from teiten.web.context import PageNumber, Visiting, window_of

router = APIRouter()
Kind = Literal["", "added", "changed", "returned", "removed"]


@router.get("/sites/{site}/changes")
def changes(context: Visiting, site: str, day: str = "", kind: Kind = "", page: PageNumber = 1) -> HTMLResponse:
    context.may_see(site)
    warehouse, window = context.deployment.warehouse, window_of(page)
    days = loaded_days(warehouse, site)
    chosen = context.day(site, day) or max(days, default=None)
    counts, found = Counter[str](), list[ChangedItem]()
    if chosen and chosen in days and (site_id := warehouse.find_site(site)) is not None:
        counts, found = changed_items(warehouse, site_id, chosen, kind or None, window)
    return context.page(
        "items/changes.html",
        site=site,
        day=chosen,
        days=days,
        kind=kind,
        counts={name: counts[name] if name else counts.total() for name in get_args(Kind)},
        found=found,
        page=page,
        window=window,
    )
