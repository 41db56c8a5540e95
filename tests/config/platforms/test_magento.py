import json
import re

import pytest

from tests.config.platforms.drafted import crawled
from tests.shop import Answer


def framed(main, kind=""):
    return f"""<!DOCTYPE html><html lang="en"><title>Kiln</title><body class="{kind}">
    <script type="text/x-magento-init">{{"*": {{}}}}</script>
    <nav class="navigation"><a href="/table.html">Table</a><a href="/table/cups.html">Cups</a>
    <a href="/customer/account/login/">Sign in</a><a href="/stores/store/switch/">Deutsch</a></nav>
    <main><div class="column main">{main}</div></main></body></html>"""


def offer(number, name, price, regular=None, most=None, stock="IN_STOCK", image="placeholder/image.jpg"):
    def money(value):
        return {"value": value, "currency": "EUR" if value else None}

    least = {"final_price": money(price), "regular_price": money(regular or price)}
    return {
        "id": number,
        "sku": f"K{number}",
        "name": name,
        "stock_status": stock,
        "image": {"url": f"https://kiln.example/media/{image}"},
        "price_range": {"minimum_price": least, "maximum_price": {"final_price": {"value": most or price}}},
    }


def listed(kind, fields, **more):
    return {"__typename": f"{kind}Product", "url_key": fields["name"].lower(), "url_suffix": ".html"} | fields | more


def size(label, fields):
    return {"attributes": [{"label": "Blue"}, {"label": label}], "product": fields}


SIZES = [size("S", offer(31, "Apron-S", 20, 25)), size("L", offer(32, "Apron-L", 30, stock="OUT_OF_STOCK"))]
CATALOGUE = [
    [
        listed("Simple", offer(1, "Mug", 12.5, 15, image="mug.jpg")),
        listed("Simple", offer(2, "Jug", 40, stock="OUT_OF_STOCK"), url_suffix=None),
        listed("Configurable", offer(3, "Apron", 20, 25, 30, image="apron.jpg"), variants=SIZES),
    ],
    [
        listed("Bundle", offer(4, "Kit", 10, 12, 90)),
        listed("Grouped", offer(5, "Plates", 8), items=[{"product": offer(51, "Side plate", 8)}, {"product": None}]),
        listed("Simple", offer(6, "Kiln", None)),
    ],
]


def graphql(visit):
    query = json.loads(visit.body)["query"]
    assert query.count("{") == query.count("}")
    page = int(re.search(r"currentPage: (\d+)", query)[1])
    if page > len(CATALOGUE):
        reply = {"errors": [{"message": "There is no such page."}], "data": {"products": None}}
    else:
        reply = {"data": {"products": {"total_count": 6, "items": CATALOGUE[page - 1]}}}
    return Answer(json.dumps(reply), headers={"Content-Type": "application/json"})


def test_the_api_gives_products_and_their_variants(home, shop):
    shop.routes = {"/": framed("<h1>Welcome</h1>"), "/graphql": graphql}
    assert crawled(home, shop, "magento", "title", "variant", "price", "list_price", "in_stock") == {
        "K1": ("Mug", None, 12.5, 15, True),
        "K2": ("Jug", None, 40, None, False),
        "K31": ("Apron", "Blue / S", 20, 25, True),
        "K32": ("Apron", "Blue / L", 30, None, False),
        "K4": ("Kit", None, None, None, True),
        "K51": ("Plates", "Side plate", 8, None, True),
        "K6": ("Kiln", None, None, None, True),
    }
    rows = {row["fields"]["sku"]: row for row in home.items()}
    assert [rows[sku]["url"] for sku in ("K2", "K31")] == [f"{shop.url}/jug", f"{shop.url}/apron.html"]
    assert [rows[sku]["fields"]["image"] for sku in ("K2", "K31")] == [None, "https://kiln.example/media/apron.jpg"]
    assert rows["K1"]["fields"]["price"]["currency"] == "EUR"
    assert not home.rows("page_log")


def amount(kind, value, label=""):
    return f"""<span class="price-container"><span class="price-label">{label}</span>
    <span data-price-amount="{value}" data-price-type="{kind}" class="price-wrapper">
    <span class="price">${value:.2f}</span></span></span>"""


def page(number, name, price, old=None, sizes=(), sold_out=False, kind="simple"):
    box = amount("finalPrice", price, "As low as" if sizes else "Special Price" if old else "")
    box += f'<span class="old-price">{amount("oldPrice", old, "Regular Price")}</span>' if old else ""
    prices = {str(n): {"oldPrice": {"amount": 99}, "finalPrice": {"amount": one}} for n, one in enumerate(sizes)}
    options = [{"id": f"1{n}", "label": label} for n, label in zip(prices, "SL", strict=False)]
    config = {"optionPrices": prices, "prices": {"finalPrice": {"amount": price}}, "productId": str(number)}
    config |= {"attributes": {"7": {"options": options}}, "index": {n: {"7": f"1{n}"} for n in prices}}
    config |= {"salable": {"7": {"10": ["0"]}}, "sku": {n: f"K{number}-{n}" for n in prices}}
    script = json.dumps({"#product_addtocart_form": {"configurable": {"spConfig": config}}}, separators=(",", ":"))
    return framed(
        f"""<div class="product-info-main"><h1 class="page-title"><span class="base">{name}</span></h1>
        <div class="product-info-price"><div class="price-box price-final_price">{box}</div>
        <div class="product attribute sku"><div class="value" itemprop="sku">K{number}</div></div></div>
        <form id="product_addtocart_form" action="/checkout/cart/add/product/{number}/" method="post">
        <input type="hidden" name="product" value="{number}">
        {f'<script type="text/x-magento-init">{script}</script>' if sizes else ""}
        {"" if sold_out else '<button id="product-addtocart-button">Buy</button>'}</form></div>
        <table><tr><th>Manufacturer</th><td data-th="Manufacturer">Oribe</td></tr></table>
        <div class="block related">{amount("finalPrice", 3)}{amount("oldPrice", 300)}</div>""",
        f"catalog-product-view page-product-{'configurable' if sizes else kind}",
    )


def category(paths, total, onward=""):
    cards = "".join(
        f'<li><a class="product-item-link" href="{path}">See</a><a href="/wishlist/index/add/">Keep</a></li>'
        for path in paths
    )
    pages = f'<div class="pages"><a class="action next" href="{onward}">Next</a></div>' if onward else ""
    return framed(f'<p id="toolbar-amount"><span>{total}</span> Items</p><ol>{cards}</ol>{pages}')


@pytest.mark.parametrize("closed", [Answer("", 403), Answer('{"errors": [{"message": "Closed."}]}')])
def test_pages_are_read_where_the_api_is_closed(home, shop, closed):
    products = {
        "/mug.html": page(1, "Mug", 12.5, 15),
        "/jug.html": page(2, "Jug", 40, sold_out=True),
        "/apron.html": page(3, "Apron", 20, sizes=(20, 20.5)),
        "/smock.html": page(4, "Smock", 35, 99, sizes=(35, 35)),
        "/plates.html": page(5, "Plates", 8, kind="grouped"),
    }
    paths = list(products)
    shop.routes = products | {
        "/": framed("<h1>Welcome</h1>"),
        "/graphql": closed,
        "/table.html": category(paths[:3], 5, "/table.html?p=2&product_list_order=name"),
        "/table.html?p=2": category(paths[3:], 5),
        "/table/cups.html": category(["/table/cups/mug.html"], 1),
        "/table/cups/mug.html": products["/mug.html"],
    }
    assert crawled(home, shop, "magento-pages", "title", "price", "list_price", "in_stock", "brand") == {
        "K1": ("Mug", 12.5, 15, True, "Oribe"),
        "K2": ("Jug", 40, None, False, "Oribe"),
        "K3-0": ("Apron", 20, 99, True, "Oribe"),
        "K3-1": ("Apron", 20.5, 99, False, "Oribe"),
        "K4-0": ("Smock", 35, 99, True, "Oribe"),
        "K4-1": ("Smock", 35, 99, False, "Oribe"),
        "K5": ("Plates", None, None, True, "Oribe"),
    }
    assert {row["fields"]["variant"] for row in home.items()} == {None, "S", "L"}
    assert set(shop.paths()) <= {*shop.routes, "/robots.txt"}
