"""Matches a site with its rivals, compares their prices, and keeps the result for the view and the pages."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from teiten.errors import UsageError
from teiten.market.comparison import Comparison, Market
from teiten.market.rematch import rematch
from teiten.market.shops import Shop, needed_rivals, shop_of
from teiten.output.listing import Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.offers import NamedItem, items_by_id
from teiten.warehouse.standings import IndexPoint, Standing, has_standings, save_indexes, save_standings
from teiten.warehouse.writes import batches

COLUMNS = ["key", "title", "price", "in_stock", "rival", "rival_price", "gap", "gap_share", "rank", "shops", "undercut"]
COLUMNS += ["since", "mark", "url", "rival_key", "rival_url"]
TYPES = dict.fromkeys(("price", "rival_price"), "price") | dict.fromkeys(("gap", "gap_share"), "number")
TYPES |= {"in_stock": "stock", "undercut": "stock", "rank": "integer", "shops": "integer", "since": "date"}


def today_of(deployment: Deployment, name: str) -> date:
    return deployment.today(deployment.sites.monitoring(name))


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
        market = Market(deployment, ours, rivals, day or today_of(deployment, name))
        found = market.compare()
        if ours.good and market.day == today_of(deployment, name):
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
        found = Market(deployment, ours, rivals, today_of(deployment, ours.name)).compare(ids)
        with deployment.warehouse.writing() as connection:
            save_standings(connection, ours.id, found.standings, ids)


def worst_first(standings: Sequence[Standing]) -> list[Standing]:
    return sorted(standings, key=lambda one: (one.gap_share is None, -(one.gap_share or 0), one.item_id))


def named_standings(
    deployment: Deployment, ours: Shop, standings: Sequence[Standing]
) -> Iterator[tuple[Standing, NamedItem, NamedItem | None]]:
    for batch in batches(standings):
        with deployment.warehouse.reading() as connection:
            own, others = items_by_id(connection, ours.id, (one.item_id for one in batch)), dict[int, NamedItem]()
            for site_id in filter(None, {one.other_site_id for one in batch}):
                wanted = (one.other_item_id or 0 for one in batch if one.other_site_id == site_id)
                others |= items_by_id(connection, site_id, wanted)
        yield from ((one, own[one.item_id], others.get(one.other_item_id or 0)) for one in batch if one.item_id in own)


def standing_listing(deployment: Deployment, market: Market, standings: Sequence[Standing], note: str) -> Listing:
    names = {one.id: one.name for one in market.rivals}

    def rows() -> Iterator[Row]:
        for one, own, other in named_standings(deployment, market.ours, worst_first(standings)):
            price, theirs = (
                None if amount is None else {"amount": amount, "currency": one.currency}
                for amount in (one.price, one.rival_price)
            )
            values: list[object] = [own.key, own.name, price, one.in_stock, names.get(one.other_site_id or 0), theirs]
            values += [
                one.gap,
                one.gap_share,
                one.price_rank,
                one.shops,
                None if one.gap is None else one.undercut,
                one.since,
            ]
            values += [one.mark or None, own.url, other and other.key, other and other.url]
            yield dict(zip(COLUMNS, values, strict=True))

    return Listing(COLUMNS, rows(), note, TYPES)


def index_listing(market: Market, points: Sequence[IndexPoint], note: str) -> Listing:
    names = {one.id: one.name for one in market.rivals}
    rows = ({"rival": names[site], "day": day, "index": index, "items": n} for site, day, index, n in points)
    return Listing(
        ["rival", "day", "index", "items"], rows, note, {"day": "date", "index": "number", "items": "integer"}
    )
