import json
from decimal import Decimal

from teiten.authoring.drafting.draft import draft_site
from tests.shop import Answer

HEAD = '<!DOCTYPE html><html lang="en"><link href="https://cdn11.bigcommerce.com/s-abc/stencil/1/css/theme.css">'
GTIN = "4006381333931"


def money(**amounts):
    return {name: {"formatted": f"${one:.2f}", "value": one, "currency": "AUD"} for name, one in amounts.items()}


RANGE = {"price_range": {"min": money(with_tax=30), "max": money(with_tax=45)}}
PRODUCTS = {
    "Mug": {"price": money(with_tax=19.8, without_tax=18, non_sale_price_with_tax=26.4, rrp_with_tax=33)},
    "Bowl": {"price": money(with_tax=1250, rrp_without_tax=2000), "instock": False},
    "Jug": {"price": money(without_tax=9.5, rrp_without_tax=12)},
    "Apron": {"price": money(with_tax=30, rrp_with_tax=50) | RANGE},
    "Glove": {"price": money(with_tax=7), "selected_attributes": {"4": 11}, "sku": "Glove-S", "instock": False},
    "Kiln": {"price": money(with_tax=900), "purchasable": False, "call_for_price_message": "Ring us"},
}


def product_page(title, own):
    attributes = {"sku": f"{title}-1", "instock": True, "purchasable": True, "selected_attributes": []} | own
    sold = bool(attributes["selected_attributes"] or (attributes["instock"] and attributes["purchasable"]))
    price = own["price"].get("with_tax") or own["price"]["without_tax"]
    offer = {"@type": "Offer", "priceCurrency": "AUD", "price": str(price["value"])}
    offer["availability"] = f"https://schema.org/{'InStock' if sold else 'OutOfStock'}"
    data = {"@context": "https://schema.org/", "@type": "Product", "name": title, "offers": offer}
    data |= {"image": f"https://cdn.example/{title}.jpg"} | ({"gtin13": GTIN} if title == "Mug" else {})
    return f"""{HEAD}<title>{title}</title>
        <script type="text/javascript">var BCData = {json.dumps({"product_attributes": attributes})};</script>
        <div class="productView"><h1 class="productView-title">{title}</h1>
        <h2 class="productView-brand"><a href="/clayworks/"><span>Clayworks</span></a></h2>
        <div class="productView-price"><span class="price">{price["formatted"]}</span></div>
        <dl><dt>SKU:</dt><dd data-product-sku>{title}-1</dd><dt hidden>UPC:</dt><dd data-product-upc></dd></dl>
        <a href="/wishlist.php?action=add&amp;product_id=1">Keep</a></div>
        <script type="application/ld+json">{json.dumps(data)}</script>"""


def serve(shop, titles):
    def xml(root, tag, paths):
        entries = "".join(f"<{tag}><loc>{shop.url}{path.replace('&', '&amp;')}</loc></{tag}>" for path in paths)
        text = f'<?xml version="1.0" encoding="UTF-8"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        return Answer(f"{text}{entries}</{root}>", headers={"Content-Type": "text/xml; charset=UTF-8"})

    maps = {
        "/xmlsitemap.php?type=categories&page=1": ["/tableware/"],
        "/xmlsitemap.php?type=products&page=1": [f"/{title}/" for title in titles[:4]],
        "/xmlsitemap.php?type=products&page=2": [*(f"/{title}/" for title in titles[4:]), "/cart.php"],
    }
    shop.routes = {path: xml("urlset", "url", some) for path, some in maps.items()}
    shop.routes |= {"/": f"{HEAD}<h1>Clayworks</h1>", "/xmlsitemap.php": xml("sitemapindex", "sitemap", maps)}
    shop.routes |= {f"/{title}/": product_page(title, PRODUCTS[title]) for title in titles}


def test_the_product_sitemaps_lead_to_every_offer(home, shop):
    serve(shop, list(PRODUCTS))
    home.write(draft_site(home, shop.url + "/").text)
    assert home.site().platform == "bigcommerce"
    home.run()

    def aud(amount, **more):
        return {"amount": Decimal(amount), "currency": "AUD", **more}

    items = {row["fields"]["title"]: row["fields"] for row in home.items()}
    assert {title: (one["price"], one["list_price"], one["in_stock"]) for title, one in items.items()} == {
        "Mug": (aud("19.8"), aud("26.4"), True),
        "Bowl": (aud("1250"), None, False),
        "Jug": (aud("9.5", without_tax=True), aud("12", without_tax=True), True),
        "Apron": (None, None, True),
        "Glove": (aud("7"), None, True),
        "Kiln": (None, None, False),
    }
    for title, one in items.items():
        assert (one["sku"], one["brand"]) == (f"{title}-1", "Clayworks")
        assert (one["image"], one["gtin"]) == (f"https://cdn.example/{title}.jpg", GTIN if title == "Mug" else None)
    assert not any(map(shop.paths, ("/cart", "/wishlist", "/tableware", "/xmlsitemap.php?type=categories")))


def test_a_product_keeps_its_key_under_a_query_and_is_removed_when_it_goes(home, shop):
    serve(shop, list(PRODUCTS))
    home.write({"platform": "bigcommerce", "start": shop.url})
    home.run(1)
    serve(shop, list(PRODUCTS)[1:])
    first = shop.routes["/xmlsitemap.php?type=products&page=1"]
    first.body = first.body.replace("/Jug/", "/Jug/?setCurrencyId=1")
    home.run(2)
    assert {row["key"] for row in home.items()} == {f"{shop.url}/{title}/" for title in list(PRODUCTS)[1:]}
