"""What a shop did over some days: its prices, its sales, its stock and its range."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from teiten.keys import product_key
from teiten.market.shops import Shop
from teiten.model import are_comparable
from teiten.warehouse.database import Warehouse
from teiten.warehouse.items import Change, changes_on
from teiten.warehouse.offers import HIDDEN, NamedItem, items_by_key, stock_spans
from teiten.warehouse.writes import batches

EventKind = Literal["price_rises", "price_falls", "sales_began", "sales_ended", "new", "dropped"]
LAST_DAYS = "6 days ago..today"
HIDDEN_FOR = timedelta(90)  # after which a size that has left its page counts as no longer made


class Event(NamedTuple):
    site: str
    day: date
    kind: EventKind
    item: NamedItem
    old: Any = None
    new: Any = None

    @property
    def share(self) -> Decimal | None:
        """By which a price moved."""
        return round(self.new["amount"] / self.old["amount"] - 1, 4) if self.kind.startswith("price") else None


@dataclass
class Stock:
    """Of a shop or of one of its brands. `known` leaves out the items whose stock is not."""

    items: int = 0
    known: int = 0
    ever_out: int = 0
    known_by_day: Counter[date] = field(default_factory=Counter)
    out_by_day: Counter[date] = field(default_factory=Counter)

    @property
    def items_out(self) -> Decimal | None:
        return _share(self.ever_out, self.known)

    @property
    def days_out(self) -> Decimal | None:
        return _share(self.out_by_day.total(), self.known_by_day.total())


@dataclass
class _Item:
    """Its days are bits."""

    brand: str | None
    product: str
    is_variant: bool
    held: int = 0
    known: int = 0
    out: int = 0
    hidden: int = 0


class Report:
    """Days in doubt are left out, and so are the changes that end the doubt."""

    def __init__(self, warehouse: Warehouse, shop: Shop, first: date, last: date) -> None:
        self._warehouse, self.shop = warehouse, shop
        self.days = [day for day in shop.good if first <= day <= last]
        self.left_out = [day for day in shop.in_doubt if first <= day <= last]
        self._items: dict[int, _Item] = {}
        self._comings: set[tuple[int, date]] = set()  # a size that sells out or is back
        if self.days:
            self._read_stock()

    def stock(self, by_brand: bool) -> dict[str | None, Stock]:
        found, patterns = defaultdict[str | None, Stock](Stock), Counter[tuple[str | None, int, int]]()
        for item in (one for one in self._items.values() if one.held):
            stock = found[brand := item.brand if by_brand else None]
            stock.items, stock.known = stock.items + 1, stock.known + bool(item.known)
            stock.ever_out += bool(item.out)
            patterns[brand, item.known, item.out] += 1
        for (brand, known, out), number in patterns.items():
            for at, day in enumerate(self.days):
                found[brand].known_by_day[day] += number * (known >> at & 1)
                found[brand].out_by_day[day] += number * (out >> at & 1)
        return found

    def days_out(self) -> dict[int, tuple[int, int]]:
        """For each item that was ever out of stock: on how many days, and of how many."""
        return {at: (one.out.bit_count(), one.known.bit_count()) for at, one in self._items.items() if one.out}

    def events(self) -> Iterator[Event]:
        shop = self.shop
        after_doubt = {shop.first_from(day) for day in shop.in_doubt}
        for day in (one for one in self.days if one != shop.good[0]):
            changes = changes_on(self._warehouse, shop.id, day)
            told = ((one, kind) for one in changes if (kind := _kind_of(one)))
            for batch in batches(pair for pair in told if not (day in after_doubt and pair[0].kind == "changed")):
                with self._warehouse.reading() as connection:
                    items = items_by_key(connection, shop.id, {one.key for one, _ in batch})
                for one, kind in batch:
                    if (item := items.get(one.key)) and (one.kind == "changed" or (item.id, day) not in self._comings):
                        yield Event(shop.name, day, kind, item, one.old, one.new)

    def _bits(self, first: date, end: date) -> int:
        return (1 << bisect_left(self.days, end)) - (1 << min(bisect_left(self.days, one) for one in (first, end)))

    def _read_stock(self) -> None:
        """Many shops hide a size that is sold out, so it counts as held and out for as long as its product is held."""
        sold, left = Counter[str](), list[tuple[int, date, date]]()
        with self._warehouse.reading() as connection:
            for span in stock_spans(connection, self.shop.id, self.days[0], self.days[-1]):
                product = span.product_key or span.key
                item = self._items.setdefault(
                    span.item, _Item(span.brand, product, product != product_key(span.key, 0))
                )
                days = self._bits(span.first_day, span.ends_on)
                item.held, sold[product] = item.held | days, sold[product] | days
                item.known |= days * (span.in_stock is not None)
                item.out |= days * (span.in_stock is False)
                if item.is_variant and span.removal_reason == HIDDEN:
                    item.hidden |= self._bits(span.ends_on, min(span.next_day, span.ends_on + HIDDEN_FOR))
                    left.append((span.item, span.ends_on, span.next_day))
        hidden = Counter[str]()
        for item in self._items.values():
            item.hidden &= sold[item.product]
            item.held, item.known, item.out = (days | item.hidden for days in (item.held, item.known, item.out))
            hidden[item.product] |= item.hidden
        for at, item in self._items.items():
            if not item.is_variant and (days := hidden[item.product]):  # it stands in for its sizes while none is left
                item.held, item.known, item.out = (one & ~days for one in (item.held, item.known, item.out))
                self._comings.update((at, day) for day in self.days)
        self._comings.update((at, day) for at, *days in left for day in days)


def _kind_of(change: Change) -> EventKind | None:
    old, new = change.old, change.new
    if change.kind != "changed":
        return "dropped" if change.kind == "removed" else "new"
    if change.field == "list_price" and (old is None or new is None):
        return "sales_began" if old is None else "sales_ended"
    if change.field != "price" or not (are_comparable(old, new) and old["amount"]):
        return None
    return "price_rises" if new["amount"] > old["amount"] else "price_falls"


def _share(part: int, whole: int) -> Decimal | None:
    return round(Decimal(part) / whole, 4) if whole else None


def left_out_note(reports: Sequence[Report]) -> str:
    doubted = [f"{one.shop.name} ({len(one.left_out)})" for one in reports if one.left_out]
    unloaded = [one.shop.name for one in reports if not (one.days or one.left_out)]
    said = [f"Days whose values are in doubt are left out: {', '.join(doubted[:20])}."] * bool(doubted)
    return " ".join(said + [f"None of these days is loaded for {', '.join(unloaded[:20])}."] * bool(unloaded))
