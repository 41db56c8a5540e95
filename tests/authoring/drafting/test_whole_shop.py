import json
import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from teiten.authoring.drafting.draft import draft_site
from teiten.authoring.drafting.many import addresses_in
from teiten.errors import UsageError
from teiten.page.actions import acts
from tests.shop import Answer, Shop

NAMES = [
    f"{colour} {thing}" for colour in ("Amber", "Slate", "Moss") for thing in ("Mug", "Bowl", "Jug", "Vase", "Tray")
]
ACTIONS = '<a href="/cart/">Cart</a><a href="/logout">Sign out</a><a href="/wishlist/">Wish list</a>'


@pytest.fixture(autouse=True)
def quick(home):
    home.write({"fetch": {"delay": 0, "retry": {"attempts": 1}}}, "_defaults")


def cards(numbers, query=""):
    return "".join(
        f'<li class="card"><a class="name" href="/item.php?id={n}{query}">{NAMES[n]}</a>'
        f'<b class="cost">${10 + n}.00</b><a class="buy" href="/?add-to-cart={n}">Buy</a></li>'
        for n in numbers
    )


def open_shop(shop, menu, home_page=None):
    """Two categories overlap, one is nested and not in the menu, and the longest has a second page."""
    categories = {"kitchen": range(9), "table": range(7, 12), "table/flowers": range(12, 15), "all": range(15)}

    def framed(main, head=""):
        return f"<!DOCTYPE html><title>Kiln</title>{head}<nav>{menu}{ACTIONS}</nav><main>{main}</main>"

    def answer(visit):
        path, query = urlsplit(visit.path).path, dict(parse_qsl(urlsplit(visit.path).query))
        if path == "/item.php":
            n = int(query["id"])
            main = f'<h1>{NAMES[n]}</h1><p class="price">${10 + n}.00</p><p>In stock</p><button>Add to cart</button>'
            return framed(main, f'<link rel="canonical" href="/item.php?id={n}">')
        if (name := path.removeprefix("/category/").strip("/")) not in categories:
            return Answer("no such page", 404)
        listed, number = categories[name], int(query.get("page", 1))
        onward = f'<a rel="next" href="?page={number + 1}">Next</a>' * (6 * number < len(listed))
        inner = '<a href="/category/table/flowers/">Flowers</a>' * (name == "table")
        order = f'<a href="/category/{name}/?sort=price">Cheapest first</a>'
        shown = cards(listed[6 * number - 6 : 6 * number], f"&from={name}&page={number}")
        return framed(f"<h1>{name}</h1><p>{len(listed)} results</p>{inner}{order}<ul>{shown}</ul>{onward}")

    shop.fallback, shop.routes["/"] = answer, framed(home_page or f"<h2>Featured</h2><ul>{cards(range(4))}</ul>")
    return shop.url + "/"


MENU = '<a href="/category/kitchen/">Kitchen</a><a href="/category/table/">Table</a><a href="/about">About</a>'


def crawled(home, shop, draft):
    assert len(shop.visits) <= 60
    home.write(draft.text)
    home.run()
    assert not [path for path in shop.paths() if any(word in path for word in ("cart", "logout", "wishlist", "sort"))]
    assert home.rows("days")[0].complete
    return sorted((row["key"], row["fields"]["title"], row["fields"]["price"]["amount"]) for row in home.items())


def everything(shop):
    return sorted((f"{shop.url}/item.php?id={n}", name, 10 + n) for n, name in enumerate(NAMES))


def test_the_menus_lead_to_every_product_once(home, shop):
    draft = draft_site(home, open_shop(shop, MENU))
    assert crawled(home, shop, draft) == everything(shop), draft.text
    assert "the longest list states 9; reached 15 products" in draft.coverage and not draft.warnings


def test_a_list_of_all_products_is_enough(home, shop):
    draft = draft_site(home, open_shop(shop, f'{MENU}<a href="/category/all/">All products</a>'))
    assert crawled(home, shop, draft) == everything(shop), draft.text
    assert "states 15; reached 15 products on 3 list pages" in draft.coverage and not shop.paths("/category/table")


def test_a_sitemap_comes_before_the_menus_and_the_featured_products(home, shop):
    url = open_shop(shop, MENU)

    def sitemap(tag, paths):
        root = {"url": "urlset", "sitemap": "sitemapindex"}[tag]
        return f"<{root}>" + "".join(f"<{tag}><loc>{shop.url}{path}</loc></{tag}>" for path in paths) + f"</{root}>"

    shop.routes["/sitemap.xml"] = sitemap("sitemap", ["/pages.xml", "/product_cat.xml", "/products.xml"])
    shop.routes["/pages.xml"] = sitemap("url", ["/about/us"])
    shop.routes["/product_cat.xml"] = sitemap("url", ["/category/table/"])
    shop.routes["/products.xml"] = sitemap("url", [f"/item.php?id={n}" for n in range(15)])
    draft = draft_site(home, url)
    assert crawled(home, shop, draft) == everything(shop), draft.text
    assert "the sitemap lists 15 products" in draft.coverage


def rewritten(shop, *replacements):
    """Every page of the shop, with these changes to its markup."""

    def change(html):
        for old, new in replacements if isinstance(html, str) else ():
            html = re.sub(old, new, html)
        return html

    answer = shop.fallback
    shop.routes["/"], shop.fallback = change(shop.routes["/"]), lambda visit: change(answer(visit))


def test_a_stale_sitemap_is_joined_by_the_menus(home, shop):
    url = open_shop(shop, MENU)
    urls = "".join(f"<url><loc>{shop.url}/item.php?id={n}</loc></url>" for n in range(2, 9))
    shop.routes["/sitemap.xml"] = f"<urlset>{urls}</urlset>"
    assert crawled(home, shop, draft_site(home, url)) == everything(shop)
    open_shop(shop, "")
    assert "The sitemap lacks" in draft_site(home, url).text


def test_sessions_and_the_way_there_come_off_addresses_with_no_canonical_one(home, shop):
    url = open_shop(shop, f'{MENU}<a href="/?currency=EUR">Euro</a>')
    rewritten(shop, ("<link[^>]*>", ""), (r'(href="/item[^"]*)', r"\1&PHPSESSID=4f9a"))
    assert crawled(home, shop, draft_site(home, url)) == everything(shop)
    assert not shop.paths("/?currency")


def test_a_list_that_states_more_than_can_be_reached_is_named(home, shop):
    url = open_shop(shop, MENU)
    rewritten(shop, ('<a rel="next".*?</a>', "<button>Load more</button>"), (" results", " items"))
    assert "/category/kitchen/ states 9 products and shows 6" in " ".join(draft_site(home, url).warnings)


def test_a_taught_rule_does_not_read_a_related_product(home, shop):
    url = open_shop(shop, MENU)
    related = '<section class="related-products"><a href="/item.php?id=1">Bowl</a><i class="glaze">Salt</i></section>'
    own = (r"(<h1>Amber .*</button>)", r'<div class="summary">\1<i class="glaze">Ash</i></div>')
    rewritten(shop, own, (r"(?s)(<h1>\w+ \w+</h1>.*)</main>", rf"\1{related}</main>"))
    home.write(draft_site(home, url, examples={"glaze": "Ash"}).text)
    home.run()
    glazes = {row["fields"]["title"]: row["fields"]["glaze"] for row in home.items()}
    assert glazes == {name: "Ash" if "Amber" in name else None for name in NAMES}


def test_featured_products_are_not_passed_off_as_the_shop(home, shop):
    draft = draft_site(home, open_shop(shop, ""))
    assert "only what the home page lists" in draft.text and "states no number of products" in " ".join(draft.warnings)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *((path, True) for path in ("/?add-to-cart=4", "/cart/add?id=1", "/index.php?route=checkout/cart.add")),
        *((path, True) for path in ("/wishlist/index/add/", "/account/logout", "/p?action=buy_now", "/addtocart/5")),
        *((path, False) for path in ("/cart/", "/bag/additional-straps", "/p/logout-poster", "/basket/clearance")),
    ],
)
def test_which_addresses_act(path, expected):
    assert acts(f"https://cart.example{path}") is expected


def test_a_crawl_asks_for_no_link_that_acts_or_that_the_file_forbids(home, shop):
    shop.sell({1: 5, 2: 6})
    shop.routes["/list"] += '<a class="product" href="/?add-to-cart=1">Buy</a><a class="next" href="/logout">Out</a>'
    site = shop.site()
    home.write(site | {"links": site["links"] | {"never": "/p/2$"}})
    home.run()
    assert sorted(shop.paths()) == ["/list", "/p/1", "/robots.txt"]


def test_many_addresses_become_sites_and_watch_lists(home, shop):
    other = Shop()
    try:
        url, closed = open_shop(shop, MENU), other.url + "/"
        lines = ["Shops to watch", "", "name;address", f"Kiln;{url}", f"Closed;{closed}"]
        lines += [f"Mug;{shop.url}/item.php?id={n}" for n in (1, 2, 2)] + [f"Old;{shop.url}/gone"]
        (home.folder / "shops.csv").write_text("\r\n".join(lines), "utf-16")
        done = home.command("new", "--from", "shops.csv", "--format", "jsonl")
    finally:
        other.close()
    rows = list(map(json.loads, done.stdout.splitlines()))
    assert [(row["site"], row["result"]) for row in rows] == [
        ("shop", "drafted"),
        (None, "failed"),
        ("shop-watch", "check"),
    ]
    assert "404" in rows[1]["detail"] and "/gone is left out" in rows[2]["detail"] and done.returncode == 1
    home.run(name="shop-watch")
    assert [row["fields"]["title"] for row in home.items(name="shop-watch")] == NAMES[1:3]


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/\nHTTPS://b.example/p?x=1\n",
        "\ufeffname,url,price\nA,https://a.example/,3\n\n# https://c.example/\n#2 B,https://b.example/p?x=1,4.50\n",
        '"A"\t"https://a.example/"\n"B"\t"https://b.example/p?x=1"\n',
    ],
)
def test_a_file_of_addresses_as_people_save_it(tmp_path, text):
    (tmp_path / "shops").write_text(text)
    assert addresses_in(tmp_path / "shops") == ["https://a.example/", "https://b.example/p?x=1"]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"name\n", "holds no address"),
        (b"x\nshop.example\n", "shops:2: write https://"),
        (b"PK\x03\x04", "text or CSV"),
    ],
)
def test_a_file_without_usable_addresses_is_refused(tmp_path, content, why):
    (tmp_path / "shops").write_bytes(content)
    with pytest.raises(UsageError, match=why):
        addresses_in(tmp_path / "shops")


def test_a_home_page_that_is_the_first_of_its_list_is_where_the_draft_starts(home, shop):
    address = open_shop(shop, "", f'<ul>{cards(range(6))}</ul><nav><a rel="next" href="/page/2">Next</a></nav>')
    shop.routes["/page/2"] = f"<main><ul>{cards(range(6, 15))}</ul></main>"
    home.write(draft_site(home, address).text)
    home.run(1)
    assert sorted(one["fields"]["title"] for one in home.items()) == sorted(NAMES)
