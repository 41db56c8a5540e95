"""A hand-written rule and `auto` read the same markup, and have to give the same offer."""

import json
from datetime import date
from decimal import Decimal

import pytest

from teiten.page.document import Page
from tests.extract.test_reader import URL, reader

BUY = "<button>Add to cart</button>"
RULES = {"a rule": {"css": ".price"}, "auto": {"auto": "price"}}


def read(body, fields, head="", lang="", url=URL, **site):
    markup = (
        f'<html lang="{lang}"><title>Oak shelf | Shop</title>{head}<main><div class="product"><h1>Oak shelf</h1>{body}'
    )
    page = Page(url, markup.encode())
    return reader({"title": "//h1"} | fields, **site).read(page, url, date(2026, 3, 2))


def value(body, rule, name="price", **more):
    (item,) = read(body, {name: rule | {"required": False}}, **more).items
    return item.fields[name]


def amount(body, rule=RULES["a rule"], name="price", **more):
    return (price := value(body, rule, name, **more)) and price["amount"]


def price(text):
    return f'<span class="price">{text}</span>'


def box(*parts):
    return f'<div class="price">{" ".join(parts)}</div>'


def lines(*texts):
    return "".join(f"<div>{text}</div>" for text in texts)


def spoken(text):
    return f'<span class="visually-hidden">{text}</span>'


def cards(count=3, outer="div", more=""):
    card = '<div class="tile"><a href="/p/{0}0"><img src="/{0}.jpg">Stool {0}</a>' + price("$1{0}.00") + "</div>"
    return f"<{outer} {more}>" + "".join(map(card.format, range(count))) + f"</{outer}>"


def data(*offers, **more):
    return linked({"@type": "Product", "name": "Oak shelf", "offers": list(offers)} | more)


def linked(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


def offer(amount, currency="USD", **more):
    return {"price": amount, "priceCurrency": currency, "availability": "InStock"} | more


PAID = {
    # Where a figure ends
    box("$24<small>95</small>"): "24.95",
    box("<i>€</i><i>1.024</i><sup><b>95</b></sup>"): "1024.95",
    box("<b>24,</b><sup>95</sup><i>zł</i>"): "24.95",
    box("<b>1</b> <b>299</b> <i>Kč</i>"): "1299",
    box("$1<!-- -->9<!-- -->.<!-- -->99"): "19.99",
    box("<b>$45</b><i>25% off</i>"): "45",
    box("<b>$45</b><i>12 reviews</i>"): "45",
    box("<b>1,980円</b><i>19pt</i>"): "1980",
    box("<b>¥1,980</b><i>20%OFF</i>"): "1980",
    box('$499<sup><a href="#n">12</a></sup>'): "499",
    box("$499<sup>1</sup>"): "499",
    box("$499²"): "499",
    f"<p><i>Size 8</i> {price('€30')}</p>": "30",
    box("<b>2</b><b>$30.00</b>"): "30",
    # Struck out, hidden, and said again
    f"<p><del>{price('$80')}</del> <ins>{price('$60')}</ins></p>": "60",
    '<p><s class="price">$80</s> <b>$60</b></p>': "60",
    '<p><b class="price price--old">$80</b><b class="price">$60</b></p>': "60",
    '<p><b class="price" style="text-decoration: line-through">$80</b><b class="price">$60</b></p>': "60",
    f"<style>.a .price{{text-decoration:line-through}}</style><p class=a>{price('$80')}</p><p>{price('$60')}</p>": "60",
    f"<p hidden>{price('$80')}</p><p>{price('$60')}</p>": "60",
    f"<style>.b{{display:none}} .on .b{{display:block}}</style><p class=b>{price('$8')}</p><p>{price('$60')}</p>": "60",
    f"<style>.b{{display:none}} .on .b{{display:block}}</style><div class=on><p class=b>{price('$60')}</p></div>": "60",
    f"<style>@media print{{.b{{display:none}}}}</style><p class=b>{price('$60')}</p>": "60",
    f"<template>{price('$0.00')}</template>{price('$60')}": "60",
    box(spoken("$24.95"), '<span aria-hidden="true"><i>$</i><i>24</i><i>95</i></span>'): "24.95",
    box("<del>80 €</del>", spoken("Le prix initial était : 80 €."), "<ins>60 €</ins>", spoken("Prix : 60 €.")): "60",
    box("<del>₩8,000</del>", spoken("원래 가격: ₩8,000."), "<ins>₩6,000</ins>", spoken("현재 가격: ₩6,000.")): "6000",
    box("<i>18 €</i> – <i>45 €</i>", spoken("Preisspanne: 18 € bis 45 €")): "18",
    box(spoken("Regular price"), "<i>$80</i>", spoken("Sale price"), "<i>$60</i>"): "60",
    box(spoken("Regular price"), "<i>$80</i>"): "80",
    # Other products
    f'<header><a class="header-cart" href="/cart">{price("$12")}</a></header>{price("$60")}': "60",
    cards() + price("$60"): "60",
    f'<label><input type="checkbox"> Oil for it {price("$6")}</label>{price("$60")}': "60",
    f'<p><input type="checkbox" id="g"><label for="g">ギフト箱 {price("330円")}</label></p>{price("6,000円")}': "6000",
    "<table><tr><th>Member price<th>Price<tr>" + f"<td>{price('$40')}<td>{price('$50')}</table>": "50",
    "<table><tr><th>RRP<th>You save<th>Our price<tr>" + "".join(f"<td>{price(f'£{n}')}" for n in (50, 10, 40)): "40",
    "<table><tr><th>1+<th>10+<tr>" + f"<td>{price('$5.00')}<td>{price('$4.50')}</table>": "5",
    lines(f"1-9 {price('$5.00')}", f"10-49 {price('$4.50')}"): "5",
    f"<label><input type=radio>S {price('$14')}</label><label><input type=radio checked>L {price('$44')}</label>": "44",
    box(lines("129,99 zł", "Najniższa cena z 30 dni przed obniżką: 119,99 zł", "Cena regularna: 179,99 zł")): "129.99",
    box('<i class="regular-price">28,68 €</i>', '<i class="current-price">22,94 €</i>'): "22.94",
    lines(f"{price('$19 for members')} {price('$24')}"): "24",
    lines(f"{price('$19 with code SAVE')} {price('$24')}"): "24",
    lines(f"{price('$4 per month')} {price('$24')}"): "24",
    box("$19 for members $24"): "24",
    box("$24 for members $19"): "24",
    '<s><p class="price">$30.00</p></s><p class="price">$24.00</p>': "24",
    '<s></s><p class="price">$24.00</p>': "24",
    box("£24.00 (includes £4.00 VAT)"): "24",
    box("119,00 € inkl. 19,00 € MwSt."): "119",
    box("1,980円(税180円)"): "1980",
    box("定価 1,650円（税込）"): "1650",
    box("39'99 €"): "39.99",
    # Words that are no label
    **{
        f'<p><i class="badge">{badge}</i> {price("€24")}</p>': "24"
        for badge in ("Envío gratis", "Versandkostenfrei", "SPF 50+", "20% korting", "Descuento", "Buy 2 get 1 free")
    },
    # Ranges
    box("From 15 to 40 €"): "15",
    box("van € 15,00 tot € 40,00"): "15",
    box("de 15,00 € à 40,00 €"): "15",
    box("od 15,00 zł do 40,00 zł"): "15",
    box("1,500円～4,000円"): "1500",
}
# Words for another role, with {} for the amount; that amount; and the price beside it.
ROLES = """
Members pay {}|$19|$24;Club price: {}|$19|$24;{} with Clubcard|£19|£24
Subscribe & Save {}|$19|$24;{} with code SAVE5|$19|$24
Mitgliederpreis {}|19 €|24 €;{} für Clubmitglieder|19 €|24 €
Prix adhérent : {}|19 €|24 €;Precio socios {}|19 €|24 €
Prezzo soci {}|19 €|24 €;Ledenprijs {}|€ 19|€ 24;{} para assinantes|R$ 19|R$ 24;Cena dla klubowiczów {}|19 zł|24 zł
Klubová cena {}|190 Kč|240 Kč;Medlemspris {}|190 kr|240 kr;Jäsenhinta {}|19 €|24 €;会員価格 {}|1,900円|2,400円
会员价 {}|¥19|¥24;회원가 {}|19,000원|24,000원;定期購入 {}|1,900円|2,400円
or 4 payments of {}|$6|$24;From {}/mo|$6|$240;Finance from {}|£6|£240;As low as {} per month|$6|$240
oder 12 Raten à {}|20 €|240 €;Finanzierung ab {} mtl.|20 €|240 €;ou 4x {} sans frais|60 €|240 €
o {} al mes|20 €|240 €
12 cuotas sin interés de {}|$20|$240;oppure 3 rate da {}|80 €|240 €;of 3 termijnen van {}|€ 80|€ 240
em até 10x de {} sem juros|R$ 24|R$ 240;Raty od {}|24 zł|240 zł;{} měsíčně|24 Kč|240 Kč
Delbetala från {}/mån|24 kr|240 kr
Afbetaling fra {} pr. md.|24 kr|240 kr;alk. {}/kk|24 €|240 €;月々 {}から|2,000円|24,000円;每期 {}|NT$200|NT$2,400
월 {}|2,000원|24,000원
{} per sheet|£0.50|£6;({} / 100 ml)|1,20 €|6,00 €
Grundpreis: {}|12,00 €|6,00 €;soit {} le litre|12,00 €|6,00 €
{} al kg|12,00 €|6,00 €;{} za kg|12 zł|6 zł;Jämförpris {}|12 kr|6 kr;1個あたり {}|100円|600円;100g당 {}|100원|600원
10+ {}|$8|$12;Buy 5 or more for {} each|$8|$12;ab 10 Stück {}|8 €|12 €
dès 10 pièces : {}|8 €|12 €;10個以上 {}|800円|1,200円
Used from {}|$70|$120;Gebraucht ab {}|70 €|120 €;Reconditionné : {}|70 €|120 €;中古 {}|700円|1,200円
Gift wrapping {}|$4|$35;Garantieverlängerung {}|4 €|35 €;延長保証 {}|400円|3,500円
Shipping: {}|$4|$35;送料 {}|550円|3,500円
Lowest price in 30 days: {}|€69|€79;Niedrigster Preis der letzten 30 Tage: {}|69 €|79 €
Prix le plus bas des 30 derniers jours : {}|69 €|79 €;Precio más bajo de los últimos 30 días {}|69 €|79 €
Prezzo più basso negli ultimi 30 giorni: {}|69 €|79 €;Laagste prijs in de afgelopen 30 dagen {}|€ 69|€ 79
Najniższa cena z 30 dni przed obniżką: {}|69 zł|79 zł;Nejnižší cena za posledních 30 dní {}|69 Kč|79 Kč
Lägsta pris senaste 30 dagarna {}|69 kr|79 kr;30 päivän alin hinta {}|69 €|79 €
Was {}|$99|$79;RRP: {}|£99|£79;Regular price {}|$99|$79;UVP {}|99 €|79 €;Prix conseillé {}|99 €|79 €;De: {}|R$ 99|R$ 79
Adviesprijs {}|€ 99|€ 79;Původní cena {}|99 Kč|79 Kč;Førpris {}|99 kr|79 kr;定価 {}|990円|790円;原價 {}|NT$990|NT$790
You save {}|$20|$79;Sie sparen {}|20 €|79 €;{}引き|200円|790円;Free shipping over {}|$50|$79
{} ex VAT|£10|£12;{} zzgl. MwSt.|10 €|11,90 €;{} HT|10 €|12 €;bez DPH {}|100 Kč|121 Kč;税抜 {}|1,000円|1,100円
"""


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("markup", "paid"), PAID.items())
def test_the_price_is_the_one_that_a_shopper_sees(markup, paid, rule):
    assert amount(markup + BUY, RULES[rule]) == Decimal(paid)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("case", ROLES.strip().replace("\n", ";").split(";"))
def test_an_amount_with_another_role_is_not_the_price_wherever_it_stands(case, rule):
    words, other, paid = case.split("|")
    layouts = [
        lines(words.format(price(other)), price(paid)),
        lines(price(paid), words.format(price(other))),
        box(f"<span>{paid}</span>", f"<span>{words.format(other)}</span>"),
    ]
    assert [amount(one + BUY, RULES[rule]) for one in layouts] == [amount(price(paid))] * 3


@pytest.mark.parametrize(
    "markup",
    [
        f"<table><tr><th>会員価格<td>{price('1,900円')}<tr><th>販売価格<td>{price('2,400円')}</table>",
        f"<dl><dt>Member price<dd>{price('$1,900')}<dt>Price<dd>{price('$2,400')}</dl>",
        box("通常価格 2,182円(税込2,400円)", "会員価格 1,728円(税込1,900円)"),
        lines(price("$100"), "a month", price("$2,400")),
    ],
)
@pytest.mark.parametrize("rule", RULES)
def test_a_label_in_another_cell_or_line_counts(markup, rule):
    assert amount(markup + BUY, RULES[rule]) == 2400


@pytest.mark.parametrize(
    "left",
    [
        cards(),
        cards(1, "section", 'class="related"'),
        f'<section><h2>You may also like</h2><div><a href="/p/9">Stool</a> {price("$12")}</div></section>',
        f"<del>{price('$80')}</del>",
        f"<p>Used from {price('$70')}</p>",
        f"<p>From {price('$7')} a month</p>",
        f"<template>{price('$12')}</template>",
        f"<p hidden>{price('$0.00')}</p>",
        price("$0.00"),
    ],
)
@pytest.mark.parametrize("rule", RULES)
def test_a_sold_out_product_takes_no_other_amount(left, rule):
    fields = {"price": RULES[rule], "in_stock": {"css": ".stock"}}
    (item,) = read(f'<p class="stock">Sold out</p>{left}', fields).items
    assert (item.fields["price"], item.fields["in_stock"]) == (None, False)


@pytest.mark.parametrize(
    ("markup", "name", "rule", "wanted"),
    [
        ("<p><del>$80</del> <ins>$60</ins></p>", "price", {"css": "del"}, 80),
        ('<p><b class="old-price">$80</b> $60</p>', "price", {"css": ".old-price"}, 80),
        (f"<p><del>{price('$80')}</del> {price('$60')}</p>", "cost", {"css": ".price", "type": "price"}, 60),
        (lines(price("Members $19"), price("$24")), "cost", {"css": ".price", "type": "price"}, 24),
        (f"<s><i>$80</i></s>{price('$60')}", "teika", {"first_of": ["//i", {"css": ".price"}], "type": "price"}, 80),
        (box("<del>$80</del> $60"), "list_price", {"css": ".price"}, 80),
        ("<table><tr><th>会員価格<td>900円<tr><th>価格<td>1,000円</table>", "price", {"label": "会員価格"}, 900),
        (f'<template id="t">{price("$80")}</template>{price("$60")}', "price", {"css": "#t .price"}, 80),
        (cards(), "price", {"css": ".tile .price"}, 10),
        (f"<p hidden>{price('$80')}</p>", "price", {"css": ".price"}, 80),
        (box("$12.99 / kg"), "price", {"css": ".price"}, Decimal("12.99")),
        (f"<p>Members {price('$19')}</p>", "price", {"css": ".price", "regex": r"\d+"}, 19),
        (f"<del>{price('$80')}</del>{price('$60')}", "price", {"xpath": "//*[@class='price']/text()"}, 60),
        (f"<i hidden>$5</i>{price('$60')}", "price", {"first_of": ["//i", {"css": ".price"}]}, 60),
    ],
)
def test_a_rule_gets_what_it_aims_at(markup, name, rule, wanted):
    assert amount(markup, rule, name) == wanted


def test_a_second_field_of_the_type_price_takes_the_first_match():
    fields = {"before": {"css": ".price", "type": "price"}, "now": {"css": "ins", "type": "price"}}
    (item,) = read(f"<p><del>{price('$80')}</del> <ins>{price('$60')}</ins></p>", fields).items
    assert [item.fields[name]["amount"] for name in fields] == [80, 60]


def test_sellers_offers_are_the_products_own():
    row = '<li class="offer"><a href="/seller/{0}"><img src="/{0}.png"></a>' + price("$2{0}.00") + "</li>"
    assert amount("<ul>" + "".join(map(row.format, range(4))) + "</ul>") == 20


@pytest.mark.parametrize("rule", RULES)
def test_a_site_file_adds_words(rule):
    markup = lines(f"Insider deal {price('$19')}", price("$24")) + BUY
    assert amount(markup, RULES[rule]) == 19
    assert amount(markup, RULES[rule], words={"members": "Insider deal _"}) == 24
    assert amount(box("Trade $19") + BUY, RULES[rule], words={"paid": "trade _"}) == 19


@pytest.mark.parametrize("rule", RULES)
def test_a_price_without_tax_is_marked(rule):
    assert value(price("3,100円+税") + BUY, RULES[rule]) == {"amount": 3100, "currency": "JPY", "without_tax": True}
    assert value(price("3,410円(税込)") + BUY, RULES[rule]) == {"amount": 3410, "currency": "JPY"}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("text", "more", "wanted"),
    [
        ("$24.99", {"head": data(offer("24.99", "CAD"))}, "24.99 CAD"),
        ("$24.99", {"head": '<meta property="og:price:currency" content="NZD">'}, "24.99 NZD"),
        ("$24.99", {"lang": "en-AU"}, "24.99 AUD"),
        ("$24.99", {"lang": "en-US", "url": "https://shop.example.ca/p/1"}, "24.99 CAD"),
        ("$24.99", {"lang": "en-AU", "url": "https://shop.example.ca/p/1"}, None),
        ("$24.99", {"lang": "en-AU", "currency": "CAD"}, "24.99 CAD"),
        ("$24.99", {"lang": "de"}, "24.99 USD"),
        ("249 kr", {"lang": "sv"}, "249 SEK"),
        ("249 kr", {"lang": "nb-NO"}, "249 NOK"),
        ("¥249", {"lang": "zh-CN"}, "249 CNY"),
        ("R 349.00", {"lang": "en-ZA"}, "349.00 ZAR"),
        ("$1.250", {}, "1250 USD"),
        ("$1.250", {"lang": "en"}, "1.250 USD"),
        ("$1.250", {"lang": "es-CL"}, "1250 CLP"),
        ("$1,250", {"lang": "es"}, "1250 USD"),
        ("€1,250", {"lang": "en"}, "1250 EUR"),
        ("€1.250", {"lang": "en"}, None),
        ("1.250 €", {"lang": "de"}, "1250 EUR"),
        ("1,799 €", {"lang": "de"}, "1.799 EUR"),
        ("1.799 €", {"head": data(offer(1.799, "EUR"))}, "1.799 EUR"),
        ("1.799 €", {"head": data(offer("1.799", "EUR")), "lang": "es"}, "1799 EUR"),
        ("1.250 €</span><p>Shipping: 4,95 €", {"lang": "en"}, "1250 EUR"),
        ("1,250円", {"lang": "de"}, "1250 JPY"),
    ],
)
def test_the_page_settles_what_a_figure_means(text, more, wanted, rule):
    found = value(price(text) + BUY, RULES[rule], **more)
    assert (found and f"{found['amount']} {found['currency']}") == wanted


@pytest.mark.parametrize(("lang", "weight"), [("de", "1.250"), ("en", "1250"), ("", "1250")])
def test_the_pages_language_settles_a_number(lang, weight):
    assert str(value("<i>1,250 kg</i>", {"css": "i", "type": "number"}, "weight", lang=lang)) == weight


def test_a_replys_other_values_settle_its_amounts():
    def amounts(*prices):
        reply = json.dumps([{"id": str(n), "price": one, "rating": "4,5"} for n, one in enumerate(prices)])
        rules = reader({"id": {"json": "id"}, "price": {"json": "price"}}, rows={"json": "@"}, key="id")
        return [one.fields["price"]["amount"] for one in rules.read(Page(URL, reply.encode()), URL, date.max).items]

    assert amounts("19.990", "0.990") == [Decimal("19.99"), Decimal("0.99")]
    assert amounts("19.990", "990") == [19990, 990]
    assert amounts("19.990", "0.990", "5,50") == [Decimal("0.99"), Decimal("5.5")]


SOLD = {"availability": "OutOfStock"}


@pytest.mark.parametrize("rule", [{"schema": "price"}, RULES["auto"]])
@pytest.mark.parametrize(
    ("offers", "more", "paid"),
    [
        ([offer(120, **SOLD), offer(70, itemCondition="https://schema.org/RefurbishedCondition")], {}, "120"),
        ([offer(8, eligibleQuantity={"minValue": "50"}), offer(12)], {}, "12"),
        ([offer(59, priceValidUntil="2025-12-01"), offer(89)], {}, "89"),
        ([offer(59, validFrom="2026-11-27T00:00:00Z"), offer(89)], {}, "89"),
        ([offer(59, validFrom="2026-03-01", validThrough="2026-03-02"), offer(89)], {}, "59"),
        ([offer(59, priceValidUntil="2020-01-01")], {}, "59"),
        ([offer(19, validForMemberTier={"name": "Gold"}), offer(24)], {}, "24"),
        ([offer(50), offer(46, "EUR")], {"currency": "EUR"}, "46"),
        ([offer(89, priceSpecification=offer(59, priceType="SalePrice", validThrough="2025-12-01"))], {}, "89"),
        ([offer(20, url="?v=1&c=US"), offer(35, url="?v=2&c=US")], {"url": f"{URL}?utm=x&v=2"}, "35"),
        ([offer("24.996", "GBP")], {}, "24.996"),
        ([offer("19.990000000000002")], {}, "19.99"),
        ([offer(19.990000000000002)], {}, "19.99"),
        ([offer("1.290", "CLP")], {}, "1290"),
        ([offer(0, **SOLD)], {}, None),
    ],
)
def test_the_offer_is_for_one_new_piece_today(offers, more, paid, rule):
    assert amount("", rule, head=data(*offers), **more) == (paid and Decimal(paid))


def test_of_offers_in_several_currencies_the_shown_one_counts():
    assert amount("<p>£40.00</p>", {"schema": "price"}, head=data(offer(50), offer(46, "EUR"), offer(40, "GBP"))) == 40


def test_a_product_stays_the_subject_when_its_accessory_points_to_it():
    oil = {"@type": "Product", "name": "Oil", "offers": offer(5), "isConsumableFor": {"@id": "#it"}}
    head = linked(oil) + data(offer(40), **{"@id": "#it"})
    assert amount("", {"schema": "price"}, head=head) == 40


@pytest.mark.parametrize("rule", [{"css": ".stock"}, {"auto": "in_stock"}])
@pytest.mark.parametrize(
    ("markup", "in_stock"),
    [
        (f'<p class="stock"><i hidden>Sold out</i><i>In stock</i></p>{BUY}', True),
        ('<p class="stock d-none">In stock</p><p class="stock">Sold out</p>', False),
        (
            f'<style>.out{{display:none}}</style><p class="stock out">Sold out</p><p class="stock">In stock</p>{BUY}',
            True,
        ),
        (f'<ul><li class="stock">Availability: Out Of Stock</li></ul>{BUY}', False),
        (f'<ul><li class="stock">Availability: In Stock</li></ul>{BUY}', True),
        ('<p class="stock">Pre-order closed</p>', False),
        ('<p class="stock">Expected in stock: 12 March</p>', False),
        ('<p class="stock">More stock arriving soon</p>', False),
        (f'<p class="stock">Out of stock - available to backorder</p>{BUY}', True),
        ('<div class="related"><p class="stock">In stock</p></div><p class="stock">Sold out</p>', False),
    ],
)
def test_stock_is_what_is_shown(markup, in_stock, rule):
    assert value(price("$5.00") + markup, rule, "in_stock") is in_stock


def test_a_badge_that_every_page_has_does_not_outweigh_a_working_button():
    assert (
        value(box('$24 <i class="badge badge-sold-out">Sold out</i>') + BUY, {"auto": "in_stock"}, "in_stock") is True
    )


def test_a_hidden_message_alone_is_no_stock():
    assert value(f'<p class="stock" hidden>Sold out</p>{BUY}', {"css": ".stock"}, "in_stock") is None


def test_auto_gives_the_rest_of_an_offer():
    table = "<table><tr><th>型番<td>ZX-9<tr><th>JANコード<td>4902370545821</table>"
    body = box("<del>$30.00</del> $24.00") + BUY + table
    trail = [{"name": name} for name in ("Home", "Shelves", "Oak shelf")]
    head = linked({"@type": "BreadcrumbList", "itemListElement": trail})
    names = ("list_price", "gtin", "mpn", "sku", "category", "variant")
    (item,) = read(body, dict.fromkeys(names, "auto"), head).items
    wanted = {"amount": 30, "currency": "USD"}, "4902370545821", "ZX-9", "ZX-9", "Shelves", None
    assert tuple(item.fields[name] for name in names) == wanted


@pytest.mark.parametrize("label", ["UPC", "型番", "商品コード"])
def test_a_sku_is_read_beside_other_labels(label):
    assert value(f"{price('$5')}{BUY}<table><tr><th>{label}<td>a897fe39</table>", {"auto": "sku"}, "sku") == "a897fe39"


def test_a_list_price_is_one_only_above_the_price():
    fields = {"price": {"css": "b"}, "list_price": {"css": "i"}}
    found = [
        read(f"<p><b>$24</b></p>{more}", fields).items[0].fields["list_price"]
        for more in ("<i>$30</i>", "<i>$24</i>", "")
    ]
    assert found == [{"amount": 30, "currency": "USD"}, None, None]


def test_the_address_names_a_variation_of_the_form():
    sizes = [
        {"attributes": {"attribute_size": size}, "display_price": paid, "display_regular_price": 50, "is_in_stock": has}
        for size, paid, has in (("s", 18, True), ("l", 45, False))
    ]
    form = f"{box('$18.00 – $45.00')}<form data-product_variations='{json.dumps(sizes)}'>{BUY}</form>"
    names = ("price", "list_price", "in_stock", "variant")
    fields = read(form, dict.fromkeys(names, "auto"), url=f"{URL}?attribute_size=l").items[0].fields
    assert [fields[name] for name in names] == [*({"amount": n, "currency": "USD"} for n in (45, 50)), False, "l"]


@pytest.mark.parametrize("lang", ["en", "en-US", "de"])
def test_a_dash_for_the_cents_shows_the_decimal_mark(lang):
    assert amount(price("1.999,- €"), lang=lang) == 1999
