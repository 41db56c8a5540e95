import gzip

from tests.config.platforms.drafted import crawled
from tests.shop import Answer


def framed(main, controller):
    return f"""<!DOCTYPE html><html lang="de-DE"><title>Kiln</title>
    <script>window.router = {{'frontend.cart.offcanvas': '/checkout/offcanvas'}};</script>
    <body class="is-ctl-{controller} is-act-index"><main>{main}</main></body></html>"""


def priced(price, old="", lowest=""):
    wrapper = '<span class="product-detail-list-price-wrapper">{}</span>'.format
    saved = f'<span class="list-price-price">{old} €*</span><span class="list-price-percentage">(17% gespart)</span>'
    return (
        f'<meta itemprop="price" content="{price.replace(",", ".")}"><p class="product-detail-price">{price} €*</p>'
        + (old and wrapper(saved))
        + (lowest and wrapper(f'<span class="regulation-price">vorher {lowest} €*</span>'))
    )


def tiers(*steps):
    rows = "".join(
        f"""<tr itemprop="offers" itemscope itemtype="https://schema.org/Offer"><th>
        <meta itemprop="priceCurrency" content="EUR"><meta itemprop="price" content="{price}">{quantity}</th>
        <td><div>{price.replace(".", ",")} €*</div></td></tr>"""
        for quantity, price in steps
    )
    return f'<div class="product-block-prices"><table><tbody class="product-block-prices-body">{rows}</table></div>'


def choices(colour, size):
    radios = "".join(
        f"""<div><input type="radio" title="id-{one}" {"checked" * (one == colour)}>
        <label title="{one}">{one}</label></div>"""
        for one in ("Blau", "Grau")
    )
    return f"""<form data-variant-switch="true">{radios}
    <select><option>XS</option><option selected="selected">
    {size}
    </option></select></form>"""


def page(sku, name, prices, options="", sold_out=False):
    availability = "LimitedAvailability" if sold_out else "InStock"
    return framed(
        f"""<div itemscope itemtype="https://schema.org/Product">
        <h1 class="product-detail-name" itemprop="name">{name}</h1><img class="gallery-slider-image" src="/{sku}.jpg">
        <div class="product-detail-buy">
        <div itemprop="brand" itemscope><meta itemprop="name" content="Oribe"></div>
        <meta itemprop="gtin13" content="4006381333931">
        <div itemprop="offers" itemscope itemtype="https://schema.org/Offer">
        <meta itemprop="priceCurrency" content="EUR"><div class="product-detail-price-container">{prices}</div>
        <link itemprop="availability" href="http://schema.org/{availability}">{options}
        <form id="productDetailPageBuyProductForm" action="/checkout/line-item/add" method="post">
        {"" if sold_out else '<button class="btn btn-buy">Kaufen</button>'}</form></div>
        <meta itemprop="productID" content="id-{sku}">
        <span class="product-detail-ordernumber" itemprop="sku">{sku}</span></div></div>
        <div class="product-box"><span class="list-price-price">300,00 €*</span>
        <button class="btn btn-buy">Kaufen</button></div>""",
        "product",
    )


def sitemap(shop, outer, inner, paths):
    return f"<{outer}>{''.join(f'<{inner}><loc>{shop.url}{path}</loc></{inner}>' for path in paths)}</{outer}>"


def test_the_sitemap_leads_to_products_and_variants(home, shop):
    shop.routes = {
        "/": framed("<h1>Willkommen</h1>", "navigation"),
        "/Sommer": framed("<h1>Sommer</h1>", "landingpage"),
        "/Becher/K1": page("K1", "Becher", priced("12,50", "15,00", "14,00")),
        "/Krug/K2": page("K2", "Krug", priced("40,00", lowest="45,00"), sold_out=True),
        "/Kittel/K3.1": page("K3.1", "Kittel", priced("20,00", "24,00"), choices("Blau", "S (36)")),
        "/Kittel/K3.2": page("K3.2", "Kittel", priced("30,00"), choices("Grau", "L (Nicht verfügbar)"), sold_out=True),
        "/Ton/K4": page("K4", "Ton", priced("8,50")),
    }
    paths = [*shop.routes, "/Tisch/", "/account/login"]
    parts = {f"/sitemap/part-{n}.xml.gz": sitemap(shop, "urlset", "url", paths[n::2]) for n in (0, 1)}
    shop.routes |= {path: Answer(gzip.compress(text.encode())) for path, text in parts.items()}
    shop.routes["/sitemap.xml"] = sitemap(shop, "sitemapindex", "sitemap", parts)
    shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /*?"
    assert crawled(home, shop, "shopware", "title", "variant", "price", "list_price", "in_stock") == {
        "K1": ("Becher", None, 12.5, 15, True),
        "K2": ("Krug", None, 40, None, False),
        "K3.1": ("Kittel", "Blau / S (36)", 20, 24, True),
        "K3.2": ("Kittel", "Grau / L", 30, None, False),
        "K4": ("Ton", None, 8.5, None, True),
    }
    clay = next(row["fields"] for row in home.items() if row["key"] == "id-K4")
    assert (clay["brand"], clay["gtin"], clay["image"]) == ("Oribe", "4006381333931", f"{shop.url}/K4.jpg")
    assert set(shop.paths()) <= set(shop.routes)
    assert not home.rows("page_log")

    shop.routes["/Ton/K4"] = page("K4", "Ton", tiers(("Bis 9", "9.5"), ("Ab 10", "7.25")))
    home.run(2)
    clay = next(row["fields"] for row in home.items() if row["key"] == "id-K4")
    assert (float(clay["price"]["amount"]), clay["price"]["currency"], clay["list_price"]) == (9.5, "EUR", None)
