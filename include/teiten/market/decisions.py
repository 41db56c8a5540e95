"""Accepts, rejects and adds matches: all that were asked for, or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from teiten.errors import UsageError
from teiten.market.shops import Shop
from teiten.pipeline.deployment import Deployment
from teiten.text import count, storable
from teiten.warehouse.matches import Decision, SitePair, decisions_of, save_decisions
from teiten.warehouse.offers import NamedItem, items_at, items_by_key

Choice = Literal["accepted", "rejected", "forgotten"]
NAMED = 10


class Order(NamedTuple):
    """Each item by its key, its address or its sku."""

    item: str
    other_site: str
    other: str
    choice: Choice
    place: str = ""


def decide(deployment: Deployment, ours: Shop, rivals: Sequence[Shop], orders: Sequence[Order], by: str) -> set[int]:
    """Returns the ids of our items that it was about."""
    shops, mistakes = {one.name: one for one in rivals}, list[str]()
    own = _found(deployment, ours, (one.item for one in orders))
    others = {
        name: _found(deployment, shop, (one.other for one in orders if one.other_site == name))
        for name, shop in shops.items()
    }
    wanted = defaultdict[str, dict[tuple[int, int], tuple[Choice, NamedItem, NamedItem]]](dict)
    for order in orders:
        try:
            if order.other_site not in shops:
                raise UsageError(f'"{order.other_site}" is not among the rivals ({", ".join(shops)})')
            item, other = (
                _one(own, order.item, ours.name),
                _one(others[order.other_site], order.other, order.other_site),
            )
            was = wanted[order.other_site].setdefault((item.id, other.id), (order.choice, item, other))[0]
            if (was == "rejected") != (order.choice == "rejected"):
                raise UsageError("an earlier row says the opposite of this pair")
        except UsageError as error:
            mistakes.append(f"{order.place}{error}.")
    if mistakes:
        more = [f"And {len(mistakes) - NAMED:,} more."] * (len(mistakes) > NAMED)
        raise UsageError("\n".join([*mistakes[:NAMED], *more, "Nothing was changed."]))
    now, by = deployment.now(), storable(by)[:200]
    with deployment.warehouse.writing() as connection:
        for name, pairs in wanted.items():
            pair = SitePair(ours.id, shops[name].id)
            replaced = [one for one in decisions_of(connection, pair) if (one.item, one.other) in pairs]
            if any(choice == "forgotten" for choice, *_ in pairs.values()) and not replaced:
                raise UsageError("There is no decision on that pair to take back.")
            new = [
                Decision(item.id, other.id, item.key, other.key, choice != "rejected", by, now)
                for choice, item, other in pairs.values()
                if choice != "forgotten"
            ]
            save_decisions(connection, pair, new, replaced)
    return {item for pairs in wanted.values() for item, _ in pairs}


def _found(deployment: Deployment, shop: Shop, names: Iterable[str]) -> dict[str, list[NamedItem]]:
    """A spreadsheet may have kept the apostrophe that stops a key from being taken for a formula."""
    wanted = {spelling for name in names for spelling in (name, name.removeprefix("'"))}
    with deployment.warehouse.reading() as connection:
        found = {key: [item] for key, item in items_by_key(connection, shop.id, wanted).items()}
        for item in items_at(connection, shop.id, unknown := wanted - found.keys()):
            for name in {item.url, item.sku} & unknown:
                found.setdefault(name or "", []).append(item)
    return found


def _one(found: Mapping[str, list[NamedItem]], name: str, site: str) -> NamedItem:
    match found.get(name) or found.get(name.removeprefix("'")):
        case [item]:
            return item
        case [first, *rest]:
            raise UsageError(
                f'{site} has {count(len(rest) + 1, "item")} with "{name[:200]}"; give a key, such as "{first.key}"'
            )
    spoilt = re.fullmatch(r"\d+(?:[.,]\d+E\+\d+)?", name)
    hint = "; a spreadsheet drops leading zeros and rounds long figures, unless the column is text" * bool(spoilt)
    raise UsageError(f'{site} has no item with the key, address or sku "{name[:200]}"{hint}')
