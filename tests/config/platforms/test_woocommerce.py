import json
from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest
from sqlalchemy import text

from teiten.authoring.drafting.draft import draft_site
from teiten.errors import CrawlError, SiteFileError
from teiten.publishing.exports import export_changes, export_history
from tests.home import day
from tests.shop import Answer

HEAD = '<!DOCTYPE html><title>Kiln</title><meta name="generator" content="WooCommerce 10.0">'


class Store:
    def __init__(self, shop, currency="USD", digits=2):
        self.shop, self.currency, self.digits, self.closed = shop, currency, digits, None
        sizes = [self.one(4, "Apron", 1800, 2500, variation="Size: S"), self.one(5, "Apron", 2100, variation="Size: L")]
        self.variations = {"3": [sizes[0], sizes[1] | {"is_in_stock": False}]}
        self.products = [
            self.one(1, "Salt &#038; Pepper", 1250),
            self.one(2, "Jug", 900, 1400),
            self.one(3, "Apron", 1800, 2500, type="variable", variations=[{"id": 4}, {"id": 5}]),
            self.one(6, "Kiln", 0, is_purchasable=False),
        ]
        shop.routes["/"], shop.fallback = f"{HEAD}<h1>Welcome</h1>", self.answer

    def one(self, number, name, price, regular=None, **more):
        prices = {"price": str(price), "regular_price": str(regular or price), "currency_minor_unit": self.digits}
        own = {"id": number, "name": name, "sku": f"K{number}", "permalink": f"{self.shop.url}/product/{number}/"}
        usual = {"type": "simple", "variations": [], "is_in_stock": True, "is_purchasable": True}
        return own | usual | {"on_sale": bool(regular), "prices": prices | {"currency_code": self.currency}} | more

    def answer(self, visit):
        query = dict(parse_qsl(urlsplit(visit.path).query))
        if not visit.path.startswith("/wp-json/wc/store/v1/products"):
            return Answer("no such page", 404)
        listed = self.variations[query["parent"]] if "parent" in query else self.products
        headers = {"Content-Type": "application/json", "X-WP-Total": str(len(listed))}
        return self.closed or Answer(json.dumps(listed[:100] if query.get("page", "1") == "1" else []), headers=headers)


def offers(home):
    def amount(price):
        return price and price["amount"]

    rows = (row["fields"] for row in home.items())
    return {(f["title"], f["variant"]): (amount(f["price"]), amount(f["list_price"]), f["in_stock"]) for f in rows}


def test_the_draft_names_the_platform_and_a_run_reads_every_variant(home, shop):
    Store(shop)
    draft = draft_site(home, shop.url)
    assert "platform: woocommerce" in draft.text and "states 4; reached 4 products" in draft.coverage
    home.write(draft.text)
    home.run()
    assert offers(home) == {
        ("Salt & Pepper", None): (Decimal("12.50"), None, True),
        ("Jug", None): (9, 14, True),
        ("Apron", "Size: S"): (18, 25, True),
        ("Apron", "Size: L"): (21, None, False),
        ("Kiln", None): (None, None, True),
    }


def test_a_product_with_too_many_variations_does_not_keep_the_platform_from_a_draft(home, shop):
    Store(shop).products[2]["variations"] = [{"id": 100 + n} for n in range(101)]
    assert "platform: woocommerce" in draft_site(home, shop.url).text


def test_a_draft_asks_for_the_first_few_products_variants_and_needs_each_of_those(home, shop):
    store = Store(shop)
    store.products = [store.one(n, "Apron", 1800, type="variable", variations=[{"id": 4}]) for n in range(10, 22)]
    asked, status = [], 200

    def answer(visit):
        if "parent=" not in visit.path:
            return store.answer(visit)
        asked.append(visit.path)
        return Answer(json.dumps(store.variations["3"]), status, headers={"Content-Type": "application/json"})

    shop.fallback = answer
    assert "platform: woocommerce" in draft_site(home, shop.url).text and len(asked) == 8
    status = 403
    with pytest.raises(CrawlError, match=r"woocommerce does not fit.*refuses \S+parent=10"):
        draft_site(home, shop.url)


def test_a_currency_without_cents_is_not_divided(home, shop):
    Store(shop, "JPY", 0)
    home.write({"platform": "WooCommerce", "start": shop.url})
    home.run()
    assert home.items()[0]["fields"]["price"] == {"amount": 1250, "currency": "JPY"}


def test_an_item_has_its_own_address_wherever_it_is_shown(home, shop):
    store = Store(shop)
    home.write({"platform": "woocommerce", "start": shop.url})
    home.run(1)
    store.products[1] = store.one(2, "Jug", 800, 1400)
    del store.products[0]
    home.run(2)
    jug, salt = f"{shop.url}/product/2/", f"{shop.url}/product/1/"
    assert home.items()[0]["url"] == jug and "url" not in home.items()[0]["fields"]
    assert {(row["kind"], row["url"]) for row in export_changes(home, "shop", [day(2)]).rows} == {
        ("changed", jug),
        ("removed", salt),
    }
    assert [row["url"] for row in export_history(home, "shop", jug, None).rows] == [jug, jug]
    with home.warehouse.reading() as connection:
        for view in ("current_items", "daily_prices", "item_changes"):
            assert set(connection.scalars(text(f"SELECT url FROM {view} WHERE item_key = '2'"))) == {jug}


def test_a_product_with_more_variations_than_one_reply_holds_fails_and_loses_none(home, shop):
    store = Store(shop)
    home.write({"platform": "woocommerce", "start": shop.url})
    store.products.append(store.one(7, "Cup", 500, type="variable", variations=[{"id": 8}]))
    for on, count in ((1, 100), (2, 101)):
        newest_first = [store.one(100 + n, "Apron", 1800, variation=f"Size: {n}") for n in range(count, 0, -1)]
        store.variations["3"], store.products[2]["variations"] = newest_first, [{"id": v["id"]} for v in newest_first]
        store.variations["7"] = [store.one(8, "Cup", 100 * on, variation="Blue")]
        home.run(on)
        assert {name for title, name in offers(home) if title == "Apron"} == {f"Size: {n}" for n in range(1, 101)}
        assert offers(home)["Cup", "Blue"] == (on, None, True)
    with home.warehouse.reading() as connection:
        (message,) = connection.scalars(text("SELECT message FROM page_log"))
    assert "id 3 has over 100 variations" in message


def test_a_rule_for_the_total_takes_the_place_of_the_platform_s_header(home):
    home.write({"platform": "woocommerce", "start": "https://shop.example/", "links": {"total": {"json": "count"}}})
    assert home.site().links.total.model_dump(by_alias=True, exclude_none=True) == {"json": "count"}
    home.write({"platform": "magento", "start": "https://shop.example/", "links": {"total": {"header": "X-Count"}}})
    assert home.site().links.total.model_dump(by_alias=True, exclude_none=True) == {"header": "X-Count"}


def test_the_user_s_keys_override_the_platform_s(home, shop):
    Store(shop)
    home.write({"platform": "woocommerce", "start": shop.url, "fields": {"title": {"json": "sku"}, "image": None}})
    home.run()
    assert home.items()[0]["fields"]["title"] == "K1" and "image" not in home.site().fields


@pytest.mark.parametrize(
    ("answer", "why"),
    [(Answer('<form><input type="password"></form>'), "a page in place of data"), (Answer("{}", 401), "refuses")],
)
def test_a_closed_api_and_no_other_way_gives_the_cause_and_no_draft(home, shop, answer, why):
    Store(shop).closed = answer
    with pytest.raises(CrawlError, match=f"woocommerce does not fit.*{why}.*Give the address of a page that lists"):
        draft_site(home, shop.url)


def test_pages_are_read_where_robots_txt_forbids_the_api(home, shop):
    Store(shop)
    shop.routes["/robots.txt"] = f"User-agent: *\nDisallow: /wp-json/\nSitemap: {shop.url}/map.xml"
    urls = "".join(f"<url><loc>{shop.url}/product/{n}/</loc></url>" for n in (1, 2, 3))
    shop.routes["/map.xml"] = f"<urlset>{urls}</urlset>"
    for n in (1, 2, 3):
        price = f'<p class="price"><del><bdi>$9{n}.00</bdi></del> <ins><bdi>$1{n}.00</bdi></ins></p>'
        shop.routes[f"/product/{n}/"] = (
            f"{HEAD}<main><h1>Jug {n}</h1>{price}<p>In stock</p><button>Add to cart</button></main>"
        )
    home.write(draft_site(home, shop.url).text)
    home.run()
    assert offers(home) == {(f"Jug {n}", None): (10 + n, 90 + n, True) for n in (1, 2, 3)} and not shop.paths(
        "/wp-json"
    )


@pytest.mark.parametrize(
    ("site", "why"),
    [
        ({"platform": "woocomerce"}, 'shop.yaml:3: there is no platform "woocomerce".*woocommerce'),
        ({"links": {"items": "//a"}, "fields": {"url": "//a/@href"}}, "only a row can take its own"),
    ],
)
def test_mistakes(home, site, why):
    home.write({"start": "https://shop.example/"} | site)
    with pytest.raises(SiteFileError, match=why):
        home.site()
