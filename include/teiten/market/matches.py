"""The matches between two sites: what matching found, under what people decided."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from teiten.market.matching.codes import BY_MAKER
from teiten.market.shops import Shop
from teiten.model import Counterpart
from teiten.output.listing import Listing, Row
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.matches import Decision, SitePair, decisions_of, stored_counterparts
from teiten.warehouse.offers import NamedItem, ids_removed, items_by_id

SUGGESTED = 3
FAINT = 0.15  # below it, an item that has its match is not suggested for another
COLUMNS = ["key", "other_site", "other_key", "status", "score", "reason", "title", "other_title"]
Status = Literal["matched", "suggested", "rejected"]


class Match(NamedTuple):
    item: int
    rival: Shop
    other: int
    status: Status
    score: float
    reason: str
    decided: bool = False


class NamedMatch(NamedTuple):
    match: Match
    ours: NamedItem
    theirs: NamedItem


def matches_of(deployment: Deployment, ours: Shop, theirs: Shop) -> list[Match]:
    """The likeliest first. An accepted match ends the item's suggestions, and both items' matches by title."""
    with deployment.warehouse.reading() as connection:
        found = stored_counterparts(connection, pair := SitePair(ours.id, theirs.id))
        decided = {(one.item, one.other): one for one in decisions_of(connection, pair) if one.item and one.other}
    matches = [_by_a_person(theirs, one) for one in decided.values()]
    accepted = {item for one in matches if one.status == "matched" for item in (one.item, one.other)}
    undecided = sorted((one for one in found if one[:2] not in decided), key=lambda one: (-one.score, one.other))
    sure = {one for one in undecided if found[one] and (one.ground >= BY_MAKER or accepted.isdisjoint(one[:2]))}
    matches += [
        Match(one.item, theirs, one.other, "matched", one.score, one.reason) for one in undecided if one in sure
    ]
    offered = Counter(one.item for one in matches if one.status == "matched")
    firm = accepted | {one.item for one in sure if one.ground >= BY_MAKER}
    taken = {item for one in matches if one.status == "matched" for item in (one.item, one.other)}
    for one in (one for one in undecided if one.item not in firm and not taken.issuperset(one[:2])):
        if one.other in taken and one.score < FAINT:
            continue
        offered[one.item] += 1
        if offered[one.item] <= SUGGESTED:
            matches.append(Match(one.item, theirs, one.other, "suggested", one.score, _reason_to_look(one)))
    return matches


def _by_a_person(theirs: Shop, one: Decision) -> Match:
    assert one.item and one.other
    said = f"{'accepted' if one.accepted else 'rejected'} by {one.by} on {one.at.date()}"
    return Match(
        one.item, theirs, one.other, "matched" if one.accepted else "rejected", float(one.accepted), said, True
    )


def _reason_to_look(one: Counterpart) -> str:
    return f"{one.reason}, but {one.doubt}" if one.doubt else one.reason


def current_matches(deployment: Deployment, ours: Shop, rivals: Sequence[Shop]) -> list[Match]:
    """Without those of items that have been removed, unless a person decided on them."""
    with deployment.warehouse.reading() as connection:
        removed = {item for shop in (ours, *rivals) for item in ids_removed(connection, shop.id)}
    matches = (one for rival in rivals for one in matches_of(deployment, ours, rival))
    return [one for one in matches if one.decided or removed.isdisjoint((one.item, one.other))]


def with_items(deployment: Deployment, ours: Shop, matches: Sequence[Match]) -> list[NamedMatch]:
    with deployment.warehouse.reading() as connection:
        own, others = items_by_id(connection, ours.id, {one.item for one in matches}), dict[int, NamedItem]()
        for site_id in {one.rival.id for one in matches}:
            others |= items_by_id(connection, site_id, {one.other for one in matches if one.rival.id == site_id})
    named = (
        NamedMatch(one, own[one.item], others[one.other]) for one in matches if one.item in own and one.other in others
    )
    return list(named)


def match_listing(deployment: Deployment, ours: Shop, rivals: Sequence[Shop], *, decided: bool = False) -> Listing:
    """With `decided`, only what people accepted and rejected."""
    matches = current_matches(deployment, ours, rivals)
    matches = [one for one in matches if (one.decided if decided else one.status != "rejected")]
    named = sorted(with_items(deployment, ours, matches), key=lambda one: (one.ours.key, one.match.rival.name))

    def rows() -> Iterator[Row]:
        for match, own, other in named:
            status = "accepted" if decided and match.status == "matched" else match.status
            values = (own.key, match.rival.name, other.key, status, match.score, match.reason)
            yield dict(zip(COLUMNS, (*values, own.name, other.name), strict=True))

    sure = {(one.match.item, one.match.rival.id) for one in named if one.match.status == "matched"}
    waiting = {(one.match.item, one.match.rival.id) for one in named if one.match.status == "suggested"} - sure
    note = f"Matched: {count(len({item for item, _ in sure}), 'item')}."
    note += f" With only suggestions in a shop: {count(len({item for item, _ in waiting}), 'item')}."
    return Listing(COLUMNS, rows(), "" if decided else note, {"score": "number"})
