"""A made-up shop's days, counted as `parse` counts them and judged as `health` does, with no pages and no database."""

import random
from dataclasses import dataclass, field
from decimal import Decimal

from teiten.config.site import Site
from teiten.extract.plausibility.item_changes import SAMPLE, SampledItem
from teiten.model import Arrivals, Item, Reading, digest
from teiten.monitoring.checks.inputs import CheckInputs, GoodDay
from teiten.monitoring.checks.judge import judge
from teiten.pipeline.day_stats import StatsCounter
from tests.home import day

TYPES = {"title": "text", "brand": "text", "price": "price", "in_stock": "stock", "left": "integer", "weight": "number"}
TYPES |= {"material": "text", "was": "price", "ships": "date", "note": "text"}
WORDS = ["Linen", "Café", "Wool", "Indigo", "Quilted", "Summer", "Oversized", "Crème", "Vintage", "Everyday"]


def money(amount, currency="EUR"):
    return {"amount": Decimal(round(amount)), "currency": currency}


def invent(number, rng):
    left = rng.choice([0, *range(1, 5)])
    return {
        "title": f"{' '.join(rng.sample(WORDS, 3))} coat {number}",
        "brand": rng.choice(["Aoi", "Rin & Co.", "Nagi Works", "Hoshi"]),
        "price": money(rng.lognormvariate(4.5, 0.5)),
        "in_stock": left > 0,
        "left": left or None,
        "weight": Decimal(rng.randint(3, 30)) / 10,
        "material": rng.choice(["cotton", "wool", None]),
        "was": None,
    }


def drift(items, rng, share=0.05):
    for key in rng.sample(sorted(items), max(1, round(len(items) * share))):
        price = money(items[key]["price"]["amount"] + rng.choice([-2, -1, 1, 2]))
        left = rng.choice([0, *range(1, 5)])
        items[key] = items[key] | {"price": price, "in_stock": left > 0, "left": left or None}


@dataclass
class Watch:
    health: dict = field(default_factory=dict)

    def __post_init__(self):
        fields = {name: {"css": "p", "type": kind} for name, kind in TYPES.items()}
        self.site = Site(name="shop", pages="http://shop.example", fields=fields, health=self.health)
        self.good, self.arrivals, self.samples, self.before, self.ever = [], [], {}, {}, set()

    def night(self, items):
        """The alerts of the next night, by check."""
        today, tally = day(len(self.arrivals) + 1), StatsCounter(self.site)
        for key, fields in items.items():
            tally.add(Reading(f"/p/{key}", [Item(str(key), fields)], digest="-"))
        others = sum(items.get(key) != fields for key, fields in self.before.items())
        self.arrivals.append(Arrivals(today, len(items.keys() - self.ever), others))
        self.samples[today] = dict(
            sorted((digest(str(k)), SampledItem(f"/p/{k}", f)) for k, f in items.items())[:SAMPLE]
        )
        self.before, self.ever, stats = dict(items), self.ever | items.keys(), tally.stats()
        night = CheckInputs(today, {}, stats, self.good[-7:], arrivals=self.arrivals, sample=self.samples.__getitem__)
        red = {verdict.check: verdict for verdict in judge(night, self.site.health) if verdict.status == "alert"}
        if not red:
            self.good.append(GoodDay(today, stats))
        return red


def healthy_nights(rate, size, nights, seed):
    """Items arrive at random at `rate` a day, leave at the same rate on average, and keep changing. Yields alerts."""
    rng, watch = random.Random(f"{rate} {size} {seed}"), Watch()
    items, arrival, number = {n: invent(n, rng) for n in range(size)}, rng.expovariate(rate), size
    for night in range(1, nights + 1):
        items = {key: fields for key, fields in items.items() if rng.random() > rate / size}
        while arrival < night:
            items[number], number, arrival = invent(number, rng), number + 1, arrival + rng.expovariate(rate)
        drift(items, rng)
        yield watch.night(items)
