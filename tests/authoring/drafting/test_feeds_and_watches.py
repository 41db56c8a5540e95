import pytest

from teiten.authoring.drafting.draft import draft_site
from teiten.errors import CrawlError, UsageError
from tests.shop import Answer

TABLE = "Item no;Product name;Price;Material\r\nA1;Mug;12,50;Clay\r\n"
NEWS = """<rss><channel><item><title>Closed on Monday</title><link>{}/n/1</link>
<description>All&lt;br&gt;day</description>
<pubDate>Mon, 02 Mar 2026 09:00:00 +0900</pubDate></item></channel></rss>"""
FRAME = '<title>Water</title><div class=menu><a href="/a">About us and our history</a></div>{}<footer>2026</footer>'


@pytest.fixture(autouse=True)
def quick(home):
    home.write("fetch: {delay: 0}\nschedule: 0 0 * * *", "_defaults")


def drafted(home, address):
    home.write((draft := draft_site(home, address, "shop")).text)
    home.run(1)
    return draft


@pytest.mark.parametrize("path", ["/prices.csv", "/export?id=4"])
def test_a_feeds_address(home, shop, path):
    shop.routes[path] = Answer(TABLE)
    draft = drafted(home, shop.url + path)
    assert "does not say its currency" in draft.warnings[0] and "{column: Material, required: false}" in draft.text
    assert draft.rows[0]["fields"]["title"] == home.items()[0]["fields"]["title"] == "Mug"


def test_a_file_in_the_deployment_but_not_from_the_web_pages(home, tmp_path_factory):
    (file := home.folder / "Big Partner.csv").write_text(TABLE)
    assert home.command("new", file.name).returncode == 0
    assert home.site("big-partner").feed == (file.name,)
    with pytest.raises(UsageError, match="not an address"):
        draft_site(home.for_web_request(), str(file))
    with pytest.raises(UsageError, match="inside the deployment"):
        draft_site(home, str(tmp_path_factory.mktemp("elsewhere") / "a.csv"))


def test_a_feed_with_no_usable_column(home, shop):
    shop.routes["/a.csv"] = "foo,bar\n1,2\n"
    with pytest.raises(CrawlError, match="Its columns are foo, bar"):
        draft_site(home, f"{shop.url}/a.csv")


def test_a_feed_of_news(home, shop):
    shop.routes = {"/news": NEWS.format(shop.url), "/n/1": "<h1>Closed on Monday</h1>"}
    drafted(home, f"{shop.url}/news")
    got = home.items()[0]["fields"]
    assert (got["description"], got["published"], home.site().watches[0].when) == ("All\nday", "2026-03-02", "added")


@pytest.mark.parametrize("main", ["<main>{}</main>", '<div><div class="body">{}</div></div>'])
def test_the_main_text_is_watched_without_its_stamp(home, shop, main):
    text = "<h1>Supply</h1><p>The water is on in every district of the town.</p><p>Last updated: 2026-03-0{} 09:41</p>"
    shop.routes["/status"] = FRAME.format(main.format(text.format(1)))
    assert "sell nothing" in drafted(home, f"{shop.url}/status").warnings[0]
    assert home.items()[0]["fields"]["text"] == "Supply\nThe water is on in every district of the town."
    shop.routes["/status"] = FRAME.format(main.format(text.format(2))).replace("About us", "Who we are")
    home.run(2)
    assert home.changes(2) == []


def test_the_main_table_is_watched_row_by_row(home, shop):
    rows = "<tr><td>3月5日<td>北区<td>断水<tr><td>3月6日<td>南区の全域と周辺の一部の地域<td>減圧の予定があります"
    shop.routes["/works"] = FRAME.format(f"<main><table><tr><th>日付<th>地区<th>内容{rows}</table></main>")
    drafted(home, f"{shop.url}/works")
    assert home.site().key == ("日付", "地区")
    assert home.items()[0]["fields"] == {"日付": "3月5日", "地区": "北区", "内容": "断水"}
