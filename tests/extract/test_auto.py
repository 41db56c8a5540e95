import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teiten.extract.auto import FIELDS, product, visible_price
from teiten.extract.hints import Hints
from teiten.page.document import Page

BUY = "<button>Add to cart</button>"
CARDS = "".join(
    f'<div class="c"><a href="/p/{n}"><img src="/{n}.jpg">Mug {n}</a><p class="price">${n}.00</p>'
    f'<p class="stock">In stock</p>{BUY}</div>'
    for n in range(2, 7)
)


def page(body, head="", name="Steel Kettle"):
    markup = f"""<html><head><title>{name} | Shop</title>{head}</head><body>
    <header><a href="/">Shop</a><p>Free over $50</p><a href="/cart">Cart <b class="price">$12.00</b></a></header>
    <main><div><h1>{name}</h1>{body}</div><h2>More</h2><div>{CARDS}</div></main></body></html>"""
    return Page("https://shop.example/p/steel-kettle-48213", markup.encode())


def data(price, availability="InStock"):
    offer = {"price": price, "priceCurrency": "USD", "availability": availability}
    thing = {"@type": "Product", "name": "Steel Kettle", "sku": "K-1", "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


PRICES = {
    '<p class="price"><del>$30.00</del> <ins>$24.50</ins></p>': "24.50 USD",
    '<p><span class="price--was">$30.00</span><span>$24.50</span> Save $5.50</p>': "24.50 USD",
    "<div>$30.00</div><div>$24.50</div>": "24.50 USD",
    "<p>or 4 payments of $6.12</p><p>$24.50</p><p>$5.00 shipping</p>": "24.50 USD",
    '<p class="price"><span>$</span><span>24</span><sup>50</sup></p>': "24.50 USD",
    '<p class="price"><i>$</i><i>1,024<i>.</i></i><i>50</i></p>': "1024.50 USD",
    '<p class="price">Regular price <b>$24.50</b></p>': "24.50 USD",
    '<p class="price">$24.50 - $40.00</p>': "24.50 USD",
    '<p style="display:none" class="price">$9.00</p><p class="price">$24.50</p>': "24.50 USD",
    '<p class="price">£10.00 ex VAT</p><p class="price">£12.00 inc VAT</p>': "12 GBP",
    "<p>UVP 1.499,00 €</p><p>1.299,00 €*</p><p>inkl. MwSt., zzgl. 4,95 € Versand</p>": "1299 EUR",
    '<p class="preis">3,49 €</p><p class="preis">(13,96 € / kg)</p>': "3.49 EUR",
    '<p class="price">13,96 €</p><p class="price">3,49 € / 100 g</p>': "13.96 EUR",
    '<p class="prix">19<sup>€99</sup></p><p>dont 0,50 € d\'éco-participation</p>': "19.99 EUR",
    '<div class="price"><div>1 299</div><div class="cents">99</div><div>zł</div></div>': "1299.99 PLN",
    "<p>Antes 59,95 €</p><p>Ahora 39,95 €</p><p>3 cuotas de 13,32 €</p>": "39.95 EUR",
    "<p>2,000円（税込2,200円）</p><p>送料 550円</p><p>22ポイント</p>": "2200 JPY",
    "<p>2,200円（税込）2,000円（税抜）</p>": "2200 JPY",
    "<p>税抜 2,000円</p><p>税込 2,200円</p><p>5,000円以上で送料無料</p>": "2200 JPY",
    "<table><tr><th>定価<td>3,300円<tr><th>販売価格<td><b>２，２００</b>円(税込)</table>": "2200 JPY",
    "<dl><dt>通常価格<dd>¥3,300<dt>特別価格<dd>¥2,200</dl>": "2200 JPY",
}


@pytest.mark.parametrize(("markup", "paid"), PRICES.items())
def test_the_visible_price_is_the_one_that_a_buyer_pays(markup, paid):
    amount, currency = paid.split()
    assert product(page(markup + BUY))["price"] == {"amount": Decimal(amount), "currency": currency}


def test_a_page_with_no_data_gives_every_field():
    body = f"""<img src="/logo.png"><img src="/k.jpg" alt="Steel Kettle"><p id="p"><i>$</i><i>24.50</i></p>
    <p>Brand: Acme</p><p>Item no. K-100</p><p>Only 3 left</p>{BUY}"""
    assert product(page(body), Hints("CAD")) == dict.fromkeys(FIELDS) | {
        "title": "Steel Kettle",
        "price": {"amount": Decimal("24.50"), "currency": "CAD"},
        "sku": "K-100",
        "brand": "Acme",
        "in_stock": True,
        "image": "https://shop.example/k.jpg",
    }
    assert visible_price(page(body))[0].get("id") == "p"


@pytest.mark.parametrize(
    ("stated", "markup", "paid"),
    [
        (30, '<p class="price"><s>$30.00</s> $24.50</p>', "24.50"),
        (20, '<p class="price">$20.00 excl. VAT</p><p class="price">$24.00 incl. VAT</p>', "24"),
        (30, '<p>$30.00</p><p>Members pay just</p><p class="price">$24.50</p>', "30"),
        (30, "", "30"),
        (2450, '<p class="price">$24.50</p>', "24.50"),
        (20, '<p class="price">$24.20</p>', "24.20"),
    ],
)
def test_data_stands_unless_the_page_shows_it_to_be_wrong(stated, markup, paid):
    assert product(page(markup + BUY, data(stated)))["price"]["amount"] == Decimal(paid)


@pytest.mark.parametrize(
    ("markup", "head", "in_stock"),
    [
        ("<button disabled>Sold out</button>", data(5), False),
        (BUY, data(5, "OutOfStock"), False),
        (f'<ul class="sizes"><li>S <i>Sold out</i></li><li>M</li></ul>{BUY}', "", True),
        (f'<p class="stock" hidden>Out of stock</p><p>Not available in stores</p>{BUY}', "", True),
        ("<button disabled>Add to cart</button>", data(5), True),
        ("<p>申し訳ございません。ただいま品切れ中です。</p>", "", False),
        ("<p>Derzeit nicht verfügbar</p>", "", False),
        ("", "", None),
    ],
)
def test_stock(markup, head, in_stock):
    assert product(page(f'<p class="price">$5.00</p>{markup}', head))["in_stock"] is in_stock


def test_a_sold_out_product_does_not_take_the_price_of_another():
    found = product(page('<p class="availability">Currently unavailable.</p>'))
    assert (found["title"], found["price"], found["in_stock"]) == ("Steel Kettle", None, False)


@pytest.mark.parametrize(
    ("markup", "sku"),
    [
        ("<table><tr><th>型番<td>ZX-9<tr><th>商品番号<td>ab-001</table>", "ab-001"),
        ("<p>Hersteller-Artikelnummer: 777</p><p>Art.-Nr.: 10.442</p>", "10.442"),
        ('<p class="product-sku">K77</p>', "K77"),
        ('<div data-product-id="48213"></div>', "48213"),
        ("<p>Use code: SAVE10</p>", None),
    ],
)
def test_sku(markup, sku):
    assert product(page(f'<p class="price">$5.00</p>{markup}{BUY}'))["sku"] == sku


def test_a_page_that_scripts_draw_is_read_from_its_state():
    own = {"title": "Steel Kettle", "handle": "k", "price": 2450, "variants": [{"sku": "K-1", "available": False}]}
    state = json.dumps({"related": [{"title": "Steel Kettle Mini", "price": 3}], "product": own})
    found = product(Page("https://shop.example/k", f"<title>Steel Kettle</title><script>s={state}</script>".encode()))
    assert (found["price"]["amount"], found["sku"], found["in_stock"]) == (Decimal("24.50"), "K-1", False)


@pytest.mark.parametrize(
    "other",
    [
        page("", name="Kitchen"),
        page('<div class="filter">Price: <span class="price">$10.00</span> - $50.00</div>', name="Kitchen"),
        page("<p>This page is unavailable.</p>", name="404 Not Found"),
        page("<p>Standard delivery costs $4.95, and takes three days.</p>", name="Delivery"),
        Page("https://shop.example/", b"<title>Just a moment...</title><h1>Checking your browser</h1>"),
        Page("https://shop.example/", b""),
    ],
)
def test_a_page_with_no_product_gives_nothing(other):
    assert product(other) == dict.fromkeys(FIELDS)


KEYS = (
    "@id @type @graph @value name price offers hasVariant variants sku url image brand priceSpecification availability"
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["Product", "Steel Kettle", "", "1.2.3"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
    max_leaves=12,
)
PIECES = [
    "<h1>",
    "<p class=price>",
    "<sup>",
    "</p>",
    "<a href=//[>",
    "<!---->",
    "$",
    "€",
    "円",
    "12",
    ".",
    "İ",
    "SKU:",
    BUY,
]


@settings(deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON), st.lists(st.sampled_from(PIECES), max_size=20))
def test_no_page_raises(properties, pieces):
    named = {"name": "Steel Kettle", **properties}
    head = f'<script type="application/ld+json">{json.dumps({"@type": "Product", **named})}</script>'
    assert tuple(product(page("".join(pieces), f"{head}<script>s={json.dumps(named)}</script>"))) == FIELDS


def test_a_line_named_for_stock_counts_though_the_button_is_always_there():
    markup = (
        '<main><h1>Stool</h1><p class="price">$20.00</p><p class="avail">Sold out</p><button>Add to basket</button>'
    )
    assert product(Page("https://shop.example/p/1", markup.encode(), "text/html"))["in_stock"] is False
