import pytest

from teiten.authoring.drafting.draft import draft_site, site_name
from teiten.authoring.suggest.brittle import warnings_for
from teiten.errors import CrawlError, TeitenError, UsageError
from tests.authoring.drafting.layouts import ITEMS, LAYOUTS, cards, framed, noisy, open_shop
from tests.shop import Answer


@pytest.fixture(autouse=True)
def quick(home):
    home.write({"fetch": {"delay": 0, "user_agent": "kiln-watch", "retry": {"attempts": 1}}}, "_defaults")


def crawled(home, draft, *names):
    home.write(draft.text)
    home.run()
    rows = [row["fields"] | {"price": row["fields"]["price"]["amount"]} for row in home.items()]
    return sorted(tuple(row[name] for name in names) for row in rows)


def truth(*names, items=ITEMS):
    return sorted(tuple(getattr(item, name) for name in names) for item in items)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_draft_with_no_hints_reads_every_item(home, shop, layout):
    draft = draft_site(home, open_shop(shop, layout))
    assert len(shop.paths("/goods")) == 5
    assert {visit.headers["User-Agent"] for visit in shop.visits} == {"kiln-watch"}
    assert home.sites.names() == []
    names = ["title", "price"] + ["sku"] * (layout != "utility classes") + ["in_stock"] * ("classes" not in layout)
    assert crawled(home, draft, *names) == truth(*names), draft.text
    rules = home.site().fields
    assert not any(rules[name].auto or warnings_for(rules[name], []) for name in names), draft.text
    assert ("disagree" in draft.text) == (layout == "lying json-ld")


@pytest.mark.parametrize("named_in_robots", [True, False])
def test_a_page_with_no_items_leads_to_the_sitemap(home, shop, named_in_robots):
    open_shop(shop, "noisy")
    paths = [*(f"/blog/post-{n}" for n in range(30)), *(item.path for item in ITEMS)]
    sitemap = "<urlset>" + "".join(f"<url><loc>{shop.url}{path}</loc></url>" for path in paths) + "</urlset>"
    shop.routes["/"] = framed("<h1>Welcome</h1>")
    shop.routes["/map.xml" if named_in_robots else "/sitemap.xml"] = sitemap
    shop.routes["/robots.txt"] = f"Sitemap: {shop.url}/map.xml" * named_in_robots
    assert crawled(home, draft_site(home, shop.url), "title", "price") == truth("title", "price")
    assert not shop.paths("/blog")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_item_s_page_is_watched_alone(home, shop, layout):
    open_shop(shop, layout)
    draft = draft_site(home, shop.url + ITEMS[2].path)
    assert crawled(home, draft, "title", "price") == truth("title", "price", items=ITEMS[2:3])
    assert home.site().pages


def test_the_sku_is_the_key_only_where_it_makes_the_address(home, shop):
    url = open_shop(shop, "noisy")
    assert "\n# key: sku" in draft_site(home, url).text
    listing = cards(ITEMS, None)
    for item in ITEMS:
        listing = listing.replace(f'"{item.path}"', f'"/p/{item.sku}"')
        shop.routes[f"/p/{item.sku}"] = framed(noisy(item))
    shop.routes["/list"] = framed(listing)
    assert "\nkey: sku" in draft_site(home, url).text


def test_a_currency_that_the_sign_leaves_open_is_the_pages(home, shop):
    url = open_shop(shop, "lying json-ld")
    shop.routes = {path: html.replace("¥", "$").replace("JPY", "CAD") for path, html in shop.routes.items()}
    draft = draft_site(home, url)
    assert {row["fields"]["price"]["currency"] for row in draft.rows} == {"CAD"}


@pytest.mark.parametrize("layout", ["japanese table", "noisy"])
def test_examples_teach_fields_from_any_listed_item(home, shop, layout):
    examples = {"price": f"{ITEMS[4].price:,}", "clay": "Porcelain", "code": ITEMS[13].sku}
    draft = draft_site(home, open_shop(shop, layout), examples=examples)
    assert crawled(home, draft, "price", "clay", "code") == truth("price", "clay", "sku")


def test_an_example_s_type_follows_from_its_value(home, shop):
    draft = draft_site(home, open_shop(shop, "japanese table"), examples={"postage": "550円"})
    assert "postage: {label: 送料, type: price, required: false}" in draft.text


def test_an_example_that_is_nowhere_fails(home, shop):
    with pytest.raises(TeitenError, match=r'"Granite" for clay on the 16 item pages'):
        draft_site(home, open_shop(shop, "noisy"), examples={"clay": "Granite"})


def test_a_page_s_text_stays_in_its_comment(home, shop):
    url = open_shop(shop, "noisy")
    shop.routes = {
        path: html.replace("</h1>", "\u2028\x85\nhosts: [a]\u202e</h1>") for path, html in shop.routes.items()
    }
    home.write(draft_site(home, url).text)
    assert home.site().hosts == ()


@pytest.mark.parametrize(
    ("routes", "said"),
    [
        ({"/list": '<div id="app"></div><script src="/app.js"></script>'}, "built by scripts"),
        ({"/list": Answer("", 403)}, "refuses.*403"),
        ({"/list": Answer("", 404)}, "404"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt forbids"),
        ({"/robots.txt": "User-agent: *\nDisallow: /goods\nDisallow: /c/\nDisallow: /brand"}, "robots.txt forbids"),
    ],
)
def test_a_shop_that_cannot_be_drafted_says_why(home, shop, routes, said):
    url = open_shop(shop, "noisy")
    shop.routes |= routes
    with pytest.raises(CrawlError, match=said):
        draft_site(home, url)
    assert not shop.paths("/goods")


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("https://www.kiln.co.jp/a", "kiln"),
        ("https://books.toscrape.com", "books-toscrape"),
        ("http://127.0.0.1", "shop"),
    ],
)
def test_a_site_is_named_for_its_host(address, name):
    assert site_name(address) == name


def test_a_mistake_in_the_defaults_names_its_line(home, shop):
    home.write("fetch:\n  dealy: 1\n", "_defaults")
    with pytest.raises(UsageError, match=r"_defaults\.yaml:2"):
        draft_site(home, shop.url)
