import gzip
import json
import re
from decimal import Decimal

import pytest

from teiten.archive.lookup import archived_page
from teiten.errors import CrawlError, ParseError, SiteFileError, WorseError
from teiten.monitoring.doubt import explain_doubt, settle_doubts
from teiten.page.feed import packing
from teiten.pipeline.fetch import fetch
from tests.home import day
from tests.shop import Answer

FORMATS = {
    "csv": lambda rows: "id,title,price\n" + "".join(f"A{n},Item {n},{price}\n" for n, price in rows.items()),
    "jsonl": lambda rows: "".join(
        json.dumps({"id": f"A{n}", "title": f"Item {n}", "price": p}) + "\n" for n, p in rows.items()
    ),
    "xml": lambda rows: (
        "<rss><channel>"
        + "".join(f"<item><id>A{n}</id><title>Item {n}</title><price>{p}</price></item>" for n, p in rows.items())
        + "</channel></rss>"
    ),
}
PRICES = {n: 1000 + n for n in range(60)}
table = FORMATS["csv"]


@pytest.fixture
def put(home):
    (home.folder / "feeds").mkdir()
    home.write("feed: feeds/価格 表.csv\nschedule: 0 0 * * *")
    return lambda content: (home.folder / "feeds/価格 表.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )


def test_a_file_has_a_history_and_replays_from_the_archive(home, put):
    put(table({1: 10, 2: 20}))
    home.run(1)
    put(table({1: 8, 3: 30}))
    home.run(2)
    put("gone")
    home.run(3, on=1)
    assert (home.prices(1), home.prices(2)) == ({1: 10, 2: 20}, {1: 8, 3: 30})
    assert home.changes(2) == [("A1", "changed"), ("A2", "removed"), ("A3", "added")]


@pytest.mark.parametrize("kind", [*FORMATS, "gz"])
@pytest.mark.parametrize("lost", [1, 2, 3, 6, 20, 40])
def test_a_cut_file_removes_nothing_and_gives_no_half_price(home, put, kind, lost):
    whole = gzip.compress(table(PRICES).encode()) if kind == "gz" else FORMATS[kind](PRICES).encode()
    put(whole)
    home.run(1)
    put(whole[: -lost - 1].rstrip(b"\n"))
    home.run(2)
    assert home.prices() == PRICES and home.changes(2) == []
    assert any("cut short" in line.message for line in home.rows("page_log"))


def test_a_cut_file_stays_cut_until_a_new_one_lacks_its_last_line_break_too(home, put):
    put(table(PRICES))
    home.run(1)
    put(table({n: PRICES[n] for n in range(59)})[:-3])
    home.run(2)
    home.run(3)
    assert home.prices() == PRICES
    put(table({n: PRICES[n] for n in range(59)}).rstrip())
    home.run(4)
    assert home.changes(4) == [("A59", "removed")]


@pytest.mark.parametrize("bad", ["", "id,title,price\n", "<html><h1>Sign in</h1></html>", "a,b\n1,2\n"])
def test_a_bad_file_leaves_yesterdays_items(home, put, bad):
    put(table(PRICES))
    home.run(1)
    put(bad)
    with pytest.raises(ParseError, match="Nothing was loaded"):
        home.run(2)
    assert home.prices() == PRICES
    put(table(PRICES | {0: 5}))
    home.run(2)
    assert home.prices()[0] == 5


def test_a_lost_price_column_is_held_back(home, put):
    put(table(PRICES))
    home.run(1)
    put(table(PRICES).replace(",price", ",something"))
    home.run(2)
    settle_doubts(home, "shop")
    assert "price" in explain_doubt(home, "shop", day(2))


@pytest.mark.parametrize("broken", [",Item 5,1005", "A5,Item 5,1,005", 'A5,"Item 5,1005'])
def test_a_bad_row_keeps_its_item_and_lets_others_go(home, put, broken):
    put(table(PRICES))
    home.run(1)
    put(table(PRICES).replace("A5,Item 5,1005", broken).replace("A7,Item 7,1007\n", ""))
    home.run(2)
    assert home.changes(2) == [("A7", "removed")]


def test_a_row_that_says_nothing_of_itself_holds_removals_up(home, put):
    put(whole := FORMATS["jsonl"](PRICES))
    home.run(1)
    put(re.sub('.*"A5".*', "{broken", whole))
    home.run(2)
    assert home.changes(2) == []


def test_repeated_keys_name_the_row_and_the_column(home, put):
    put(table(PRICES) + "A1,Item 1,1001\nA2,Item 99,7\nA3,Item 3,9\n")
    home.run(1)
    said = {line.message.partition(": ")[0] for line in home.rows("page_log") if 'column "id"' in line.message}
    assert said == {"row 62", "row 4", "row 63", "row 5", "row 64"}
    assert home.prices() == {n: price for n, price in PRICES.items() if n != 3} | {99: 7}


def test_a_replay_is_guarded_beyond_the_first_thousand_rows(home, put):
    put(table(dict.fromkeys(range(2500), 10)).replace("Item 2400", "Thing 2400"))
    home.run(1)
    home.write("feed: feeds/価格 表.csv\nfields: {title: {regex: 'Item .*', required: true}}")
    with pytest.raises(WorseError, match="1 item would be lost"):
        home.run(2, on=1)


@pytest.mark.parametrize("encoded", [False, True])
def test_a_large_feed_is_kept_gzipped_and_its_secret_masked(home, shop, monkeypatch, encoded):
    for module in (packing.__name__, "teiten.net.client"):
        monkeypatch.setattr(f"{module}.LARGE", 500)
    monkeypatch.setenv("TOKEN", "s3cr3t-t0ken-value")
    body = table(PRICES).replace("price\n", "price,note\n").replace("1007\n", "1007,s3cr3t-t0ken-value\n").encode()
    shop.fallback = Answer(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if encoded else Answer(body)
    home.write({"feed": f"{shop.url}/f", "fetch": {"delay": 0, "params": {"key": "${env:TOKEN}"}}})
    home.run(1)
    assert home.prices() == PRICES
    stored = gzip.decompress(archived_page(home.archive, "shop", f"{shop.url}/f", None, None).content)
    assert b"A7,Item 7,1007" in stored and b"s3cr3t" not in stored


def test_a_feed_may_be_larger_than_any_page(home, shop):
    shop.fallback = Answer(b"id,title,price\n" + (b" " * 100_000 + b"\n") * 1400 + b"A1,Item 1,10\n")
    home.write({"feed": f"{shop.url}/f", "fetch": {"delay": 0}})
    home.run(1)
    assert home.prices() == {1: 10}


def test_a_dated_path_is_read_for_a_past_day(home):
    (home.folder / "2025-05-01.csv").write_text(table({1: 10}))
    home.write("feed: '{day}.csv'")
    home.run(5, on=1)
    assert home.prices(1) == {1: 10}


def test_a_path_stays_inside_the_deployment(home, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("elsewhere") / "prices.csv").write_text(table(PRICES))
    (home.folder / "link.csv").symlink_to(outside)
    (home.folder / ".env").write_text(table(PRICES))
    for path, said in (
        (outside, "leads out of"),
        ("link.csv", "leads out of"),
        (".env", "hidden"),
        ("no.csv", "no file"),
    ):
        home.write(f"feed: {path}")
        with pytest.raises(CrawlError, match=said):
            home.run(1)
    for path in ("../prices.csv", outside.as_uri()):
        home.write(f"feed: {path}")
        with pytest.raises(SiteFileError, match=r"shop\.yaml:1"):
            home.site()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("feed: a.csv\nrows: //tr", "a feed holds its items itself"),
        ("feed: a.csv\nfields: {title: ./name}", "write {column: NAME}"),
        ("pages: https://a.example/\nfields: {title: {column: a}}", "column reads a feed"),
    ],
)
def test_keys_that_do_not_go_with_a_feed(home, text, said):
    home.write(text)
    with pytest.raises(SiteFileError, match=re.escape(said)):
        home.site()


def test_rules_for_pages_among_the_defaults_are_not_for_feeds(home, put):
    home.write("fields: {title: //h1, seen: //time}\ncurrency: EUR", "_defaults")
    put(table({1: 10}))
    home.run(1)
    assert home.items()[0]["fields"]["price"] == {"amount": 10, "currency": "EUR"}


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2), (2, 3, 1)])
def test_trailing_zeros_that_a_spreadsheet_drops_are_no_change(home, put, order):
    for number, prices in enumerate([("20.50", "10.00"), ("20.5", "100"), ("20.50", "100.0")], 1):
        put(table(dict(enumerate(prices))))
        home.number = number
        fetch(home, home.site(), day(number))
    for number in order:
        home.run(on=number)
    assert [home.rows("days", day=day(number))[0].changed for number in (2, 3)] == [1, 0]
    assert len(home.rows("spans")) == 3 and home.prices(2) == {0: Decimal("20.5"), 1: 100}


@pytest.mark.parametrize("remark", [",,EUR", "Mugs,,", ",Mugs,"])
def test_a_row_of_units_or_a_heading_is_no_fault_and_holds_up_no_removal(home, put, remark):
    for number, prices in enumerate([{1: 10, 2: 20, 3: 30}, {1: 10, 3: 30}], 1):
        put(table(prices).replace("price\n", f"price\n{remark}\n"))
        home.run(number)
    assert home.changes(2) == [("A2", "removed")] and not home.rows("page_log")


def test_woocommerces_variable_product_is_its_variations(home, put):
    put(
        "ID,Type,SKU,Name,Published,Sale price,Regular price,Categories,Parent\n"
        "1,variable,T,Tee,1,,,Shirts,\n2,variable,,Cap,-1,,,,\n3,simple,M,Mug,1,19.99,2.700E+01,,\n"
        "4,variation,T-S,Tee - S,1,,10,,T\n5,variation,C-S,Cap - S,1,,10,,id:2\n"
    )
    home.run(1)
    fields = [row["fields"] for row in home.items()]
    assert sorted((one["title"], one["price"]["amount"], one["category"]) for one in fields) == [
        ("Mug", Decimal("19.99"), None),
        ("Tee - S", 10, "Shirts"),
    ]


def test_an_export_does_not_overwrite_the_feed(home):
    (file := home.folder / "shop.csv").write_text(table({1: 10}))
    home.write("feed: shop.csv\nexports: '{site}.csv'")
    done = home.command("run", "shop")
    assert "would overwrite the site's feed" in done.stderr
    assert file.read_text() == table({1: 10}) and home.prices() == {1: 10}
    assert home.command("page", "shop", "shop.csv").stdout == table({1: 10})


def test_a_token_in_a_feeds_address_is_refused_and_not_repeated(home):
    home.write("feed: https://partner.example/f.csv?lang=en&api_key=k3y-0f-th3-sh0p")
    with pytest.raises(SiteFileError, match="its api_key would be archived") as refusal:
        home.site()
    assert "k3y" not in str(refusal.value)
