import gzip
import re
import shutil

import pytest
from lxml import html

from teiten.model import digest
from teiten.warehouse.item_history import histories_at, history_by_hash
from teiten.web import context
from tests.home import Home, day
from tests.shop import Answer, product
from tests.web.hosting import hosted

HOSTILE = "<img src=x onerror=alert(1)>"


def crawl(home, shop, *days):
    home.write(shop.site())
    for number, prices in enumerate(days, 1):
        shop.sell(prices)
        home.run(number)


def read(reply):
    assert reply.status_code == 200, reply.text
    return html.fromstring(reply.text)


def texts(reply, xpath):
    return [" ".join(one.text_content().split()) for one in read(reply).xpath(xpath)]


def titles(reply):
    return sorted(texts(reply, "//tbody//td[1]/a"))


def item_path(shop, number):
    return f"sites/shop/items/{digest(f'{shop.url}/p/{number}')}"


def test_items_are_searched_and_followed_on_every_database(tmp_path, shop, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home, hosted(home) as web:
        crawl(home, shop, {1: 10, 2: 20, 3: 30}, {1: 12, 3: 30, 4: 40})
        assert titles(web.get("sites/shop/items")) == ["Item 1", "Item 3", "Item 4"]
        assert titles(web.get("sites/shop/items", q="ITEM /p/3")) == ["Item 3"]
        assert titles(web.get("sites/shop/items", show="removed")) == ["Item 2"]
        for nothing in ("%", "It_m", "\\", "\0"):
            assert titles(web.get("sites/shop/items", q=nothing, show="all")) == []
        assert web.get("sites/shop/items/%00").status_code == 404

        changes = web.get("sites/shop/changes")
        assert texts(changes, "//form/nav/a") == ["3 in all", "1 added", "1 changed", "0 returned", "1 removed"]
        assert texts(changes, "//tbody[1]//td")[:5] == ["Item 1", "changed", "price", "10 USD", "12 USD"]
        assert titles(web.get("sites/shop/changes", kind="removed")) == ["Item 2"]

        site_id = home.warehouse.find_site("shop")
        [history] = histories_at(home.warehouse, site_id, f"{shop.url}/p/2")
        assert [(one.first_day, one.last_day, one.removed_on) for one in history.spans] == [(day(1), day(1), day(2))]
        assert history_by_hash(home.warehouse, site_id, history.key_hash) == history


def test_an_items_chart_breaks_where_it_was_removed_and_its_changes_lead_to_pages(web, home, shop):
    crawl(home, shop, {1: 10, 2: 5}, {1: 12, 2: 5}, {2: 5}, {1: 12, 2: 5})
    reply = web.get(item_path(shop, 1))
    assert len(read(reply).xpath("//svg/path[@fill='none']")) == 2
    assert texts(reply, "//mark") == ["12 USD"]
    oldest = read(reply).xpath("//a[.='Archived page']/@href")[-1]
    assert "$10" in texts(web.get(oldest.removeprefix("../../../") + "&source=1"), "//pre")[0]


def test_days_out_of_stock_are_shaded(web, home, shop):
    contents = shop.site()
    contents["fields"]["in_stock"] = {"css": "i", "type": "stock"}
    home.write(contents)
    shop.sell({1: 10})
    for number, stock in enumerate(["In stock", "Sold out", "In stock"], 1):
        shop.routes["/p/1"] = product("Item 1", "$10", f"<i>{stock}</i>")
        home.run(number)
    assert len(read(web.get(item_path(shop, 1))).xpath("//*[@data-shaded]")) == 1


@pytest.mark.parametrize("path", ["items", "changes"])
def test_pages_hold_every_item_once(web, home, shop, monkeypatch, path):
    monkeypatch.setattr(context, "ROWS", 2)
    crawl(home, shop, dict.fromkeys(range(5), 10))
    pages = [web.get(f"sites/shop/{path}", page=number) for number in (1, 2, 3, 4)]
    assert sorted(title for page in pages for title in titles(page)) == [f"Item {n}" for n in range(5)]
    assert [bool(texts(page, "//a[.='Next']")) for page in pages] == [True, True, False, False]
    assert web.get(f"sites/shop/{path}", page=0).status_code == 400


def test_the_day_picker_steps_over_days_that_were_not_loaded(web, home, shop):
    crawl(home, shop, {1: 10})
    home.run(3)
    between = web.get("sites/shop/changes", day=day(2))
    assert "has not been loaded" in between.text
    assert read(between).xpath("//form/a/@title") == [str(day(1)), str(day(3))]
    assert "Nothing changed" in web.get("sites/shop/changes").text


def test_a_site_that_never_ran_says_so(web, home, shop):
    home.write(shop.site())
    assert "No items yet" in web.get("sites/shop/items").text
    assert "No changes yet" in web.get("sites/shop/changes").text
    assert web.get(item_path(shop, 1)).status_code == 404
    assert "holds no day" in web.get("sites/shop/page", url=shop.url).text


def test_an_archived_error_is_shown_even_when_the_site_file_is_bad(web, home, shop):
    home.write(shop.site())
    shop.sell({1: 10, 2: 20})
    shop.routes["/p/2"] = Answer("<h1>Back soon</h1>", 503)
    home.run(1)
    home.write("start: [")
    asked = {"url": f"{shop.url}/p/2", "day": day(1)}
    page = web.get("sites/shop/page", **asked)
    assert "HTTP 503" in page.text
    assert read(page).xpath("//iframe/@sandbox") == ["allow-same-origin"]
    assert "Back soon" in web.get("sites/shop/frame", **asked).text


def test_a_page_that_is_not_in_the_archive_is_explained(web, home, shop):
    crawl(home, shop, {1: 10})
    absent = web.get("sites/shop/page", url="javascript:alert(1)", day=day(1))
    assert absent.status_code == 404 and "does not hold" in absent.text and 'href="javascript' not in absent.text
    shutil.rmtree(home.files("manifest.jsonl.gz")[0].parent)
    assert "was deleted" in web.get("sites/shop/page", url=f"{shop.url}/p/1", day=day(1)).text


def test_crawled_text_is_escaped_and_only_for_those_who_may_see_the_site(web, home, shop):
    crawl(home, shop, {1: 10})
    shop.routes["/p/1"] = product(HOSTILE.replace("<", "&lt;"), "$10", HOSTILE)
    home.run(2)
    pages = [f"sites/shop/{name}" for name in ("items", "changes", "page", "frame")]
    for path in [*pages, item_path(shop, 1)]:
        query = {"url": f"{shop.url}/p/1", "source": 1, "q": HOSTILE}
        seen = web.get(path, "viewer", **query)
        assert "&lt;img src=x" in seen.text and not re.search("<img", seen.text), path
        assert web.get(path, "stranger", **query).status_code == 403
        assert web.get(path, None, **query).status_code == 401


def test_unmapped_values_are_counted_and_stay_text(web, home):
    home.write("aoi: AOI", "_brands")
    for name, brands in (("shop", ["ＡＯＩ", HOSTILE, "Rin"]), ("other", ["Rin"])):
        rows = "".join(f"{n},Mug,{brand}\n" for n, brand in enumerate(brands))
        (home.folder / f"{name}.csv").write_bytes(gzip.compress(f"id,title,brand\n{rows}".encode()))
        home.write({"feed": f"{name}.csv", "fields": {"brand": {"map": "_brands.yaml"}}}, name)
        home.run(1, name=name)
    assert texts(web.get("sites/shop/unmapped"), "//tbody/tr/td[2]") == [HOSTILE, "Rin"]
    assert texts(web.get("sites/shop/unmapped?everywhere=true"), "//tbody/tr[1]") == ["_brands.yaml Rin 2 other, shop"]
    assert "2,Mug,Rin" in web.get("sites/shop/frame?url=file:///shop.csv").text
    assert "Rin" in web.get("sites/shop/rules").text
