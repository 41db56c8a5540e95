"""A site's items, their history and their pages."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from teiten.warehouse.item_history import SpanValues, history_by_hash
from teiten.warehouse.item_search import FoundItem, Presence, search_items
from teiten.web import archived, changes, unmapped
from teiten.web.charts import line_chart
from teiten.web.context import PageNumber, Visiting, window_of

router = APIRouter()
router.include_router(archived.router)
router.include_router(changes.router)
router.include_router(unmapped.router)


@router.get("/sites/{site}/items")
def search(context: Visiting, site: str, q: str = "", show: Presence = "held", page: PageNumber = 1) -> HTMLResponse:
    context.may_see(site)
    warehouse, window = context.deployment.warehouse, window_of(page)
    total, found = 0, list[FoundItem]()
    if (site_id := warehouse.find_site(site)) is not None:
        total, found = search_items(warehouse, site_id, q[:2000], show, window)
    return context.page(
        "items/search.html", site=site, q=q, show=show, total=total, found=found, page=page, window=window
    )


@router.get("/sites/{site}/items/{key_hash}")
def item(context: Visiting, site: str, key_hash: str) -> HTMLResponse:
    context.may_see(site)
    warehouse = context.deployment.warehouse
    site_id = warehouse.find_site(site)
    if site_id is None or not (history := history_by_hash(warehouse, site_id, key_hash)):
        raise HTTPException(404, f"{site} has no such item.")
    spans = history.spans
    names = list(dict.fromkeys(name for span in reversed(spans) for name in span.fields))
    varying = [name for name in names if any(span.fields.get(name) != spans[0].fields.get(name) for span in spans)]
    return context.page(
        "items/item.html",
        site=site,
        history=history,
        columns=[name for name in names if name in varying or name in ("price", "in_stock")] or names[:1],
        chart=_price_chart(spans),
        currency=_currency(spans),
    )


def _price_chart(spans: Sequence[SpanValues]) -> Markup | None:
    currency, points, sold_out = _currency(spans), dict[date, float | None](), list[tuple[date, date]]()
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        amount, its_currency = _price(span)
        # An item stays as last seen until it is removed or seen again.
        ends_on = span.removed_on or (following.first_day if following else span.last_day + timedelta(1))
        last_day = ends_on - timedelta(1)
        points[span.first_day] = points[last_day] = amount if its_currency == currency else None
        if span.removed_on:
            points[span.removed_on] = None
        if span.fields.get("in_stock") is False:
            sold_out.append((span.first_day, last_day))
    if all(amount is None for amount in points.values()):
        return None
    return line_chart(sorted(points.items()), label="Price", shaded=sold_out, stepped=True)


def _currency(spans: Sequence[SpanValues]) -> str | None:
    """Of the latest price. Amounts in another one do not belong on its axis."""
    return next((currency for amount, currency in map(_price, reversed(spans)) if amount is not None), None)


def _price(span: SpanValues) -> tuple[float | None, str | None]:
    price = span.fields.get("price")
    amount, currency = (price["amount"], price["currency"]) if isinstance(price, dict) else (price, None)
    return float(amount) if isinstance(amount, int | Decimal) else None, currency
