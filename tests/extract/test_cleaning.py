from datetime import date
from decimal import Decimal

import pytest

from teiten.config.rule import FieldRule
from teiten.errors import SiteFileError
from teiten.extract.field import Field
from teiten.extract.scope import RuleScope
from teiten.monitoring.doubt import explain_doubt, settle_doubts
from teiten.page.document import Page
from teiten.publishing.unmapped import unmapped
from tests.home import day
from tests.shop import Answer, links, product

BRANDS = {"アオイ": "AOI", "Aoi Co.": "AOI", "n/a": ""}


def value(markup, on=date(2026, 3, 2), **rule):
    page = Page("https://shop.example/p/1", f"<!DOCTYPE html><div id=it>{markup}</div>".encode())
    outcome = Field(FieldRule.model_validate({"css": "#it"} | rule)).read(RuleScope(page, None, on))
    return None if outcome.why else outcome.value


@pytest.mark.parametrize(
    ("markup", "rule", "wanted"),
    [
        *((text, {"map": BRANDS}, "AOI") for text in ("ｱｵｲ", "ＡＯＩ　ｃｏ．", "aoico.", "aoi")),
        ("Ｒｉｎ", {"map": BRANDS}, "Ｒｉｎ"),
        ("N/A", {"map": BRANDS}, None),
        ("N/A", {"map": BRANDS, "default": "none"}, "none"),
        ("ask us", {"map": {"ask us": "no"}, "type": "stock"}, False),
        ("ＳＡＬＥ　ﾋﾞｰﾑｽ①™", {"fold": True}, "SALE ビームス①™"),
        ("NEW! Mug (a.b)", {"replace": {"NEW!": "", "(a.b)": "\\1"}}, "Mug \\1"),
        ("Mug 12cm", {"replace": [[r"(\d+)cm", r"\1 cm"]]}, "Mug 12 cm"),
        ("<b>12 EURO</b>", {"replace": {"EURO": "€"}, "type": "price"}, {"amount": 12, "currency": "EUR"}),
        ("", {"default": "0", "type": "integer"}, 0),
        ("many", {"default": "0", "type": "integer"}, None),
        ("<i>M</i><i>m</i><i>L</i>", {"css": "i", "many": True, "unique": True, "map": {"m": "M"}}, ["M", "L"]),
        ("Closed <small>at 9:41</small>today", {"exclude": {"css": "#it small"}}, "Closed today"),
        ("Closed <small>9:41</small>", {"exclude": [".//small"]}, "Closed"),
        ("<i class=ad>x</i><i>y</i>", {"css": "i", "exclude": {"css": ".ad"}}, "y"),
        ("$5 <b>$9</b>", {"type": "price", "exclude": {"css": "b"}}, {"amount": Decimal(5), "currency": "USD"}),
        (
            "<p>a\n b<br>c<br><br>d</p>\n<ul><li>e</li> <li>f</ul><script>x</script>",
            {"type": "multiline"},
            "a b\nc\n\nd\ne\nf",
        ),
        ("<pre>a\nb</pre>c\nd", {"type": "multiline"}, "a\nb\nc d"),
        ('<i data-a="a&lt;br&gt;b"></i>', {"css": None, "xpath": "//@data-a", "type": "multiline"}, "a\nb"),
        (
            '<p onclick="x()" style="a:b">a &lt;b <a href="javascript:x()">c</a><img src="/i.png" onerror=x()></p>'
            "<script>x()</script><iframe src=/>d</iframe><u>e</u>",
            {"type": "html", "exclude": {"css": "u"}},
            '<p>a &lt;b <a rel="noopener noreferrer">c</a><img src="https://shop.example/i.png"></p>',
        ),
    ],
)
def test_cleaning(markup, rule, wanted):
    assert value(markup, **rule) == wanted


@pytest.mark.parametrize(
    ("text", "on", "wanted"),
    [
        ("3月5日", "2026-03-02", "2026-03-05"),
        ("１月５日 10:00", "2026-12-30", "2027-01-05"),
        ("12月28日", "2027-01-02", "2026-12-28"),
        ("3月5日(木)", "2026-12-01", "2026-03-05"),
        ("3/5(木)", "2026-03-02", "2026-03-05"),
        ("Thursday, March 5", "2026-03-02", "2026-03-05"),
        ("5. März", "2026-03-02", "2026-03-05"),
        ("5.3.", "2026-03-02", "2026-03-05"),
        ("2月29日", "2028-01-02", "2028-02-29"),
        *(
            (text, "2026-03-02", None)
            for text in ("3/5", "3月5日(月)", "5 March 24", "昨年3月5日", "3 days ago", "2月30日")
        ),
    ],
)
def test_a_date_with_no_year(text, on, wanted):
    assert value(text, date.fromisoformat(on), type="date") == wanted


def sell(shop, brands, price=10):
    shop.routes = {
        f"/p/{n}": product(f"Item {n}", f"${price + n}", f"<i>{brand}</i>") for n, brand in enumerate(brands)
    }
    shop.routes["/list"] = links(list(shop.routes))


def with_brand(shop, **rule):
    site = shop.site()
    site["fields"]["brand"] = {"css": "i"} | rule
    return site


def test_editing_a_map_is_no_change_no_alarm_and_no_worse_day(home, shop):
    spellings = [f"Aoi {n % 6}" for n in range(30)]
    sell(shop, spellings)
    home.write("Aoi 0: AOI", "_brands")
    home.write(with_brand(shop, map="_brands.yaml"))
    home.run(1)
    home.run(2)
    assert [(row["map"], row["value"], row["items"]) for row in unmapped(home, ["shop"]).rows] == [
        ("_brands.yaml", f"Aoi {n}", 5) for n in range(1, 6)
    ]

    home.write("".join(f"Aoi {n}: AOI\n" for n in range(6)), "_brands")
    assert list(unmapped(home, ["shop"]).rows) == []
    sell(shop, [*spellings[:-1], "Rin"])
    home.run(3)
    settle_doubts(home, "shop")
    assert home.changes(3) == [("29", "changed")] and explain_doubt(home, "shop", day(3)) == ""
    home.run(3, on=2)
    assert {row["fields"]["brand"] for row in home.items(2)} == {"AOI"}
    assert home.changes(2) == [] and home.changes(3) == [("29", "changed")]


@pytest.mark.parametrize(
    ("text", "name", "said"),
    [
        ("a: b", "_brand.yaml", 'Did you mean "_brands.yaml"'),
        ("a: b", "../sites/_brands.yaml", "there is no shared map"),
        ("aoi: A\nAOI: B", "_brands.yaml", "_brands.yaml:2"),
        ("aoi: [A]", "_brands.yaml", "needs one text"),
        ("- aoi", "_brands.yaml", "FROM: TO"),
    ],
)
def test_a_bad_shared_map_stops_the_parse_and_not_the_crawl(home, shop, text, name, said):
    sell(shop, ["Aoi"])
    home.write(text, "_brands")
    home.write(with_brand(shop, map=name))
    done = home.command("run", "shop")
    assert done.returncode == 2 and said in done.stderr and "/p/0" in shop.paths() and home.items() == []
    with pytest.raises(SiteFileError):
        home.site()


def card(n, badge=""):
    return f'<li><a class="product" href="/p/{n}"><img></a><a href="/p/{n}">Item</a>{badge and f"<b>{badge}</b>"}</li>'


def test_fields_from_the_list(home, shop):
    shop.sell(dict.fromkeys(range(1, 6), 10))
    shop.routes["/men"] = f"<h1>Men</h1><h2>Tops</h2><ul>{card(1, 'New')}{card(2)}</ul><h2>Shoes</h2><ul>{card(3)}</ul>"
    shop.routes["/women"] = f"<h1>Women</h1><ul><li><b>Sold</b></li>{card(3)}{card(4)}{card(5, 'Sale')}</ul>"
    site = shop.site(start=[f"{shop.url}/women", f"{shop.url}/men"])
    rules = {
        "for": {"css": "h1", "many": True},
        "path": {"url": r"/(\w+)$"},
        "kind": {"xpath": "//h2", "default": "Other"},
        "badge": {"css": "b"},
    }
    site["fields"] |= {name: rule | {"from": "list"} for name, rule in rules.items()}
    home.write(site)
    home.run(1)
    assert [[row["fields"][name] for name in rules] for row in home.items()] == [
        [["Men"], "men", "Tops", "New"],
        [["Men"], "men", "Tops", None],
        [["Men", "Women"], None, "Shoes", None],
        [["Women"], "women", "Other", None],
        [["Women"], "women", "Other", "Sale"],
    ]
    assert 'its lists give "men" and "women"' in home.rows("page_log")[0].message

    men, shop.routes["/men"] = shop.routes["/men"], Answer("", 500)
    home.run(2)
    assert home.changes(2) == []
    shop.routes["/men"] = men.replace("New", "Old")  # the item's own page is as it was
    home.run(3)
    assert home.changes(3) == [("1", "changed")]
