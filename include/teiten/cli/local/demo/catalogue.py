"""What a demo shop sells on a day. It follows from the shop and the day alone, so every start tells the same story."""

from dataclasses import dataclass, replace
from datetime import date
from random import Random

from teiten.cli.local.demo.shops import Shop

SHORTEST_STAY, LONGEST_STAY = 12, 48
PRICE_LASTS, STOCK_LASTS = 9, 4


@dataclass(frozen=True)
class Product:
    """One thing that a demo shop sells."""

    number: int
    title: str
    maker: str
    price: int
    left: int
    new: bool
    hue: int

    @property
    def sku(self) -> str:
        return f"{self.number % 100_000:05}"


def catalogue(shop: Shop, day: date) -> list[Product]:
    """Newest first. One product arrives each day, and has that day's ordinal for its number."""
    today = day.toordinal()
    return [
        _product(shop, number, today - number)
        for number in range(today, today - LONGEST_STAY, -1)
        if today - number < _of_the_range(shop, number, "stay").randint(SHORTEST_STAY, LONGEST_STAY)
    ]


def chance(shop: Shop, *about: object) -> Random:
    return Random(" ".join(map(str, (shop.name, *about))))


def _of_the_range(shop: Shop, *about: object) -> Random:
    return chance(replace(shop, name=shop.range_of or shop.name), *about)


def _product(shop: Shop, number: int, age: int) -> Product:
    own = _of_the_range(shop, number)
    kind, usual = shop.goods[number % len(shop.goods)]
    markdown = chance(shop, number, "price", age // PRICE_LASTS).choice((1, 1, 1, 1.05, 0.9, 0.8))
    stock = chance(shop, number, "stock", age // STOCK_LASTS)
    return Product(
        number=number,
        title=f"{shop.styles[number % len(shop.styles)]} {kind}",
        maker=own.choice(shop.makers),
        price=round(usual * own.uniform(0.85, 1.25) * markdown / shop.price_step) * shop.price_step,
        left=0 if stock.random() < 0.12 else stock.randint(1, 24),
        new=age < 3,
        hue=own.randrange(360),
    )
