import json
from decimal import Decimal

import pytest

from teiten.extract.structured import schema_values, values_in
from teiten.extract.types.stock import read_stock
from teiten.page.document import Page

URL = "https://shop.example/p/kettle"


def page(*things, body="<h1>Steel Kettle</h1>", url=URL):
    blocks = "".join(f'<script type="application/ld+json">{json.dumps(thing)}</script>' for thing in things)
    return Page(url, (blocks + body).encode())


def kettle(**properties):
    return {"@type": "Product", "name": "Steel Kettle", **properties}


def offer(price, availability="InStock", **more):
    return {"price": price, "priceCurrency": "EUR", "availability": f"https://schema.org/{availability}", **more}


def euros(amount):
    return {"amount": Decimal(amount), "currency": "EUR"}


GRAPH = {
    "@graph": [
        {"@type": "WebSite", "name": "Shop"},
        {"@type": "Brand", "@id": "#b", "name": "Tom &amp; Co", "makes": {"@id": "#p"}},
        {"@type": "Offer", "@id": "#o", **offer("19.90")},
        {
            "@type": ["Thing", "schema:product"],
            "@id": "#p",
            "schema:Name": "Steel Kettle",
            "SKU": "K-1",
            "brand": {"@id": "#b"},
            "offers": {"@id": "#o"},
        },
    ]
}
MICRODATA = """<div itemscope itemtype="http://schema.org/Product">
<div itemprop="review" itemscope itemtype="http://schema.org/Review"><b itemprop="name">Great</b></div>
<h1 itemprop="name">Steel Kettle</h1><meta itemprop="sku" content="K-1"><a itemprop="brand" href="/t">Tom &amp; Co</a>
<p itemprop="offers" itemscope itemtype="http://schema.org/Offer"><span itemprop="price"><s>25 €</s> 19,90 €</span>
<link itemprop="availability" href="http://schema.org/InStock"></p>
<div class="related"><p itemscope itemtype="http://schema.org/Product"><b itemprop="name">Mug</b></p></div></div>"""
RDFA = """<div vocab="https://schema.org/" typeof="Product"><h1 property="name">Steel Kettle</h1>
<i property="sku">K-1</i><p property="brand" typeof="Brand"><i property="name">Tom &amp; Co</i></p>
<p rel="offers" typeof="Offer"><i property="price" content="19.90"></i><i property="priceCurrency" content="EUR"></i>
<link property="availability" href="https://schema.org/InStock"></p></div>"""
OPEN_GRAPH = """<meta property="og:title" content="Steel Kettle"><meta property="product:brand" content="Tom &amp; Co">
<meta property="product:price:amount" content="19,90"><meta property="product:price:currency" content="EUR">
<meta property="product:retailer_item_id" content="K-1"><meta property="product:availability" content="in stock">"""


@pytest.mark.parametrize("marked", [page(GRAPH), page(body=MICRODATA), page(body=RDFA), page(body=OPEN_GRAPH)])
def test_every_syntax_gives_the_same_values(marked):
    found = [schema_values(marked, name) for name in ("name", "sku", "brand", "price", "offers.priceCurrency")]
    assert found == [["Steel Kettle"], ["K-1"], ["Tom & Co"], [euros("19.90")], ["EUR"]]
    assert read_stock(schema_values(marked, "availability")[0])
    json.dumps(schema_values(marked, "offers"))


def test_a_recommendation_lends_nothing_to_the_product():
    mug = {"@type": "Product", "name": "Mug", "sku": "M-1", "offers": offer(3)}
    marked = page(mug, kettle(isRelatedTo=mug), kettle(aggregateRating={"ratingValue": 4.5}))
    assert schema_values(marked, "sku") == schema_values(marked, "price") == []
    assert schema_values(marked, "aggregateRating.ratingValue") == [4.5]


def test_a_list_has_no_product():
    things = [{"@type": "Product", "name": name, "offers": offer(3)} for name in ("Mug", "Pan", "Pot")]
    assert schema_values(page(*things, body="<h1>Kitchen</h1>"), "price") == []


@pytest.mark.parametrize(
    ("offers", "paid"),
    [
        ([offer(5, "OutOfStock"), offer(9), offer(7), offer(0)], "7"),
        ([offer(5, itemCondition="UsedCondition"), offer(9)], "9"),
        ({"@type": "AggregateOffer", "lowPrice": "4.50", "highPrice": 9, "priceCurrency": "EUR"}, "4.50"),
        ({"@type": "AggregateOffer", "priceCurrency": "EUR", "offers": [{"price": 8}, {"price": 6}]}, "6"),
        ({"priceSpecification": [offer(9, priceType="https://schema.org/StrikethroughPrice"), offer(7)]}, "7"),
        (offer(10, priceSpecification=[offer(10), offer(12, valueAddedTaxIncluded=True)]), "12"),
        (offer("1.299,00"), "1299"),
        (offer("19.900"), "19.9"),
    ],
)
def test_the_price_that_a_buyer_pays_is_first(offers, paid):
    assert schema_values(page(kettle(offers=offers)), "price")[0] == euros(paid)


def test_the_address_selects_a_variant():
    variants = [
        kettle(sku="K-S", offers=offer(5, "OutOfStock", url="?size=s")),
        kettle(sku="K-L", offers=offer(9, url="?size=l")),
    ]
    group = {"@type": "ProductGroup", "name": "Steel Kettle", "productGroupID": "K", "hasVariant": variants}
    for url, expected in {URL: ["K", euros(9), "InStock"], f"{URL}?size=s": ["K-S", euros(5), "OutOfStock"]}.items():
        assert [schema_values(page(group, url=url), name)[0] for name in ("sku", "price", "availability")] == expected
    assert [values_in(row, "price") for row in schema_values(page(group), "hasVariant")] == [[euros(5)], [euros(9)]]


def test_other_kinds_of_page_are_read_through_their_main_entity():
    job = {"@type": "JobPosting", "title": "Baker", "hiringOrganization": {"@type": "Organization", "name": "Crumb"}}
    marked = page({"@type": "Organization", "name": "Board"}, {"@type": "WebPage", "name": "Jobs", "mainEntity": job})
    assert [schema_values(marked, name) for name in ("name", "hiringOrganization")] == [["Baker"], ["Crumb"]]
