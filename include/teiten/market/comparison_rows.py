"""A comparison as rows to print or to show."""

from collections.abc import Iterator, Sequence

from teiten.market.comparison import Market
from teiten.market.shops import Shop
from teiten.output.listing import Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.offers import NamedItem, items_by_id
from teiten.warehouse.standings import IndexPoint, Standing
from teiten.warehouse.writes import batches

COLUMNS = ["key", "title", "price", "in_stock", "rival", "rival_price", "gap", "gap_share", "rank", "shops", "undercut"]
COLUMNS += ["since", "mark", "url", "rival_key", "rival_url"]
TYPES = dict.fromkeys(("price", "rival_price"), "price") | dict.fromkeys(("gap", "gap_share"), "number")
TYPES |= {"in_stock": "stock", "undercut": "stock", "rank": "integer", "shops": "integer", "since": "date"}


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
    names = {one.id: one.name for one in market.rivals if one.good}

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
