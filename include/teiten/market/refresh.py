"""Matches a site with its rivals, compares their prices, and keeps the result for the view and the pages."""

from collections.abc import Collection, Sequence
from datetime import date

from teiten.errors import UsageError
from teiten.market.comparison import Comparison, Market
from teiten.market.rematch import rematch
from teiten.market.shops import Shop, needed_rivals, shop_of
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.standings import has_standings, save_indexes, save_standings


def refresh(deployment: Deployment, name: str, day: date | None = None) -> tuple[Market, Comparison, list[str]]:
    """Also gives the mistakes, each of which leaves out a rival or some of its prices. Only today's result is kept."""
    ours, rivals, mistakes = shop_of(deployment, name), list[Shop](), list[str]()
    for other in needed_rivals(deployment, name):
        try:
            rivals.append(rival := shop_of(deployment, other))
            if rival.good or not ours.good:
                rematch(deployment, ours, rival)
        except UsageError as error:
            mistakes.append(str(error))
    with deployment.warehouse.lock(f"the comparison of {name}"):
        market = Market(deployment, ours, rivals, day or deployment.today_of(name))
        found = market.compare()
        if ours.good and market.day == deployment.today_of(name):
            with deployment.warehouse.writing() as connection:
                save_standings(connection, ours.id, found.standings)
                save_indexes(connection, ours.id, found.indexes)
    if ours.good and not found.standings:
        mistakes.append(f"{name} has no items that were read in the week up to {market.day}. Run: teiten run {name}")
    return market, found, list(dict.fromkeys([*mistakes, *found.left_out()]))


def refresh_items(deployment: Deployment, ours: Shop, rivals: Sequence[Shop], ids: Collection[int]) -> None:
    """After a decision about them, if there is a comparison to keep up to date."""
    with deployment.warehouse.lock(f"the comparison of {ours.name}"):
        with deployment.warehouse.reading() as connection:
            if not has_standings(connection, ours.id):
                return
        found = Market(deployment, ours, rivals, deployment.today_of(ours.name)).compare(ids)
        with deployment.warehouse.writing() as connection:
            save_standings(connection, ours.id, found.standings, ids)
