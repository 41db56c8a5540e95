import json
from decimal import Decimal

import pytest

from teiten.config.site import Site
from teiten.errors import ParseError
from teiten.extract.links import LinkFinder
from teiten.extract.reader import ItemReader
from teiten.page.document import Page
from tests.home import day
from tests.shop import Answer

RSS = """<?xml version="1.0"?><rss xmlns:g="http://base.google.com/ns/1.0"><channel><item><g:id>007</g:id>
<title><![CDATA[Salt & <Pepper>]]></title><link>https://shop.example/7?a=1&b=2</link><g:price>15.00 EUR</g:price>
<g:sale_price>12.50 EUR</g:sale_price><g:size g:unit="cm">4</g:size><meta>Caf&eacute;</meta></item></channel></rss>"""


def read(body, rows, rule, content_type="application/xml"):
    site = {"name": "shop", "pages": "https://shop.example/", "rows": rows, "key": "it", "fields": {"it": rule}}
    page = Page("https://shop.example/", body if isinstance(body, bytes) else body.encode(), content_type)
    reading = ItemReader(Site.model_validate(site)).read(page, page.url, day(1))
    return [item.fields["it"] for item in reading.items] or reading.problems[0].message


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("./g:id", "007"),
        ({"css": "g|id"}, "007"),
        ("./*[local-name()='id']", "007"),
        ("g:*[1]", "007"),
        ("./child::g:size/@g:unit", "cm"),
        ("./title[re:test(., 'g:id|Salt')]", "Salt & <Pepper>"),
        ("./link", "https://shop.example/7?a=1&b=2"),
        ({"xpath": "./link", "type": "url"}, "https://shop.example/7?a=1&b=2"),
        ("./meta", "Café"),
        ({"xpath": "./g:price", "type": "price"}, {"amount": Decimal(15), "currency": "EUR"}),
    ],
)
@pytest.mark.parametrize("content_type", ["application/rss+xml", "text/html", ""])
def test_a_feeds_names_and_texts(rule, value, content_type):
    assert read(RSS, "//item", rule, content_type) == [value]


@pytest.mark.parametrize(
    ("rows", "rule"), [("//ITEM", "./NAME"), ("//item", "./name"), ({"css": "ITEM"}, {"css": "NAME"})]
)
def test_names_in_capitals_are_found_however_the_rule_writes_them(rows, rule):
    assert read("<SHOP><ITEM><NAME>Kettle</NAME></ITEM></SHOP>", rows, rule) == ["Kettle"]


def test_names_that_differ_in_case_are_told_apart():
    body = "<shop><item><name>a</name><Name>b</Name></item></shop>"
    assert [read(body, "//item", rule) for rule in ("./name", "./Name", {"css": "Name"})] == [["a"], ["b"], ["b"]]


def test_a_default_namespace_and_an_encoding():
    body = (
        '<?xml version="1.0" encoding="Shift_JIS"?><feed xmlns="urn:x"><entry><title>お知らせ①</title></entry></feed>'
    )
    assert read(body.encode("cp932"), "/feed/entry", "./title") == ["お知らせ①"]


@pytest.mark.parametrize("body", ['<?xml version="1.0"?><html><p>a<br>b</p></html>', "<div><P>a<br>b</div>"])
def test_html_stays_html_whatever_it_is_called(body):
    assert read(body, "//p", ".", "text/xml") == ["a b"]


def test_links_are_an_elements_text():
    site = Site.model_validate(
        {"name": "a", "start": "https://shop.example/", "links": {"items": "//item/link"}, "fields": {"title": "//h1"}}
    )
    assert [one.url for one in LinkFinder(site).find(Page("https://shop.example/", RSS.encode())).items] == [
        "https://shop.example/7?a=1&b=2"
    ]


def test_no_entity_is_fetched_or_expanded(shop, tmp_path):
    (secret := tmp_path / "secret").write_text("classified")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    subset = f'<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY web SYSTEM "{shop.url}/e">'
    for entity in ("e12", "file", "web"):
        body = f'<!DOCTYPE r SYSTEM "{shop.url}/dtd" [{subset}]><r><item><t>&{entity};</t></item></r>'
        assert f"uses the entity &{entity};" in read(body, "//item", "./t")
    assert read(f'<!DOCTYPE r SYSTEM "{shop.url}/dtd"><r><item><t>a</t></item></r>', "//item", "./t") == ["a"]
    assert shop.visits == []


@pytest.mark.parametrize("rows", ["@", "[*]"])
def test_every_line_of_json_lines(rows):
    assert read('{"id": "a"}\r\n\r\n{"id": "b"}\n', {"json": rows}, {"json": "id"}, "text/plain") == ["a", "b"]


@pytest.mark.parametrize("kind", ["xml", "jsonl"])
def test_a_cut_reply_removes_nothing(home, shop, kind):
    if kind == "xml":
        whole, rules = f"<rss>{''.join(f'<item><id>{n}</id></item>' for n in range(60))}</rss>", ("//item", "./id")
    else:
        whole, rules = "".join(json.dumps({"id": n}) + "\n" for n in range(60)), ({"json": "@"}, {"json": "id"})
    home.write(
        {"start": f"{shop.url}/f", "rows": rules[0], "key": "id", "fields": {"id": rules[1]}, "fetch": {"delay": 0}}
    )
    shop.routes["/f"] = Answer(whole)
    home.run(1)
    shop.routes["/f"] = Answer(whole[: len(whole) * 9 // 10 + 2])
    with pytest.raises(ParseError, match="cut short"):
        home.run(2)
    assert len(home.items()) == 60
