"""One range of items, in the markup of several kinds of shop."""

import json
from dataclasses import dataclass

NAMES = ("Mug", "Teapot", "Bowl", "Plate", "Jug", "Vase")
COLOURS = ("Amber", "Indigo", "Moss", "Slate")
PER_PAGE = 8


@dataclass(frozen=True)
class Item:
    number: int

    def __getattr__(self, name):
        n = self.number
        return {
            "title": f"{COLOURS[n % 4]} {NAMES[n // 4 % 6]}",
            "price": 1200 + 130 * n,
            "was": 5000 + 100 * n if n % 3 == 0 else None,
            "sku": f"KT-{4100 + 7 * n}",
            "brand": ("Kiln & Co", "Hasami", "Terra")[n % 3],
            "clay": ("Stoneware", "Porcelain")[n % 2],
            "in_stock": n % 4 != 2,
            "path": f"/goods/{n}",
        }[name]


ITEMS = [Item(n) for n in range(1, 21)]


def json_ld(item, price):
    availability = "https://schema.org/" + ("InStock" if item.in_stock else "OutOfStock")
    offer = {"@type": "Offer", "price": price, "priceCurrency": "JPY", "availability": availability}
    data = {"@type": "Product", "name": item.title, "sku": item.sku, "brand": {"name": item.brand}, "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def wording(item):
    return "In stock" if item.in_stock else "Sold out"


def japanese_table(item):
    rows = [("送料", "550円")] * (item.number % 2) + [
        ("販売価格", f"{item.price:,}円（税込）"),
        ("品番", item.sku),
        ("ブランド", item.brand),
        ("素材", item.clay),
        ("在庫", "在庫あり" if item.in_stock else "売り切れ"),
    ]
    cells = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in rows)
    return f"<table><tr><td><h1>{item.title}</h1><table>{cells}</table></td></tr></table>"


def utility_classes(item):
    was = f'<span class="line-through text-gray-400">¥{item.was:,}</span>' if item.was else ""
    return (
        f'<div class="mx-auto flex"><h1 class="text-2xl font-bold">{item.title}</h1><div class="mt-2 flex">{was}'
        f'<span class="text-xl">¥{item.price:,}</span></div><button class="px-4 py-2">Add to cart</button></div>'
    )


def hashed_classes(item):
    return (
        f'<div class="css-1x2y3z"><h1 class="sc-bdVaJa kXbQzP">{item.title}</h1>'
        f'<span class="Price_amount__x7Kq2">¥{item.price:,}</span><p class="css-9a8b7c">SKU: {item.sku}</p></div>'
    )


def json_ld_only(item):
    return f'{json_ld(item, item.price)}<div id="app"></div>'


def lying_json_ld(item):
    return (
        f'{json_ld(item, item.was or item.price)}<main><h1>{item.title}</h1><p class="price">¥{item.price:,}</p>'
        f'<p class="stock">{wording(item)}</p><button>Add to cart</button></main>'
    )


def noisy(item):
    others = "".join(card(ITEMS[(item.number + step) % 20]) for step in range(1, 4))
    was = f'<del class="price">¥{item.was:,}</del>' if item.was else ""
    state = "in-stock" if item.in_stock else "sold-out"
    return (
        f'<div class="recommended"><ul>{others}</ul></div><section class="detail" id="product-{item.number}">'
        f'<h1 class="name">{item.title}</h1>{was}<span class="price">¥{item.price:,}</span>'
        f'<p class="stock {state}">{wording(item)}</p>'
        f"<ul><li>SKU: {item.sku}</li><li>Clay: {item.clay}</li></ul></section>"
    )


def card(item):
    was = f"<del>¥{item.was:,}</del>" if item.was else ""
    return (
        f'<li class="card"><a href="{item.path}"><img src="/i/{item.number}.jpg"></a>'
        f'<a href="/brand/{item.number % 3}">'
        f'{item.brand}</a><h3 class="name"><a href="{item.path}">{item.title}</a></h3>'
        f'{was}<span class="price">¥{item.price:,}</span></li>'
    )


def cards(items, onward):
    return f'<ul class="goods">{"".join(map(card, items))}</ul>' + f'<a rel="next" href="{onward}">More</a>' * bool(
        onward
    )


def table_rows(items, onward):
    rows = "".join(f'<tr><td><a href="{one.path}">{one.title}</a></td><td>{one.price:,}円</td></tr>' for one in items)
    return f"<table>{rows}</table>" + f'<center><a href="{onward}">次へ</a></center>' * bool(onward)


def nameless_tiles(items, _):
    tiles = "".join(
        f'<a class="block css-4f5g6h" href="{one.path}"><img src="/i.jpg"><p>{one.title}</p><p>¥{one.price:,}</p></a>'
        for one in items
    )
    numbers = "".join(f'<a class="px-2" href="/list?page={n}">{n}</a>' for n in (1, 2, 3))
    return f'<div class="grid gap-4">{tiles}</div><div class="flex">{numbers}</div>'


LAYOUTS = {
    "japanese table": (table_rows, japanese_table),
    "utility classes": (nameless_tiles, utility_classes),
    "hashed classes": (nameless_tiles, hashed_classes),
    "json-ld only": (cards, json_ld_only),
    "lying json-ld": (cards, lying_json_ld),
    "noisy": (cards, noisy),
}


def framed(body):
    menu = "".join(f'<li><a href="/c/{n}">Range {n}</a></li>' for n in range(25))
    return (
        f"<!DOCTYPE html><title>Kiln shop</title><body><header><p>Free delivery over ¥9,000</p>"
        f"<nav><ul>{menu}</ul></nav>"
        f'</header>{body}<footer><a href="/about">About</a><a href="/terms">Terms</a></footer>'
    )


def open_shop(shop, layout):
    """Returns the address of its first list page."""
    listing, detail = LAYOUTS[layout]
    shop.routes = {item.path: framed(detail(item)) for item in ITEMS}
    best = f"<aside><h2>Best sellers</h2><ul>{''.join(map(card, ITEMS[:3]))}</ul></aside>" * (layout == "noisy")
    for number in (1, 2, 3):
        items = ITEMS[(number - 1) * PER_PAGE : number * PER_PAGE]
        body = listing(items, f"/list?page={number + 1}" if number < 3 else None)
        shop.routes[f"/list?page={number}"] = framed(f"{best}<h1>Tableware</h1>{body}")
    shop.routes["/list"] = shop.routes["/list?page=1"]
    return f"{shop.url}/list"
