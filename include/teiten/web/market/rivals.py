"""How a site's prices stand against its rivals'."""

from datetime import date, timedelta

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from teiten.market.comparison import INDEX_DAYS, Comparison, Market
from teiten.market.comparison_rows import named_standings, worst_first
from teiten.market.matches import current_matches, with_items
from teiten.market.shops import Shop, rivals_of, shop_of
from teiten.warehouse.offers import items_by_hash
from teiten.warehouse.standings import stored_indexes, stored_standings
from teiten.web.charts import Points, lines_chart
from teiten.web.context import PageNumber, RequestContext, Visiting, window_of

router = APIRouter()


def shops_of(context: RequestContext, site: str) -> tuple[Shop, list[Shop]]:
    """The cheapest rival gives away the others' prices, so the user has to be allowed them all."""
    context.may_see(site)
    deployment = context.deployment
    names = [name for name in rivals_of(deployment, site) if deployment.warehouse.find_site(name)]
    if set(names) - context.user.visible(names):
        raise HTTPException(403, f"You may not see all the rivals of {site}.")
    return shop_of(deployment, site), [shop_of(deployment, name) for name in names]


@router.get("/sites/{site}/rivals")
def standings(
    context: Visiting, site: str, day: str = "", everything: bool = False, page: PageNumber = 1
) -> HTMLResponse:
    deployment, (ours, rivals), window = context.deployment, shops_of(context, site), window_of(page)
    today = deployment.today_of(site)
    with deployment.warehouse.reading() as connection:
        found, indexes = stored_standings(connection, ours.id), stored_indexes(connection, ours.id)
    market, names = (
        Market(deployment, ours, rivals, context.day(site, day) or today),
        {one.id: one.name for one in rivals},
    )
    if not found or any(
        one.day != market.day or (one.other_site_id and one.other_site_id not in names) for one in found
    ):
        live = market.compare()
        found, indexes = live.standings, live.indexes
    chosen = worst_first([one for one in found if everything or one.undercut])
    lines = {
        name: [(one.day, float(one.price_index)) for one in indexes if one.other_site_id == at]
        for at, name in names.items()
    }
    return context.page(
        "market/rivals.html",
        site=site,
        market=market,
        names=names,
        rows=list(named_standings(deployment, ours, chosen[window])),
        counts={
            "undercut": sum(one.undercut for one in found),
            "compared": sum(one.gap is not None for one in found),
            "all": len(found),
        },
        notes=market.notes() + Comparison(found).left_out(),
        latest={one.other_site_id: one for one in indexes if one.day == market.day},
        chart=lines_chart({name: _daily(points) for name, points in lines.items()}, label="Price index", level=100),
        view={"day": day, "everything": "true" * everything},
        total=len(chosen),
        page=page,
        window=window,
    )


@router.get("/sites/{site}/rivals/{key_hash}")
def item(context: Visiting, site: str, key_hash: str) -> HTMLResponse:
    deployment, (ours, rivals) = context.deployment, shops_of(context, site)
    with deployment.warehouse.reading() as connection:
        if not (own := items_by_hash(connection, ours.id, [key_hash]).get(key_hash)):
            raise HTTPException(404, f"{site} has no such item.")
    market = Market(deployment, ours, rivals, deployment.today_of(site))
    (prices,) = market.prices_of([own.id])
    first = max(market.day - timedelta(INDEX_DAYS - 1), prices.spans[0].first_day if prices.spans else market.day)
    offers = {day: prices.on(day) for day in (first + timedelta(n) for n in range((market.day - first).days + 1))}
    lines: dict[str, Points] = {
        site: [(day, float(one.own.price) if one.own and one.own.price else None) for day, one in offers.items()]
    }
    for rival in rivals:
        theirs = ((day, [float(it.price) for it in one.rivals if it.shop is rival]) for day, one in offers.items())
        lines[rival.name] = [(day, min(amounts, default=None)) for day, amounts in theirs]
    matches = [one for one in current_matches(deployment, ours, rivals) if one.item == own.id]
    return context.page(
        "market/item.html",
        site=site,
        item=own,
        now=offers[market.day],
        market=market,
        chart=lines_chart(lines, label="Prices", stepped=True),
        matches=with_items(deployment, ours, matches),
        may_change=bool(context.user.changeable([site])),
    )


def _daily(points: list[tuple[date, float]]) -> Points:
    """A day with no figure breaks the line."""
    known = dict(points)
    days = (points[0][0] + timedelta(n) for n in range((points[-1][0] - points[0][0]).days + 1)) if points else ()
    return [(day, known.get(day)) for day in days]
