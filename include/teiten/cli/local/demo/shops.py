"""Who the demo's shops are, and the words that their pages are made of."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Shop:
    """A made-up shop: its look, its goods and its fault."""

    name: str
    look: str  # the template that holds its words
    timezone: str
    encoding: str
    styles: tuple[str, ...]
    goods: tuple[tuple[str, int], ...]  # each with its usual price, in the currency's smallest unit
    makers: tuple[str, ...]
    price_step: int
    flaky: float = 0  # the share of pages that answer 503 at first
    fault: tuple[str, str] | None = None  # a pattern and its replacement, in every page from the fault's first day
    feed: bool = False  # it has a price list, and no pages
    range_of: str = ""  # the shop that has the same products, at its own prices

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()


SOUND = (
    Shop(
        name="fernwood",
        look="fernwood",
        timezone="America/New_York",
        encoding="utf-8",
        styles=("Speckled", "Ash Glaze", "Indigo", "Terracotta", "Moss", "Oatmeal", "Salt Fired", "Charcoal", "Honey"),
        goods=(
            ("Mug", 2400),
            ("Serving Bowl", 5800),
            ("Bud Vase", 3200),
            ("Planter", 4600),
            ("Pitcher", 6400),
            ("Tumbler", 1900),
            ("Honey Jar", 3600),
            ("Ramen Bowl", 3400),
        ),
        makers=("Alder & Finch", "Hollow Kiln", "North Meadow", "Wren Pottery"),
        price_step=50,
    ),
    Shop(
        name="tsubaki",
        look="tsubaki",
        timezone="Asia/Tokyo",
        encoding="shift_jis",
        styles=("宇治", "八女", "知覧", "静岡", "狭山", "嬉野", "伊勢", "村上", "朝宮"),
        goods=(
            ("煎茶 100g", 1200),
            ("玉露 50g", 2800),
            ("ほうじ茶 150g", 860),
            ("抹茶 30g", 2200),
            ("玄米茶 200g", 740),
            ("和紅茶 60g", 1100),
            ("かぶせ茶 80g", 1600),
            ("茎茶 100g", 920),
        ),
        makers=("つばき茶舗", "月見園", "霧の里製茶"),
        price_step=10,
    ),
    Shop(
        name="nordlicht",
        look="nordlicht",
        timezone="Europe/Berlin",
        encoding="utf-8",
        styles=("Fjord", "Düne", "Möwe", "Anker", "Nebel", "Birke", "Küste", "Polar", "Hafen"),
        goods=(
            ("Tischleuchte", 8900),
            ("Pendelleuchte", 14900),
            ("Stehlampe", 21900),
            ("Wandleuchte", 7400),
            ("Leselampe", 5900),
            ("Nachtlicht", 2900),
            ("Laterne", 4400),
            ("Kronleuchter", 109000),
        ),
        makers=("Lichtwerk Süd", "Studio Glimm", "Hell & Söhne"),
        price_step=10,
        flaky=0.06,
    ),
)
_FERNWOOD, _TSUBAKI, _NORDLICHT = SOUND
BROKEN = (
    replace(_FERNWOOD, name="fernwood-outlet", range_of="fernwood", fault=('class="price"', 'class="amount"')),
    replace(_TSUBAKI, name="tsubaki-gifts", fault=(r"<h1>[^<]+", "<h1>つばき茶舗 公式通販")),
    replace(_NORDLICHT, name="nordlicht-garten", flaky=0, fault=('rel="next"', 'class="weiter"')),
)
PARTNER = replace(_FERNWOOD, name="kiln-supply", feed=True, range_of="fernwood")
OURS = replace(PARTNER, name="our-shop")
SHOPS = (*SOUND, *BROKEN, PARTNER, OURS)
