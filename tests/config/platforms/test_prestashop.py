import json
from html import escape

from tests.config.platforms.drafted import crawled
from tests.shop import Answer


def framed(main, head=""):
    return f"""<!DOCTYPE html><html lang="fr"><head><title>Kiln</title>{head}
    <script>var prestashop = {{"currency": {{"iso_code": "EUR"}}}};</script></head>
    <body><a href="/?mylogout=">Sortir</a><section id="main">{main}</section></body></html>"""


def choice(group, names, chosen):
    """The first group is a list box, and the others are radio buttons."""
    named = f'data-product-attribute="{group}" name="group[{group}]"'
    if group == 1:
        options = (f'<option value="{n}" {"selected" * (one == chosen)}>{one}</option>' for n, one in names.items())
        controls = f"<select {named}>{''.join(options)}</select>"
    else:
        controls = "".join(f'<label><input type="radio" {named} value="{n}">{one}</label>' for n, one in names.items())
    return f'<div class="clearfix product-variants-item">{controls}</div>'


def page(number, name, sku, price, old="", *, choices=(), combination=0, ean="", buyable=True, **data):
    attributes = {str(group): {"name": chosen, "ean13": ean} for group, _, chosen in choices} or []
    data = {"id_product_attribute": combination, "attributes": attributes, "customization_required": False} | data
    linked = {"@context": "https://schema.org/", "@type": "Product", "name": name, "gtin13": "4006381333931"}
    return framed(
        f"""<div class="product-cover"><img class="js-qv-product-cover" src="/{sku}.jpg"></div><h1>{name}</h1>
        <div class="product-prices">
        {old and f'<div class="product-discount"><span class="regular-price">{old} €</span></div>'}
        <div class="product-price"><div class="current-price"><span class="current-price-value">{price} €</span>
        {old and '<span class="discount discount-amount">Économisez 2,50 €</span>'}</div></div></div>
        <form id="add-to-cart-or-refresh" action="/panier" method="post">
        <input type="hidden" name="id_product" value="{number}" id="product_page_product_id">
        <div class="product-variants">{"".join(choice(*one) for one in choices)}</div>
        <button data-button-action="add-to-cart" {"" if buyable else "disabled"}>Acheter</button></form>
        <div id="product-details" data-product="{escape(json.dumps(data))}">
        <div class="product-manufacturer"><a href="/brand/1-oribe"><img src="/m.jpg" alt="Oribe"></a></div>
        <div class="product-reference"><label>Référence</label><span>{sku}</span></div></div>
        <section class="product-accessories"><span class="regular-price">300,00 €</span></section>""",
        f'<link rel="canonical" href="/{number}-{name.lower()}.html">'
        f'<script type="application/ld+json">{json.dumps(linked)}</script>',
    )


def category(paths, total, onward=""):
    cards = "".join(
        f"""<article class="product-miniature"><h2 class="product-title"><a href="{path}">Voir</a>
        <a href="/panier?add=1&id_product=1&token=abc">Acheter</a></h2></article>"""
        for path in paths
    )
    pages = f'<nav class="pagination"><a rel="next" href="{onward}">Suivant</a></nav>' if onward else ""
    count = f'<div class="total-products"><p>{total} produits</p></div>'
    return framed(f'{count}<div id="js-product-list">{cards}{pages}</div>')


def test_products_and_their_sizes(home, shop):
    sizes, colours = {1: "S", 2: "L"}, {8: "Bleu", 9: "Gris"}
    small = page(3, "Apron", "K3S", "20,00", "22,50", choices=[(1, sizes, "S")], combination=7, ean="5901234123457")
    large = page(3, "Apron", "K3L", "30,00", choices=[(1, sizes, "L")], combination=8, buyable=False)
    smock = page(4, "Smock", "K4", "1 035,00", choices=[(1, sizes, "S"), (2, colours, "Bleu")], combination=11)
    engraved = {"customization_required": True, "availability": "last_remaining_items"}
    shop.routes = {
        "/": framed("<h1>Bienvenue</h1>"),
        "/index.php?controller=sitemap": Answer("", 301, {"Location": "/plan"}),
        "/plan": framed(
            '<a id="category-page-3" href="/3-table">Table</a><a id="login-page" href="/connexion">Entrer</a>'
            '<a id="category-page-4" href="/4-linge">Linge</a>'
        ),
        "/3-table": category(["/1-mug.html", "/2-jug.html", "/3-7-apron.html#/1-taille-s"], 5, "/3-table?page=2"),
        "/3-table?page=2": category(["/4-11-smock.html", "/5-plaque.html"], 5),
        "/4-linge": category(["/3-8-apron.html#/2-taille-l"], 1),
        "/1-mug.html": page(1, "Mug", "K1", "12,50", "15,00"),
        "/2-jug.html": page(2, "Jug", "K2", "40,00", buyable=False),
        "/3-apron.html": small,
        "/3-apron.html?group[]=1": small,
        "/3-apron.html?group[]=2": large,
        "/4-smock.html": smock,
        "/5-plaque.html": page(5, "Plaque", "K5", "9,00", buyable=False, **engraved),
    }
    assert crawled(home, shop, "prestashop", "title", "variant", "price", "list_price", "in_stock", "gtin") == {
        "K1": ("Mug", None, 12.5, 15, True, "4006381333931"),
        "K2": ("Jug", None, 40, None, False, "4006381333931"),
        "K3S": ("Apron", "S", 20, 22.5, True, "5901234123457"),
        "K3L": ("Apron", "L", 30, None, False, None),
        "K4": ("Smock", "S / Bleu", 1035, None, True, None),
        "K5": ("Plaque", None, 9, None, True, "4006381333931"),
    }
    rows = {row["key"]: row["fields"] for row in home.items()}
    assert sorted(rows) == ["1", "2", "3|7", "3|8", "4", "5"]
    assert (rows["3|8"]["brand"], rows["3|8"]["image"]) == ("Oribe", f"{shop.url}/K3L.jpg")
    assert set(shop.paths()) <= {*shop.routes, "/robots.txt"}
    assert not home.rows("page_log")
