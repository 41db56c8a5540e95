"""Brings the matches between two sites up to date, by matching again only what has changed."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from teiten.errors import UsageError
from teiten.market.matching.choice import matched
from teiten.market.matching.search import Search
from teiten.market.shops import Shop
from teiten.model import Counterpart, Listed, digest
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.matches import (
    THE_PAIR,
    SitePair,
    digests_matched,
    listed_on,
    save_counterparts,
    save_digests,
    stored_counterparts,
)

log = logging.getLogger(__name__)
METHOD = 1
"""Raise it when matching changes, so that everything is matched again."""
LOOK_BACK = timedelta(90)  # items that left within it are matched too, for the comparison of past days


def rematch(deployment: Deployment, ours: Shop, theirs: Shop) -> None:
    warehouse, pair = deployment.warehouse, SitePair(ours.id, theirs.id)
    for shop in (one for one in (ours, theirs) if not one.good):
        raise UsageError(f"Nothing is loaded for {shop.name}, so it cannot be matched. Run: teiten run {shop.name}")
    version = digest(f"{METHOD} {ours.version} {theirs.version}")
    with warehouse.lock(f"the matches of {ours.name}"):
        with warehouse.reading() as connection:
            if digests_matched(connection, pair, of_items=False).get(THE_PAIR) == version:
                return
            seen, was = digests_matched(connection, pair), stored_counterparts(connection, pair)
            kept = {item for one, is_matched in was.items() if is_matched for item in (one.item, one.other)}
            own, other = (
                _with_names(shop, listed_on(connection, shop.id, shop.good[-1], shop.good[-1] - LOOK_BACK, kept))
                for shop in (ours, theirs)
            )
        items = {one.id: one for one in (*own, *other)}
        changed = {one.id: new for one in items.values() if (new := _digest_of(one)) != seen.get(one.id)}
        gone = seen.keys() - items.keys() - {THE_PAIR}
        found, again = _counterparts(own, other, list(was), changed.keys() | gone)
        sure = matched(found, items)
        with warehouse.writing() as connection:
            save_counterparts(connection, pair, was, {one: (one.item, one.other) in sure for one in found})
            save_digests(connection, pair, changed | {THE_PAIR: version}, gone)
    if again:
        log.info(
            "Looked for %s of our %s among the %s of %s.",
            f"{again:,}",
            count(len(own), "item"),
            f"{len(other):,}",
            theirs.name,
        )


def _with_names(shop: Shop, items: list[Listed]) -> list[Listed]:
    named = [one for one in items if one.title or one.gtin or one.mpn]
    if items and not named:
        raise UsageError(
            f"{shop.name} has no titles, barcodes or makers' codes to match by."
            " Give it a field that is named title, gtin or mpn, and run it again."
        )
    return named


def _digest_of(item: Listed) -> str:
    return digest(repr((METHOD, item.key, item.title, item.variant, item.brand, item.mpn, item.gtin)))


def _counterparts(
    own: Sequence[Listed], other: Sequence[Listed], was: list[Counterpart], changed: set[int]
) -> tuple[list[Counterpart], int]:
    """And for how many of ours they were looked for."""
    new = [one for one in other if one.id in changed]
    again = {one.item for one in was if one.other in changed} | changed
    if not (new or any(one.id in again for one in own)):
        return [one for one in was if one.item not in again], 0
    search = Search(own, other)
    again |= {one.id for one in own} if len(new) > len(own) else search.concerned(new)
    wanted = [one for one in own if one.id in again]
    found = [counterpart for one in wanted for counterpart in search.candidates(one)]
    return [one for one in was if one.item not in again] + found, len(wanted)
