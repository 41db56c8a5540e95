import gzip
import json
import random
import threading
from decimal import Decimal

import pytest

from teiten.crawl.discovery import frontier
from teiten.errors import ParseError
from tests.shop import Answer, Shop, links, product

PRICES = {n: 10 + n for n in range(12)}
PATHS = [f"/p/{n}" for n in PRICES]


@pytest.fixture(autouse=True)
def stocked(shop):
    shop.sell(PRICES)


def sitemap(addresses, entry="url", root="urlset"):
    listed = "".join(
        f"<{entry}><loc> {address} </loc><x:image><x:loc>/p/no</x:loc></x:image></{entry}>" for address in addresses
    )
    return f'\n<?xml version="1.0"?><{root} xmlns="urn:map" xmlns:x="x">{listed}</{root}>'


def index(addresses):
    return sitemap(addresses, "sitemap", "sitemapindex")


def data(value):
    return Answer(json.dumps(value), headers={"Content-Type": "application/json"})


def from_sitemap(shop, path="/map.xml"):
    return shop.site(start=None, sitemaps=shop.url + path, links={"item_pattern": "/p/"})


def test_sitemaps_in_every_form(shop, home):
    urls = [shop.url + path for path in PATHS]
    shop.routes["/p/0?a=1&b=2"] = shop.routes.pop("/p/0")
    shop.routes |= {
        "/robots.txt": f"User-agent: *\nSitemap: {shop.url}/map.xml\r\n",
        "/map.xml": index(["/a.gz", "/b.xml", "/c.txt", "/map.xml"]),
        "/a.gz": Answer(gzip.compress(sitemap([f"{urls[0]}?a=1&b=2", *urls[1:4], "/about"]).encode())),
        "/b.xml": Answer(sitemap(urls[4:8]).encode("utf-16")),
        "/c.txt": "\n".join(urls[8:]),
    }
    home.write(from_sitemap(shop, "/robots.txt"))
    assert "incomplete" not in home.run()["fetch"].summary
    assert home.prices() == PRICES and not {"/about", "/p/no"} & set(shop.paths())


def test_a_comment_after_a_sitemaps_address_and_feeds_as_sitemaps(shop, home):
    urls = [shop.url + path for path in PATHS]
    items = "".join(f"<item><title>x</title><link>{url}</link></item>" for url in urls[:6])
    entries = "".join(f'<entry><link rel="enclosure" href="/p/no"/><link href="{url}"/></entry>' for url in urls[6:])
    shop.routes |= {
        "/robots.txt": f"Sitemap: {shop.url}/rss # new items\rSitemap: {shop.url}/atom#all",
        "/rss": f'<rss version="2.0"><channel><link>{shop.url}/p/no</link>{items}</channel></rss>',
        "/atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="/p/no"/>{entries}</feed>',
    }
    home.write(from_sitemap(shop, "/robots.txt"))
    assert "incomplete" not in home.run()["fetch"].summary
    assert home.prices() == PRICES and "/p/no" not in shop.paths()


@pytest.mark.parametrize("part", [Answer(status=404), "<h1>Oops", sitemap([]), sitemap(PATHS[9:])[:-120]])
def test_a_lost_or_cut_sitemap_removes_nothing(shop, home, part):
    shop.routes |= {"/map.xml": index(["/a", "/b"]), "/a": sitemap(PATHS[:9]), "/b": sitemap(PATHS[9:])}
    home.write(from_sitemap(shop))
    home.run(1)
    shop.routes["/b"] = part
    assert "The lists were not read in full" in home.run(2)["fetch"].summary
    assert home.changes(2) == []


def test_no_page_steers_the_crawl_to_another_host_unless_hosts_names_it(shop, home):
    other = Shop()
    other.sell({50: 5})
    shop.routes["/list"] = links([*PATHS, f"{other.url}/p/50", "ftp://x/p/1"], f"{other.url}/list")
    shop.routes["/map.xml"] = index([f"{other.url}/map.xml"])
    home.write(shop.site(sitemaps=f"{shop.url}/map.xml"))
    assert "Did not follow 3 links to other hosts" in home.run(1)["fetch"].summary and other.visits == []
    home.write(shop.site(hosts=other.url.removeprefix("http://")))
    home.run(2)
    other.close()
    assert home.prices() == PRICES | {50: 5}


def test_sitemap_depth_and_pages_a_day_are_limited(shop, home, monkeypatch):
    shop.routes["/map.xml"] = sitemap(PATHS).replace("</urlset>", "<sitemap><loc>/deep</loc></sitemap></urlset>")
    shop.fallback = lambda visit: index([visit.path + "er"]) if "deep" in visit.path else Answer(status=404)
    home.write(from_sitemap(shop))
    assert "more than 5 indexes deep" in home.run(1)["fetch"].summary and len(shop.paths("/deep")) == 5
    monkeypatch.setattr(frontier, "MAX_PAGES", 10)
    assert "limit of 10 pages a day" in home.run(2)["fetch"].summary


@pytest.mark.parametrize("end", [Answer(status=404), links([]), links(PATHS[9:]), links(PATHS[:3])])
def test_numbered_pages_end_however_the_shop_ends_them(shop, home, end):
    shop.routes |= {f"/n?from={at}": links(PATHS[at : at + 3]) for at in range(0, 12, 3)}
    shop.fallback = lambda visit: end if visit.path.startswith("/n") else Answer(status=404)
    home.write(shop.site(start=shop.url + "/n?from={page:0:3}"))
    assert "incomplete" not in home.run()["fetch"].summary
    assert home.prices() == PRICES and len(shop.paths("/n")) <= 7 and home.rows("page_log") == []


@pytest.mark.parametrize(("size", "complete"), [(5, True), (4, False)])
def test_a_refusal_ends_a_list_only_after_a_page_that_is_not_full(shop, home, size, complete):
    shop.routes |= {f"/n/{n + 1}": links(PATHS[n * size : (n + 1) * size]) for n in range(3)}
    shop.routes["/n/4"] = Answer(status=400)
    home.write(shop.site(start=shop.url + "/n/{page}"))
    assert ("may go on" not in home.run()["fetch"].summary) == complete and home.prices() == PRICES


def test_numbered_pages_go_past_one_that_fails(shop, home):
    shop.routes |= {"/n/1": links(PATHS[:4]), "/n/2": Answer(status=500), "/n/3": links(PATHS[8:])}
    home.write(shop.site(start=shop.url + "/n/{page}"))
    assert "/n/2 failed" in home.run()["fetch"].summary and len(home.prices()) == 8


@pytest.mark.parametrize(
    "shown", [lambda: PATHS, list, lambda: random.sample(PATHS, 4)], ids=["same", "none", "random"]
)
def test_endless_pages_and_calendars_end_by_themselves(shop, home, shown):
    def month(visit):
        number = int(visit.path.removeprefix("/month/"))
        return links(shown(), f"/month/{number + 1}") + links([], f"/month/{number - 1}")

    shop.routes["/list"] = links(PATHS, "/month/0")
    shop.fallback = lambda visit: month(visit) if "month" in visit.path else Answer(status=404)
    home.write(shop.site())
    assert "incomplete" not in home.run()["fetch"].summary
    assert len(shop.paths("/month")) < 20 and home.prices() == PRICES


def test_a_list_that_pages_another_lists_items_differently_is_read_to_its_end(shop, home):
    shop.sell(dict.fromkeys(range(31), 1))
    shop.routes["/list"] = links(f"/p/{n}" for n in range(30))
    shop.routes |= {f"/all/{n}": links([f"/p/{n}"], f"/all/{n + 1}") for n in range(31)}
    home.write(shop.site(start=[f"{shop.url}/list", f"{shop.url}/all/0"]))
    assert "incomplete" not in home.run()["fetch"].summary
    assert len(home.prices()) == 31 and len(shop.paths("/all/")) == 32


def test_sessions_and_tracking_come_off_links(shop, home):
    shop.routes["/list"] = links(["/p/1?sid=a&utm_source=x", "/p/1/ref=top#more", "/p/2?c=%2F&SID=b"])
    shop.routes["/p/2?c=%2F"] = shop.routes["/p/2"]
    cleaning = {"drop_params": ["sid", "utm_*"], "rewrite": ["/ref=[^?]*", ""]}
    home.write(shop.site(links={"items": "//a", **cleaning}))
    home.run()
    assert sorted(shop.paths("/p/")) == ["/p/1", "/p/2?c=%2F"]


def test_a_json_api_with_a_posted_cursor_gives_rows(shop, home):
    def api(visit):
        asked = json.loads(visit.body)
        at = int((asked["after"] or '"0')[1:])
        rows = [
            {"id": n, "name": f"Item {n}", "cents": 100 * n + 50, "sold": n == 0} for n in range(at, at + asked["n"])
        ]
        return data({"rows": rows, "next": f'"{at + 2}' if at < 4 else None})

    shop.routes["/api"] = api
    fields = {"title": {"json": "name"}, "price": {"json": "cents", "type": "price", "divide_by": 100}}
    start = {"url": f"{shop.url}/api", "body": '{"n": 2, "after": {cursor}}'}
    home.write(
        shop.site(start=start, links={"cursor": {"json": "next"}}, rows={"json": "rows"}, key="title", fields=fields)
    )
    home.run()
    assert home.prices() == {n: n + Decimal("0.5") for n in range(6)}
    assert {visit.headers["Content-Type"] for visit in shop.visits[1:]} == {"application/json"}
    shop.reset()
    home.run()
    assert shop.visits == []


def test_a_json_api_with_page_numbers_gives_links(shop, home):
    shop.routes |= {
        f"/api?p={at}": data({"hits": [{"id": n} for n in PRICES][at * 8 - 8 : at * 8]}) for at in (1, 2, 3)
    }
    home.write(
        shop.site(start=shop.url + "/api?p={page}", links={"items": {"json": "hits[].id", "address": "/p/{value}"}})
    )
    home.run()
    assert home.prices() == PRICES


def test_follow_reads_a_second_reply_and_its_outage_changes_no_value(shop, home):
    def stock():
        return {row["fields"]["title"]: row["fields"]["left"] for row in home.items()}

    shop.sell({1: 1, 2: 2, 3: 3})
    shop.routes |= {"/stock/1": data({"left": 4}), "/stock/2": data({"left": 5})}
    site = shop.site(follow={"xpath": "//h1", "regex": r"\d+", "address": "/stock/{value}"})
    site["fields"]["left"] = {"json": "left", "from": "follow", "type": "integer", "required": False}
    home.write(site)
    home.run(1)
    assert stock() == {"Item 1": 4, "Item 2": 5, "Item 3": None}
    shop.routes |= {"/stock/1": Answer(status=503), "/stock/2": data({"left": 0})}
    home.run(2)
    assert stock() == {"Item 1": 4, "Item 2": 0, "Item 3": None}
    assert [(row.kind, "HTTP 503" in row.message) for row in home.rows("page_log")] == [("server", True)]
    shop.routes["/stock/1"] = data({"left": 1})
    shop.reset()
    home.run(2)
    assert stock()["Item 1"] == 1 and shop.paths() == ["/robots.txt", "/stock/1"]


def test_a_budget_is_green_and_reaches_every_item_in_turn(shop, home):
    shop.sell(dict.fromkeys(range(30), 1))
    shop.routes["/list"] += links(f"/dead/{n}" for n in range(10))
    home.write(shop.site(fetch={"budget": 12}))
    for number in range(1, 5):
        shop.reset()
        home.run(number), home.run(number)
        assert 12 <= len(shop.visits) <= 13
    assert len(home.prices()) == 30
    shop.sell(dict.fromkeys(range(1, 30), 2))
    for number in range(5, 8):
        home.run(number)
    assert home.prices() == dict.fromkeys(range(1, 30), 2)


def test_a_follow_that_the_budget_cut_off_goes_first_next_time(shop, home):
    shop.fallback = lambda visit: data({"left": 1}) if "stock" in visit.path else Answer(status=404)
    site = shop.site(follow={"xpath": "//h1", "regex": r"\d+", "address": "/stock/{value}"}, fetch={"budget": 15})
    site["fields"]["left"] = {"json": "left", "from": "follow"}
    home.write(site)
    for number in range(1, 5):
        home.run(number)
    assert home.prices() == PRICES and home.rows("page_log") == []


def test_a_budget_of_time(shop, home):
    shop.sell(dict.fromkeys(range(300), 1))
    home.write(shop.site(fetch={"budget": "2s", "delay": 0.05}))
    figures = home.run()["fetch"].figures
    assert 0 < len(home.prices()) == 300 - figures["deferred"] < 100


def test_a_second_look_with_fresh_cookies_gets_past_an_ab_test(shop, home):
    def arm(visit):
        unlucky = visit.headers["Cookie"] == "arm=b"
        return "<h2>The other design" if unlucky else Answer(pages[visit.path], headers={"Set-Cookie": "arm=a; Path=/"})

    pages = dict(shop.routes)
    shop.routes = dict.fromkeys(PATHS, arm) | {"/list": Answer(pages["/list"], headers={"Set-Cookie": "arm=b; Path=/"})}
    home.write(shop.site(fetch={"second_look": 2, "concurrency": 1}))
    assert "helped on 1 of 1 page" in home.run()["fetch"].summary
    assert home.prices() == PRICES and len(shop.paths("/p/")) == 13


def test_second_looks_are_given_up_when_they_do_not_help(shop, home):
    shop.sell(dict.fromkeys(range(40), "ask"))
    home.write(shop.site(fetch={"second_look": 2, "concurrency": 1}))
    with pytest.raises(ParseError):
        home.run()
    assert len(shop.paths("/p/")) == 40 + 10 * 2


def test_stop_if_unparsed_stops_early_and_a_mended_rule_resumes(shop, home):
    options = {"stop_if_unparsed": 3, "concurrency": 1}
    home.write(shop.site(fetch=options, fields={"title": "//h1", "price": "//i"}))
    with pytest.raises(ParseError, match=r"first 3 item pages do not parse, such as .*price"):
        home.run()
    assert len(shop.paths("/p/")) == 3
    shop.routes |= {
        path: product("Gift card", "ask") for path in PATHS if path not in shop.paths()[:5] and path < "/p/2"
    }
    home.write(shop.site(fetch=options))
    home.run()
    assert sorted(shop.paths("/p/")) == sorted(PATHS)


@pytest.mark.parametrize(("fetch", "overlaps"), [({}, True), ({"delay": 0.01}, False), ({"budget": 100}, False)])
def test_item_pages_are_fetched_while_a_list_page_is_awaited_unless_lists_must_come_first(shop, home, fetch, overlaps):
    shop.sell({1: 1, 2: 2})
    asked, waited, page = threading.Event(), [], shop.routes["/p/1"]
    shop.routes["/list"] = links(["/p/1"], "/more")
    shop.routes["/p/1"] = lambda _: asked.set() or page
    shop.routes["/more"] = lambda _: waited.append(asked.wait(4 if overlaps else 0.3)) or links(["/p/1", "/p/2"])
    home.write(shop.site(fetch=fetch))
    home.run()
    assert waited == [overlaps] and sorted(shop.paths("/p/")) == ["/p/1", "/p/2"] and home.prices() == {1: 1, 2: 2}
