"""Accepts, rejects and adds matches: all that were asked for, or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from teiten.errors import UnreadableError, UsageError
from teiten.market.shops import Shop
from teiten.model import count, storable
from teiten.page.document import Page
from teiten.page.feed.row import FeedRow
from teiten.page.feed.rows import feed_rows
from teiten.pipeline.deployment import Deployment
from teiten.warehouse.matches import Decision, SitePair, decisions_of, save_decisions
from teiten.warehouse.offers import NamedItem, items_at, items_by_key

Choice = Literal["accepted", "rejected", "forgotten"]
_CHOICES: dict[str, Choice | None] = {
    **dict.fromkeys(("accepted", "accept", "yes", "y", "ok", "true", "same"), "accepted"),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false", "different"), "rejected"),
    **dict.fromkeys(("matched", "suggested", ""), None),  # as they were printed, perhaps before a later decision
}
_COLUMNS = ("key", "otherkey", "othersite", "status")
MAX_FILE, NAMED = 100 << 20, 10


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


def orders_in(file: Path, only_rival: str | None) -> list[Order]:
    """CSV, Excel or JSON Lines. Without a column `status`, every row is accepted."""
    try:
        if file.stat().st_size > MAX_FILE:
            raise UnreadableError(f"it is larger than the limit of {MAX_FILE >> 20} MB")
        rows = list(feed_rows(Page(file.absolute().as_uri(), file.read_bytes(), ""), _is_header))
    except (OSError, UnreadableError) as error:
        raise UsageError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from None
    orders, has_status = [], any(_plain(name) == "status" for row in rows for name in row.cells)
    for name in () if has_status else _with_choices(rows):
        raise UsageError(f'{file.name} has no column status. If "{name}" is meant, rename it. Nothing was changed.')
    for row in rows:
        place, cells = (
            f"{file.name}, row {row.number}: ",
            {_plain(name): texts[0].strip() for name, texts in row.cells.items() if texts},
        )
        site, status = cells.get("othersite") or only_rival, cells.get("status", "accepted" * (not has_status)).lower()
        if row.fault:
            raise UsageError(f"{place}{row.fault}. Nothing was changed.")
        if status not in _CHOICES:
            raise UsageError(
                f'{place}the status "{status[:40]}" is neither accepted nor rejected. Nothing was changed.'
            )
        if not (choice := _CHOICES[status]):
            continue
        if not (cells.get("key") and cells.get("otherkey") and site):
            raise UsageError(f"{place}it needs key and other_key, and other_site if there are several rivals.")
        orders.append(Order(cells["key"], site, cells["otherkey"], choice, place))
    return orders


def _with_choices(rows: Sequence[FeedRow]) -> Iterator[str]:
    """The columns that seem to hold decisions under another name."""
    others = ((name, texts) for row in rows for name, texts in row.cells.items() if _plain(name) not in _COLUMNS)
    return (name for name, texts in others if texts and _CHOICES.get(texts[0].strip().lower()))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _is_header(names: Iterable[str]) -> int:
    return len({_plain(name) for name in names} & {*_COLUMNS})
