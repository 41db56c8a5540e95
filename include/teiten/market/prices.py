"""What one product costs on any day, with us and with each rival."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from operator import attrgetter
from typing import NamedTuple

from teiten.config.rivals import Worth, rate_between
from teiten.market.shops import Shop
from teiten.model import STALE_AFTER
from teiten.warehouse.offers import PricedSpan


class RivalOffer(NamedTuple):
    price: Decimal  # in our currency
    shop: Shop
    item: int
    seen: date


class Offers(NamedTuple):
    own: PricedSpan | None
    rivals: list[RivalOffer]  # each rival's cheapest in stock, the cheapest first
    left_out: list[tuple[str, str, str | None, str | None]]  # why, the rival, and the two currencies

    @property
    def undercut(self) -> bool | None:
        return self.rivals[0].price < self.own.price if self.rivals and self.own and self.own.price else None


@dataclass(frozen=True)
class ItemPrices:
    id: int
    ours: Shop
    spans: Sequence[PricedSpan]
    others: Sequence[tuple[Shop, int, Sequence[PricedSpan]]]
    rates: Mapping[str, Worth]

    def on(self, day: date) -> Offers:
        """An item whose stock is not known counts as in stock."""
        own, cheapest, left_out = _held(self.ours, self.spans, day)[0], dict[int, RivalOffer](), []
        for shop, item, spans in self.others if own and own.price else ():
            theirs, seen = _held(shop, spans, day)
            if not (own and theirs and theirs.price) or theirs.in_stock is False:
                continue
            rate = rate_between(self.rates, theirs.currency, own.currency)
            if rate is None or theirs.without_tax != own.without_tax:
                left_out.append(("rate" if rate is None else "tax", shop.name, theirs.currency, own.currency))
            elif price := theirs.price if rate == 1 else round(theirs.price * rate, 2):
                offer = RivalOffer(price, shop, item, seen)
                cheapest[shop.id] = min(offer, cheapest.get(shop.id, offer), key=attrgetter("price", "item"))
        return Offers(own, sorted(cheapest.values(), key=lambda one: (one.price, one.shop.name)), left_out)

    def turns(self, up_to: date) -> list[date]:
        """The days on which `on` may differ from the day before, in order."""
        found = set[date]()
        for shop, _, spans in (*self.others, (self.ours, self.id, self.spans)) if self.others else ():
            found |= shop.lapses
            for span in spans:
                found.update(map(shop.first_from, (span.first_day, span.ends_on)))
                if (stale := span.last_day + STALE_AFTER) < shop.first_from(span.ends_on):
                    found.add(stale)
        return sorted(day for day in found if day <= up_to)


def _held(shop: Shop, spans: Sequence[PricedSpan], day: date) -> tuple[PricedSpan | None, date]:
    """And when it was last seen. A stale item is left out."""
    read = shop.read_on(day) or date.min
    if not (at := bisect_right(spans, read, key=attrgetter("first_day"))) or spans[at - 1].ends_on <= read:
        return None, read
    seen = min(spans[at - 1].last_day, read)
    return spans[at - 1] if day - seen < STALE_AFTER else None, seen
