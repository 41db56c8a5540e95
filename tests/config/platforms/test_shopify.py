import json
from decimal import Decimal

import pytest

from teiten.authoring.drafting.draft import draft_site
from teiten.errors import CrawlError
from tests.shop import Answer

API = "/products.json?limit=250&page="
JSON = {"Content-Type": "application/json"}
HEAD = '<!DOCTYPE html><html lang="en"><link rel="stylesheet" href="/cdn/shop/t/2/assets/base.css">'
PASSWORD = f'{HEAD}<h1>Opening soon</h1><form method="post" action="/password"><input type="password"></form>'
# Each variant is its title, price, price before, whether it is available, and code.
PRODUCTS = {
    "Mug": [("Default Title", "18.00", "24.00", True, "MUG-1")],
    "Bowl": [("Default Title", "1250.00", "0.00", False, "BOWL-1")],
    "Apron": [("S / Red", "30.00", "40.00", True, "APR-S"), ("L / Red", "35.00", None, False, "APR-L")],
    "Jug": [("Default Title", "9.50", None, True, "JUG-1")],
}
OFFERS = {
    ("Mug", None): (18, 24, True, "MUG-1"),
    ("Bowl", None): (1250, None, False, "BOWL-1"),
    ("Apron", "S / Red"): (30, 40, True, "APR-S"),
    ("Apron", "L / Red"): (35, None, False, "APR-L"),
    ("Jug", None): (Decimal("9.5"), None, True, "JUG-1"),
}


def listed(title, variants):
    number = int.from_bytes(title.encode()[-4:])
    names = ("title", "price", "compare_at_price", "available", "sku")
    return {
        "id": number,
        "title": title,
        "handle": title.lower(),
        "vendor": "Kiln",
        "product_type": "",
        "variants": [
            {"id": number * 10 + n, "featured_image": None, **dict(zip(names, one, strict=True))}
            for n, one in enumerate(variants)
        ],
        "images": [{"src": f"https://cdn.example/{title}.jpg"}],
    }


def product_page(title, variants, product_json):
    """Every theme has structured data, and some have the product's JSON too, which counts in cents."""
    product = listed(title, variants)
    members = [
        {
            "@type": "Product",
            "name": title if name == "Default Title" else f"{title} - {name}",
            "sku": sku,
            "offers": {
                "@type": "Offer",
                "price": price,
                "priceCurrency": "CAD",
                "availability": f"http://schema.org/{'InStock' if available else 'OutOfStock'}",
                "url": f"/products/{title.lower()}?variant={one['id']}",
            },
        }
        for (name, price, _, available, sku), one in zip(variants, product["variants"], strict=True)
    ]
    data = {"@type": "ProductGroup", "name": title, "hasVariant": members} if members[1:] else members[0]
    data |= {"@context": "http://schema.org/", "brand": {"@type": "Brand", "name": "Kiln"}}
    for one in product["variants"]:
        one |= {name: one[name] and int(Decimal(one[name]) * 100) for name in ("price", "compare_at_price")}
    _, price, before, available, _ = variants[0]
    on_sale, label = Decimal(before or 0) > Decimal(price), '<span class="visually-hidden">{} price</span>'.format
    button = '<button name="add">Add to cart</button>' if available else "<button disabled>Sold out</button>"
    return (
        f'{HEAD}<title>{title}</title><script type="application/ld+json">{json.dumps(data)}</script><main>'
        f'<div class="product__title"><h1>{title}</h1></div>'
        f'<div class="price{" price--on-sale" * on_sale}"><div class="price__regular">{label("Regular")}'
        f'<span class="price-item price-item--regular">${price}</span></div><div class="price__sale">{label("Regular")}'
        f'<s class="price-item price-item--regular">{f"${before}" if before else ""}</s>{label("Sale")}'
        f'<span class="price-item price-item--sale">${price}</span></div></div>'
        f'<form method="post" action="/cart/add">{button}</form><a href="/cart/1:1">Buy now</a></main>'
        + f'<script type="application/json">{json.dumps(product)}</script>'
        * product_json
    )


def serve_api(shop, products, end=None):
    rows = [listed(*one) for one in products.items()]
    pages = [Answer(json.dumps({"products": rows[n : n + 2]}), headers=JSON) for n in range(0, len(rows), 2)]
    pages.append(end or Answer('{"products": []}', headers=JSON))
    shop.routes |= {f"{API}{n}": page for n, page in enumerate(pages, 1)}


def open_shop(shop, product_json=True):
    paths = [f"/products/{title.lower()}" for title in PRODUCTS]
    maps = {
        "/sitemap_products_1.xml?from=1&to=2": ["/", *paths[:2]],
        "/sitemap_products_2.xml?from=3&to=4": paths[2:],
        "/sitemap_collections_1.xml?from=1&to=9": ["/collections/all"],
        "/fr/sitemap_products_1.xml?from=1&to=4": [f"/fr{path}" for path in paths],
    }

    def xml(root, tag, paths):
        entries = "".join(f"<{tag}><loc>{shop.url}{path.replace('&', '&amp;')}</loc></{tag}>" for path in paths)
        return f'<?xml version="1.0" encoding="UTF-8"?><{root}>{entries}</{root}>'

    shop.routes = {path: xml("urlset", "url", some) for path, some in maps.items()}
    shop.routes |= {"/": f"{HEAD}<h1>Kiln</h1>", "/sitemap.xml": xml("sitemapindex", "sitemap", maps)}
    shop.routes |= {f"/products/{one[0].lower()}": product_page(*one, product_json) for one in PRODUCTS.items()}
    serve_api(shop, PRODUCTS)


def drafted(home, shop):
    home.write(draft_site(home, shop.url + "/").text)
    return home.site().platform


def offers(home):
    return {
        (one["title"], one["variant"]): (
            one["price"]["amount"],
            one["list_price"] and one["list_price"]["amount"],
            one["in_stock"],
            one["sku"],
        )
        for one in (row["fields"] for row in home.items())
    }


def assert_read(home, shop, expected):
    home.run()
    assert offers(home) == expected
    for row in home.items():
        assert row["url"] == f"{shop.url}/products/{row['fields']['title'].lower()}"
        assert (row["fields"]["price"]["currency"], row["fields"]["brand"]) == ("CAD", "Kiln")
    assert not shop.paths("/cart") + shop.paths("/fr/products") + shop.paths("/collections")


def test_the_api_gives_every_offer_in_the_currency_of_the_pages(home, shop):
    open_shop(shop)
    assert drafted(home, shop) == "shopify"
    shop.reset()
    assert_read(home, shop, OFFERS)
    assert sorted(shop.paths("/products/")) == [f"/products/{name}" for name in ("apron", "bowl", "jug", "mug")]


def test_a_default_title_beside_other_variants_is_one_of_them(home, shop):
    serve_api(shop, {"Tray": [("Default Title", "1.250", "9.000", True, "T-1"), ("Oak", "2.500", None, True, "")]})
    home.write({"platform": "shopify", "start": shop.url, "currency": "KWD"})
    home.run()
    assert offers(home) == {
        ("Tray", "Default Title"): (Decimal("1.25"), 9, True, "T-1"),
        ("Tray", "Oak"): (Decimal("2.5"), None, True, None),
    }


def test_products_past_the_limit_stay_and_the_list_is_never_complete(home, shop):
    def newest_first(newest, oldest):
        return {f"Cup{n}": PRODUCTS["Jug"] for n in range(newest, oldest - 1, -1)}

    home.write({"platform": "shopify", "start": shop.url, "currency": "CAD"})
    serve_api(shop, newest_first(5, 1))
    home.run(1)
    too_far = Answer('{"errors": "too far"}', 400, JSON)
    for today, newest in enumerate([7, 7, 7, 8, 8], 2):
        serve_api(shop, newest_first(newest, newest - 5), too_far)
        outcomes = home.run(today)
        assert "may go on" in str(outcomes["fetch"]), today
        assert len(home.items()) == newest


@pytest.mark.parametrize(
    "closed",
    [
        {"/robots.txt": "User-agent: *\nDisallow: /products.json"},
        {f"{API}1": Answer("", 302, {"Location": "/password"}), "/password": PASSWORD},
        {f"{API}1": Answer("", 401)},
    ],
    ids=["robots", "password", "401"],
)
def test_a_closed_api_gives_way_to_the_pages(home, shop, closed):
    open_shop(shop)
    shop.routes |= closed
    assert drafted(home, shop) == "shopify-pages"
    assert_read(home, shop, OFFERS)
    assert len(shop.paths(API)) == ("/robots.txt" not in closed)


def test_variants_in_structured_data_take_no_list_price_from_the_page(home, shop):
    open_shop(shop, product_json=False)
    home.write({"platform": "shopify-pages", "start": shop.url})
    assert_read(home, shop, OFFERS | {("Apron", "S / Red"): (30, None, True, "APR-S")})


def test_a_shop_behind_its_password_gives_no_file(home, shop):
    shop.routes, shop.fallback = {"/password": PASSWORD, "/robots.txt": ""}, Answer("", 302, {"Location": "/password"})
    with pytest.raises(CrawlError, match=r"/password answers with a page in place of data"):
        draft_site(home, shop.url + "/")
    assert home.sites.names() == []


def test_a_shop_too_large_for_the_api_is_not_drafted_with_it(home, shop):
    def answer(visit):
        if not visit.path.startswith(API):
            return Answer("no such page", 404)
        products = [listed(f"N{visit.path.removeprefix(API)}", PRODUCTS["Mug"])]
        return Answer(json.dumps({"products": products}), headers=JSON)

    shop.routes["/"], shop.fallback = f"{HEAD}<h1>Kiln</h1>", answer
    with pytest.raises(CrawlError, match=r"more products than its API gives.*shopify-pages does not fit"):
        draft_site(home, shop.url)
    assert len(shop.visits) <= 60
