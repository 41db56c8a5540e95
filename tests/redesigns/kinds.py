"""A made-up kitchen shop on two days, and the ways in which it is redesigned in the night between them."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from hashlib import sha256
from html import escape

FIELDS = ("title", "price", "brand", "sku", "in_stock", "colour")
PER_PAGE = 12


@dataclass(frozen=True)
class Language:
    code: str
    currency: str
    goods: str
    series: str
    brands: str
    colours: str
    labels: tuple[str, str, str]  # brand, sku, colour
    stock: tuple[str, str]  # out, in
    buy: str
    shipping: str

    def money(self, minor):
        if self.code == "ja":
            return f"{minor:,}円"
        figure = f"{minor // 100}.{minor % 100:02}"
        return f"£{figure}" if self.code == "en" else f"{figure.replace('.', ',')} €"

    def amount(self, minor):
        return Decimal(minor) / (1 if self.code == "ja" else 100)


EN = Language(
    "en",
    "GBP",
    "Frying Pan 28 cm|Stockpot 6 l|Bread Knife|Salad Bowl|Pepper Mill|Teapot 900 ml|Roasting Tin|Colander",
    "Harbour|Orchard|Sunday|Pantry|Moorland|Bistro|Heritage",
    "Aldous & Finch|Copperline|Tarn|Mabel Grey|Oakhurst",
    "Slate|Cream|Racing Green|Rust|Navy",
    ("Brand", "Product code", "Colour"),
    ("Out of stock", "In stock"),
    "Add to basket",
    "Free delivery over £50.00, otherwise £3.95",
)
DE = Language(
    "de",
    "EUR",
    "Bratpfanne 28 cm|Suppentopf 6 l|Brotmesser|Salatschüssel|Pfeffermühle|Teekanne 900 ml|Bräter|Küchensieb",
    "Alster|Föhr|Sonntag|Landhaus|Allgäu|Bistro|Meister",
    "Brandt & Söhne|Kupferwerk|Lindhof|Grete Mohn|Eichner",
    "Schiefer|Creme|Tannengrün|Rostrot|Nachtblau",
    ("Hersteller", "Artikelnummer", "Farbe"),
    ("Ausverkauft", "Auf Lager"),
    "In den Warenkorb",
    "Versandkostenfrei ab 50,00 €, sonst 4,95 €",
)
JA = Language(
    "ja",
    "JPY",
    "フライパン 28cm|両手鍋 6L|パン切り包丁|サラダボウル|ペッパーミル|急須 400ml|玉子焼き器|水切りざる",
    "みなと|こもれび|匠|まいにち|雪国|ビストロ|伝承",
    "青葉金物|ツバメ工房|北窯|まるみ堂|カシワ製作所",
    "墨黒|生成り|深緑|朱|藍",
    ("メーカー", "商品番号", "カラー"),
    ("在庫なし", "在庫あり"),
    "カートに入れる",
    "5,500円以上で送料無料（通常660円）",
)


@dataclass(frozen=True)
class Item:
    language: Language
    number: int
    title: str
    price: int  # in the currency's smallest unit
    brand: str
    sku: str
    in_stock: bool
    colour: str | None
    lot: int  # decides a page's arm, build and the like
    regular: int | None = None  # the price before a reduction
    yesterday: "Item | None" = None

    @property
    def path(self):
        return f"/goods/{self.number}"

    @property
    def cost(self):
        return self.language.money(self.price)

    @property
    def stock(self):
        return self.language.stock[self.in_stock]

    def truth(self, name):
        return self.language.amount(self.price) if name == "price" else getattr(self, name)


def two_days(kind, seed):
    """Of 40 items, three leave, four arrive, eight change their price and six their stock."""
    chance, language = random.Random(f"{kind.name} {seed}"), kind.language
    names = [f"{series} {good}" for series in language.series.split("|") for good in language.goods.split("|")]

    def priced(units):
        return units * 110 if language is JA else units * 100 + chance.choice((0, 50, 95, 99))

    def repriced(item):
        units = item.price // (110 if language is JA else 100)
        return replace(item, price=priced(units + chance.choice((-5, -3, -2, 2, 4))))

    items = [
        Item(
            language,
            number,
            title,
            priced(chance.randint(14, 130)),
            chance.choice(language.brands.split("|")),
            f"{chance.choice(('KT', 'HW', 'TB'))}-{code}",
            chance.random() > 0.25,
            chance.choice(language.colours.split("|")) if chance.random() > 0.25 else None,
            chance.randrange(10**6),
        )
        for number, title, code in zip(
            chance.sample(range(1000, 9999), 44),
            chance.sample(names, 44),
            chance.sample(range(10000, 99999), 44),
            strict=True,
        )
    ]
    items[0] = replace(items[0], in_stock=True, colour=language.colours.split("|")[0])  # the one that is watched
    first, leaving = items[:40], chance.sample(items[1:40], 3)
    second = [replace(item, yesterday=item) for item in first if item not in leaving]
    for at in chance.sample(range(len(second)), 8):
        second[at] = repriced(second[at])
    for at in chance.sample(range(1, len(second)), 6):
        second[at] = replace(second[at], in_stock=not second[at].in_stock)
    for item in items[40:]:
        second.insert(chance.randrange(1, len(second)), item)
    return first, [kind.overnight(item) for item in second]


def document(item, body, head="", title=None):
    return (
        f'<!DOCTYPE html><html lang="{item.language.code}"><head><meta charset="utf-8">'
        f"<title>{title or item.title} | Kettle Lane</title>{head}</head><body>"
        f'<header><a href="/">Kettle Lane</a><p>{item.language.shipping}</p>'
        f'<a href="/basket">{item.language.money(0)}</a></header>{body}'
        '<footer><a href="/help">FAQ</a><p>© 2025 Kettle Lane</p></footer></body></html>'
    )


def facts(item, row, labels=None, without=()):
    """A row for each of brand, sku and colour that the item has."""
    named = zip(("brand", "sku", "colour"), labels or item.language.labels, strict=True)
    return "".join(
        row.format(label=label, value=escape(value), name=name)
        for name, label in named
        if name not in without and (value := getattr(item, name))
    )


def cards(items, card):
    return "".join(card.format(it=item, brand=escape(item.brand)) for item in items)


def script(data, attributes='type="application/ld+json"'):
    return f"<script {attributes}>{json.dumps(data, ensure_ascii=False)}</script>"


def linked_data(item, **more):
    brand = {"@type": "Brand", "name": item.brand}
    return script({"@context": "https://schema.org", "@type": "Product", "sku": item.sku, "brand": brand} | more)


def original(item, near):
    rows = facts(item, '<li>{label}: <span class="art-{name}">{value}</span></li>')
    return document(
        item,
        f'<div id="article"><h1 class="art-name">{item.title}</h1><p class="art-price">{item.cost}</p>'
        f'<p class="art-stock">{item.stock}</p><ul class="art-facts">{rows}</ul></div>',
    )


def original_list(items, page, last, featured):
    rows = cards(items, '<li><a class="art-link" href="{it.path}">{it.title}</a> {it.cost}</li>')
    onward = f'<a class="pager-next" href="{list_path(page + 1)}">›</a>' if page < last else ""
    return document(items[0], f'<ul id="range">{rows}</ul>{onward}', title="A–Z")


def list_path(page):
    return "/range" if page == 1 else f"/range?page={page}"


def site_file(kind, url, watched):
    crawl = f"start: {url}/range\nlinks:\n  items: {{css: a.art-link}}\n  lists: {{css: a.pager-next}}"
    return f"""\
# Kettle Lane
{f"pages: {url}{watched.path}" if kind.watched else crawl}
currency: {kind.language.currency}
fetch: {{delay: 0, timeout: 5, retry: {{attempts: 1}}}}
fields:
  title: {{css: h1.art-name}}
  price: {{css: .art-price, type: price}}  # with tax
  brand:
    css: .art-brand
  sku: //span[@class='art-sku']
  in_stock: {{css: .art-stock, type: stock}}
  colour: {{css: .art-colour, required: false}}
"""


@dataclass(frozen=True)
class Kind:
    name: str
    language: Language
    page: Callable = original  # from an item and three others to HTML
    listing: Callable = original_list
    overnight: Callable = lambda item: item  # what else happens to each item
    gone: tuple[str, ...] = ()  # fields that the new pages do not settle
    watched: bool = False

    @property
    def links(self):
        return self.listing is not original_list


def pages(kind, items, new):
    """The shop on one day: item pages by path, and list pages by path."""
    page, listing = (kind.page, kind.listing) if new else (original, original_list)
    goods = {
        item.path: page(item, random.Random(item.lot).sample([one for one in items if one is not item], 3))
        for item in items
    }
    parts = [items[at : at + PER_PAGE] for at in range(0, len(items), PER_PAGE)]
    return goods, {list_path(n): listing(part, n, len(parts), items[5:8]) for n, part in enumerate(parts, 1)}


def utility_classes(item, near):
    """No class means anything, a badge shifts positions on some pages, and other items share the classes."""
    badge = '<p class="text-sm font-medium">Staff pick</p>' if item.lot % 3 == 0 else ""
    rows = facts(
        item,
        '<div class="flex justify-between py-2"><span class="text-gray-500">{label}</span>'
        '<span class="font-medium">{value}</span></div>',
    )
    others = cards(
        near,
        '<a class="block p-2" href="{it.path}"><p class="text-sm">{it.title}</p>'
        '<p class="mt-2 font-semibold">{it.cost}</p></a>',
    )
    return document(
        item,
        f'<main class="mx-auto max-w-6xl"><div class="flex flex-col md:w-1/2">{badge}'
        f'<h1 class="text-3xl font-semibold">{item.title}</h1><p class="mt-2 text-2xl font-semibold">{item.cost}</p>'
        f'<p class="mt-1 text-sm text-{"green" if item.in_stock else "red"}-700">{item.stock}</p>'
        f'<div class="mt-6 divide-y">{rows}</div></div><div class="grid grid-cols-3">{others}</div></main>',
    )


def hashed_modules(item, near):
    """Pages come from the caches of many builds, and each build has its own hashes."""

    def named(name):
        return f'class="{name}__{sha256(f"{name}{item.lot % 17}".encode()).hexdigest()[:5]}"'

    rows = facts(item, f"<dt {named('Specs_term')}>{{label}}</dt><dd {named('Specs_value')}>{{value}}</dd>")
    others = cards(
        near[: item.lot % 4],
        f'<a {named("Tile_root")} href="{{it.path}}">{{it.title}}<div {named("Tile_price")}>{{it.cost}}</div></a>',
    )
    return document(
        item,
        f"<div {named('Layout_main')}><div {named('Shelf_root')}>{others}</div><div {named('BuyBox_root')}>"
        f"<h1 {named('BuyBox_title')}>{item.title}</h1><div {named('BuyBox_price')}>{item.cost}</div>"
        f"<div {named('BuyBox_delivery')}>{item.stock}</div></div><dl {named('Specs_root')}>{rows}</dl></div>",
    )


def data_only(item, near):
    """An empty shell. Brand and code are in JSON-LD, and the rest in the app's state, with prices in pence."""

    def record(one):
        pricing = {"gross": one.price, "net": round(one.price / 1.2), "currency": "GBP"}
        look = {"colour": one.colour} if one.colour else {}
        return {"id": one.number, "name": one.title, "pricing": pricing, "listed": True, "buyable": one.in_stock} | look

    state = {"props": {"pageProps": {"related": [record(one) for one in near], "article": record(item)}}}
    body = '<div id="__next"></div>' + script(state, 'id="__NEXT_DATA__" type="application/json"')
    return document(item, body, linked_data(item, name=item.title), title="Shop")


def split_price(item, near):
    """Euros and cents are separate elements with no mark between them, and titles now begin with the brand."""
    rows = facts(item, "<tr><td>{label}</td><td>{value}</td></tr>", ("Marke", "Art.-Nr.", "Farbton"))
    return document(
        item,
        f'<main><h1 class="headline">{escape(item.title)}</h1><div class="tag"><span class="tag-figure">'
        f'<span class="tag-whole">{item.price // 100}</span><sup class="tag-cents">{item.price % 100:02}</sup>'
        '<span class="tag-sign">€</span></span><small>inkl. 19 % MwSt., zzgl. 4,95 € Versand</small></div>'
        f'<p class="ampel">{"Sofort lieferbar" if item.in_stock else "Derzeit nicht lieferbar"}</p>'
        f'<table class="daten">{rows}</table></main>',
    )


def tax_excluded_beside(item, near):
    """The old class now holds the price without tax, and some titles have gained a slogan."""
    rows = facts(item, "<tr><th>{label}</th><td>{value}</td></tr>", ("ブランド", "品番", "色"))
    stock = f"残り{item.lot % 9 + 1}点" if item.in_stock else "売り切れ"
    return document(
        item,
        f'<main><h2 class="goods-ttl">{item.title}</h2><div class="kakaku">'
        f'<p><span class="art-price">¥{item.price * 10 // 11:,}</span><small>（税抜）</small></p>'
        f'<p><span class="zeikomi">¥{item.price:,}</span><small>（税込）</small></p>'
        f'<p class="point">{item.price // 100}ポイント進呈</p></div><p class="zaiko">{stock}</p>'
        f'<table class="shiyou">{rows}</table></main>',
    )


def reduced(item, percent):
    return replace(item, price=item.price * (100 - percent) // 100, regular=item.price)


def site_wide_sale(item, near):
    """Everything is reduced, so yesterday's price is on nearly every page: labelled, and no longer the price."""
    rows = facts(item, "<p><b>{label}:</b> {value}</p>")
    money = item.language.money
    return document(
        item,
        f'<p class="banner">Spring sale: 20% off everything</p><main><h1>{item.title}</h1><div class="deal">'
        f'<p>Was <span class="deal-a">{money(item.regular)}</span></p>'
        f'<p>Now <span class="deal-b">{item.cost}</span></p>'
        f'<p>You save <span class="deal-c">{money(item.regular - item.price)}</span></p></div>'
        f'<p class="availability">{item.stock}</p><section class="details">{rows}</section></main>',
    )


def regular_or_sale(item, near):
    """Reduced items have other price elements than the rest, and only the button tells the stock."""
    price = f'<span class="money-regular">{item.cost}</span>'
    if item.regular:
        price = f'<s class="money-regular">{item.language.money(item.regular)}</s><b class="money-sale">{item.cost}</b>'
    rows = facts(item, "<dt>{label}</dt><dd>{value}</dd>", without=("brand",))
    others = cards(near, '<li><a href="{it.path}">{it.title}</a><span class="money-regular">{it.cost}</span></li>')
    return document(
        item,
        f'<main><section class="info"><p class="vendor">{escape(item.brand)}</p><h1>{item.title}</h1>'
        f'<div class="money">{price}</div><form action="/basket"><button type="button">Save for later</button>'
        f'<button name="add"{"" if item.in_stock else " disabled"}>{item.language.buy}</button></form>'
        f'<dl>{rows}</dl></section><ul class="also">{others}</ul></main>',
    )


def member_price(item, near):
    """The members' price comes first, and equals the real one on most items. An instalment follows."""
    member = item.price * 95 // 100 if item.lot % 3 == 0 else item.price
    lines = {"会員価格": member, "販売価格": item.price, "3回払い 月々": item.price // 3}
    prices = "".join(
        f'<div class="line"><span class="line-name">{name}</span><span class="line-yen">{yen:,}円</span></div>'
        for name, yen in lines.items()
    )
    return document(
        item,
        f'<main><h1 class="shohin">{item.title}</h1><div class="lines">{prices}</div>'
        f'<span class="label-zaiko">{item.stock}</span><p class="setsumei">'
        f"{facts(item, '【{label}】{value}<br>')}</p></main>",
    )


def stale_structured_data(item, near):
    """The JSON-LD is a day behind, so it agrees with yesterday better than the page does."""
    cached = item.yesterday or item
    offer = {
        "@type": "Offer",
        "price": f"{cached.truth('price'):.2f}",
        "priceCurrency": "EUR",
        "availability": f"https://schema.org/{'InStock' if cached.in_stock else 'OutOfStock'}",
    }
    rows = facts(item, '<li class="merkmal"><span>{label}</span><span>{value}</span></li>')
    return document(
        item,
        f'<main><h1>{item.title}</h1><div class="kaufen"><strong class="betrag">{item.cost}</strong>'
        f'<em class="bestand">{item.stock}</em></div><ul>{rows}</ul></main>',
        linked_data(item, name=item.title, offers=offer),
    )


def three_arms(item, near):
    """The old design and two new ones, side by side. A class that is the price in one is a bundle in the other."""
    if item.lot % 3 == 0:
        return original(item, near)
    if item.lot % 3 == 1:
        body = (
            f'<main class="calm"><h1 class="calm-title">{item.title}</h1><div class="calm-buy">'
            f'<span class="amount">{item.cost}</span><span class="calm-status">{item.stock}</span></div>'
            f"<table>{facts(item, '<tr><th>{label}</th><td>{value}</td></tr>')}</table></main>"
        )
    else:
        body = (
            f'<main class="bold"><h2 class="hero-name">{item.title}</h2><p class="hero-cost">{item.cost}</p>'
            f'<p class="hero-stock">{item.stock}</p><aside class="bundle">Together with {near[0].title}: '
            f'<span class="amount">{item.language.money(item.price + near[0].price)}</span></aside>'
            + facts(item, '<i data-fact="{name}">{value}</i>')
            + "</main>"
        )
    return document(item, body)


def swapped_classes(item, near):
    """Nothing goes missing, but brand and code have each other's class."""
    page = original(item, near)
    return page.replace("art-brand", "art-was").replace("art-sku", "art-brand").replace("art-was", "art-sku")


def gone_but_echoed(item, near):
    """Code and colour are gone, though other items show theirs. A breadcrumb and "recently viewed" echo the item."""
    seen = near[:2]
    seen.insert(0 if item.lot % 5 else 2, item.yesterday or item)
    recent = cards(
        seen,
        '<li><a class="name" href="{it.path}">{it.title}</a><span class="maker">{brand}</span>'
        '<span class="cost">{it.cost}</span></li>',
    )
    others = cards(near, '<li><a href="{it.path}">{it.title}</a><span class="code">{it.sku}</span></li>')
    colours = "".join(f"<li>{colour}</li>" for colour in item.language.colours.split("|"))
    crumb = item.title if len(item.title) < 22 else f"{item.title[:20]}…"
    return document(
        item,
        f'<nav class="crumbs"><a href="/range">Kitchen</a><span class="name">{crumb}</span></nav>'
        f'<nav><h3>Shop by colour</h3><ul class="colour">{colours}</ul></nav>'
        f'<div class="recent"><h3>Recently viewed</h3><ul>{recent}</ul></div>'
        f'<div class="pdp"><h1 class="name">{item.title}</h1><a class="maker" href="/makers">{escape(item.brand)}</a>'
        f'<span class="cost">{item.cost}</span><span class="supply">{item.stock}</span></div>'
        f'<div class="spares"><h3>Goes well with</h3><ul>{others}</ul></div>',
    )


def tiled_list(items, page, last, featured):
    """Tiles have links to reviews and wish lists, one is an advertisement, and the pager's links look alike."""
    tiles = cards(
        items,
        '<article class="kachel"><a href="/merkzettel?add={it.number}">♡</a><h3><a href="{it.path}">{it.title}</a></h3>'
        '<a href="{it.path}/bewertungen">Bewertungen</a><p>{it.cost}</p></article>',
    )
    advertisement = '<article class="kachel werbung"><h3><a href="/ratgeber/pfannen">Ratgeber</a></h3></article>'
    top = cards(featured, '<a class="tipp" href="{it.path}">{it.title}</a>')
    steps = [(page - 1, "Zurück")] * (page > 1) + [(page + 1, "Weiter")] * (page < last)
    pager = "".join(f'<a class="knopf" href="{list_path(n)}">{word}</a>' for n, word in steps)
    return document(
        items[0],
        f'<aside>{top}</aside><main><a class="knopf" href="/newsletter">Newsletter</a>'
        f'<div class="raster">{advertisement}{tiles}</div><nav class="seiten">{pager}</nav></main>',
        title="Sortiment",
    )


def one_watched_page(item, near):
    """One page and one earlier day, with a recommended price and other items beside it."""
    others = cards(near, '<li><a href="{it.path}">{it.title}</a><span class="mini-price">{it.cost}</span></li>')
    return document(
        item,
        f'<main><div class="product"><h1 class="product-title">{item.title}</h1>'
        f'<p class="product-rrp">RRP <del>{item.language.money(item.price + 1500)}</del></p>'
        f'<p class="product-price">{item.cost}</p><p class="product-stock">{item.stock}</p>'
        f"<dl>{facts(item, '<dt>{label}</dt><dd>{value}</dd>')}</dl></div>"
        f"<aside><h2>You may also like</h2><ul>{others}</ul></aside></main>",
    )


def _kind(page, language, **options):
    return Kind(page.__name__, language, page, **options)


KINDS = {
    kind.name: kind
    for kind in (
        _kind(utility_classes, EN),
        _kind(hashed_modules, DE),
        _kind(data_only, EN),
        _kind(split_price, DE, overnight=lambda it: replace(it, title=f"{it.brand} {it.title}")),
        _kind(
            tax_excluded_beside,
            JA,
            overnight=lambda it: replace(it, title=f"【新生活】{it.title}") if it.lot % 3 == 0 else it,
        ),
        _kind(site_wide_sale, EN, overnight=lambda it: reduced(it, 20)),
        _kind(regular_or_sale, EN, overnight=lambda it: reduced(it, 15) if it.lot % 4 == 0 else it),
        _kind(member_price, JA),
        _kind(stale_structured_data, DE),
        _kind(three_arms, EN),
        _kind(swapped_classes, JA),
        _kind(gone_but_echoed, EN, gone=("sku", "colour")),
        Kind("tiled_list", DE, listing=tiled_list),
        _kind(one_watched_page, EN, watched=True),
    )
}
