"""How our prices stand against the rivals', on a day and over time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from math import exp, log

from teiten.config.rivals import Worth
from teiten.market.matches import matches_of
from teiten.market.prices import ItemPrices, Offers
from teiten.market.shops import Shop
from teiten.model import STALE_AFTER
from teiten.pipeline.deployment import Deployment
from teiten.text import count
from teiten.warehouse.offers import ids_held, priced_spans
from teiten.warehouse.site_status import site_statuses
from teiten.warehouse.standings import IndexPoint, Standing
from teiten.warehouse.writes import batches

INDEX_DAYS = 90
FRESH = timedelta(1)


@dataclass
class Comparison:
    standings: list[Standing] = field(default_factory=list)
    indexes: list[IndexPoint] = field(default_factory=list)

    def left_out(self) -> list[str]:
        """Why prices could not be compared, and how many."""
        reasons = Counter(line for one in self.standings for line in one.left_out.splitlines())
        return [f"{count(number, 'price')} of {line}" for line, number in sorted(reasons.items())]


class Market:
    """Our site and its rivals as of a day."""

    def __init__(self, deployment: Deployment, ours: Shop, rivals: Sequence[Shop], day: date) -> None:
        self._warehouse, self.ours, self.rivals, self.day = deployment.warehouse, ours, rivals, day
        site = deployment.sites.usable(ours.name)
        self._rates: Mapping[str, Worth] = site.rates if site else {}
        self._matched = defaultdict[int, list[tuple[Shop, int]]](list)
        for rival in rivals:
            for one in matches_of(deployment, ours, rival):
                self._matched[one.item] += [(rival, one.other)] * (one.status == "matched")
        latest = day >= deployment.today_of(ours.name)
        with self._warehouse.reading() as connection:
            judged = site_statuses(connection, [one.name for one in rivals], None if latest else day)
        self._red = {one.site for one in judged if any(check.status == "alert" for check in one.verdicts.values())}

    def mark(self, shop: Shop, seen: date | None = None) -> str:
        read = shop.read_on(self.day) or date.min
        if shop.name in self._red or any(read < one <= self.day for one in shop.in_doubt):
            return "red"
        return "stale" * ((seen or read) < self.day - FRESH)

    def prices_of(self, ids: Collection[int]) -> Iterator[ItemPrices]:
        for batch in batches(ids):
            wanted = {*batch, *(other for one in batch for _, other in self._matched[one])}
            with self._warehouse.reading() as connection:
                spans = priced_spans(connection, wanted, self.day)
            for one in batch:
                others = [(rival, other, spans[other]) for rival, other in self._matched[one]]
                yield ItemPrices(one, self.ours, spans[one], others, self._rates)

    def compare(self, only: Collection[int] | None = None) -> Comparison:
        with self._warehouse.reading() as connection:
            held = ids_held(connection, self.ours.id, self.ours.read_on(self.day) or date.min)
        found, index = Comparison(), _Index(self.day)
        for prices in self.prices_of(sorted({*held, *self._matched}) if only is None else only):
            turns = prices.turns(self.day)
            index.add(prices, turns)
            if (offers := prices.on(self.day)).own:
                found.standings.append(self._standing(prices, offers, turns))
        found.indexes = index.points()
        return found

    def notes(self) -> list[str]:
        return list(filter(None, map(self._note, (self.ours, *self.rivals))))

    def _standing(self, prices: ItemPrices, offers: Offers, turns: list[date]) -> Standing:
        assert offers.own
        own = Standing(prices.id, self.day, offers.own.price, offers.own.currency, offers.own.in_stock)
        own = own._replace(left_out="\n".join(sorted({self._why_left_out(*one) for one in offers.left_out})))
        if not (offers.rivals and own.price):
            return own
        best, since = offers.rivals[0], self.day
        for turn in reversed(turns):
            if prices.on(turn).undercut != offers.undercut:
                break
            since = turn
        return own._replace(
            other_site_id=best.shop.id,
            other_item_id=best.item,
            rival_price=best.price,
            price_rank=1 + sum(one.price < own.price for one in offers.rivals),
            shops=1 + len(offers.rivals),
            since=since,
            mark=self.mark(best.shop, best.seen),
        )

    def _why_left_out(self, why: str, rival: str, theirs: str | None, own: str | None) -> str:
        said, name = f"{rival} cannot be compared, since", self.ours.name
        if why == "tax":
            return f"{said} only one side is without tax. Read both prices alike, or reject those matches."
        if theirs and own:
            remedy = f"In the file of {name}, write what one {theirs} is worth, as in `rates: {{{theirs}: 1.5 {own}}}`."
            return f"{said} there is no rate from {theirs} to {own}. {remedy}"
        unknown = rival if own else name
        remedy = f"Write `currency: {own or theirs}`, or whichever it is, in its file, then: teiten run {unknown}"
        return f"{said} {unknown} has no currency. {remedy}"

    def _note(self, shop: Shop) -> str:
        if not (read := shop.read_on(self.day)):
            return f"Nothing is loaded for {shop.name} by {self.day}."
        if not (mark := self.mark(shop)):
            return ""
        if self.day - read >= STALE_AFTER:
            return f"{shop.name} is left out, since its last good day is {read}."
        return f"{shop.name} is {mark}; its prices are those of {read}."


class _Index:
    """The geometric mean of the ratios, so that twice and half cancel out."""

    def __init__(self, last: date) -> None:
        self._first, self._end = last - timedelta(INDEX_DAYS - 1), last + timedelta(1)
        self._steps = defaultdict[tuple[int, date], list[float]](lambda: [0, 0])

    def add(self, prices: ItemPrices, turns: list[date]) -> None:
        for start, end in pairwise([self._first, *(one for one in turns if one > self._first), self._end]):
            offers = prices.on(start)
            for one in offers.rivals:
                assert offers.own and offers.own.price
                for day, sign in ((start, 1), (end, -1)):
                    step = self._steps[one.shop.id, day]
                    step[0] += sign * log(one.price / offers.own.price)
                    step[1] += sign

    def points(self) -> list[IndexPoint]:
        found = []
        for site_id in sorted({site_id for site_id, _ in self._steps}):
            total = items = 0.0
            for day in (self._first + timedelta(n) for n in range(INDEX_DAYS)):
                more, added = self._steps.get((site_id, day), (0, 0))
                if items := items + added:
                    index = Decimal(f"{100 * exp((total + more) / items):.1f}")
                    found.append(IndexPoint(site_id, day, index, int(items)))
                total += more
        return found
