import json
from datetime import date
from decimal import Decimal

import pytest

from teiten.page.document import Page
from tests.extract.test_reader import PRICE, URL, read, reader

PRODUCT = {"@type": "Product", "name": "Coat", "offers": {"price": "19.50", "priceCurrency": "EUR"}}
LD = f'<script type="application/ld+json">{json.dumps(PRODUCT)}</script>'
EUROS = {"amount": Decimal("19.50"), "currency": "EUR"}


def one(markup, rule, **more):
    reading = read(f"<h1>Coat</h1>{markup}", {"title": "//h1", "it": rule}, **more)
    return reading.items[0].fields["it"] if reading.items else reading.problems[0]


def shout(page):
    return [page.tree.findtext(".//h1").upper(), page.url]


def explode(page):
    raise KeyError("no")


@pytest.mark.parametrize(
    ("markup", "rule", "value"),
    [
        (LD, {"schema": "price", "type": "price", "decimal": ","}, EUROS),
        ('<script>window.state = {"p": {"cents": 1950}};</script>', {"json": "p.cents", "type": "integer"}, 1950),
        ("", {"url": r"/p/(\d+)", "type": "integer"}, 1),
        ("", {"value": "no"}, "no"),
        ("", {"python": f"{__name__}.shout", "many": True}, ["COAT", URL]),
        ("<i>ask</i><b>19,50 €</b>", {"first_of": ["//u", "//i", {"css": "b"}], "type": "price"}, EUROS),
        ("<i>1</i><i></i><i>2 3</i>", {"css": "i", "regex": r"\d", "many": True, "type": "integer"}, [1, 2, 3]),
        ("", {"css": "i", "many": True, "required": False}, None),
        ("<i>5</i>", {"css": "i", "type": "integer", "min": 5, "max": "1,000", "one_of": ["5", "x"]}, 5),
    ],
)
def test_each_kind_of_rule(markup, rule, value):
    assert one(markup, rule) == value


def test_a_rule_reaches_into_a_template_only_by_naming_it():
    markup = "<div><template><b>Draft</b></template><b>Shown</b></div>"
    assert [one(markup, rule) for rule in ("//template/b", "//b", "//div")] == [
        "Draft",
        "Shown",
        "Shown",
    ]


def test_auto_takes_its_meaning_and_type_from_the_fields_name():
    fields = read(LD + "<h1>Coat</h1>", {"title": "auto", "price": "auto", "cost": {"auto": "price"}}).items[0].fields
    assert fields == {"title": "Coat", "price": EUROS, "cost": EUROS}


@pytest.mark.parametrize(("text", "currency"), [("5", "CAD"), ("$5", "CAD"), ("5 €", "EUR")])
def test_the_sites_currency_fills_in_what_the_page_leaves_open(text, currency):
    assert one(f'<b class="price">{text}</b>', PRICE, currency="cad")["currency"] == currency


@pytest.mark.parametrize(
    ("rule", "kind", "message"),
    [
        ({"type": "price", "min": 6}, "invalid", "5 USD is below min (6)"),
        ({"type": "price", "max": "4.99"}, "invalid", "5 USD is above max (4.99)"),
        ({"matches": "^[A-Z]"}, "invalid", '"$5" does not match ^[A-Z]'),
        ({"one_of": ["S", "M"]}, "invalid", '"$5" is not one of S, M'),
        ({"css": None, "python": f"{__name__}.explode"}, "parse", "explode raised KeyError('no')"),
        ({"css": None, "python": "no_such.rule"}, "parse", "no_such.rule cannot be imported"),
    ],
)
def test_a_value_that_is_refused_says_why(rule, kind, message):
    problem = one("<b>$5</b>", {"css": "b"} | rule)
    assert (problem.kind, problem.field) == (kind, "it") and message in problem.message


def test_constants_and_addresses_do_not_make_a_challenge_page_an_item():
    fields = {"shop": {"value": "a"}, "id": {"url": r"\d+"}, "title": {"css": "h1", "required": False}}
    assert [problem.kind for problem in read("<p>Wait", fields).problems] == ["no_content"]


def test_since_and_until_go_by_the_day_that_is_read():
    dated = {"first_of": [{"css": "i", "until": "2025-01-01"}, {"css": "b"}]}
    rules, page = reader({"a": dated, "b": {"css": "b", "since": "2025-01-02"}}), Page(URL, b"<i>old</i><b>new</b>")
    assert [rules.read(page, URL, date(2025, 1, n)).items[0].fields for n in (1, 2)] == [
        {"a": "old"},
        {"a": "new", "b": "new"},
    ]


def test_a_key_of_several_fields_cannot_be_confused():
    fields = {"a": "//i", "b": "//b"}
    keys = [
        read(f"<i>{a}</i><b>{b}</b>", fields, key=["a", "b"]).items[0].key
        for a, b in ("xy", ("x|y", "z"), ("x", "y|z"))
    ]
    assert keys == ["x|y", r"x\|y|z", r"x|y\|z"]


def test_variants_inherit_override_and_fail_one_by_one():
    page = '<h1>Coat</h1><b class="price">$5</b><ul><li>Choose'
    page += "<li><i>S</i><li><i>L</i><u>$6</u><li><i>XL</i><u>ask</u></ul>"
    variants = {"rows": {"css": "li"}, "key": "size", "fields": {"size": "//i", "price": {"css": "u", "type": "price"}}}
    reading = read(page, {"title": "//h1", "price": PRICE}, key="title", variants=variants)
    assert [(item.key, item.fields["price"]["amount"]) for item in reading.items] == [("Coat|S", 5), ("Coat|L", 6)]
    assert reading.unread_keys == ["Coat|XL"] and reading.problems[0].message.startswith("variant 4: ")
    plain = read(page.partition("<ul>")[0], {"title": "//h1", "price": PRICE}, key="title", variants=variants)
    assert [(item.key, item.fields["size"]) for item in plain.items] == [("Coat", None)] and plain.plain == ["Coat"]


def test_variants_from_structured_data():
    offers = [{"sku": f"C-{n}", "price": n, "priceCurrency": "EUR"} for n in (7, 8)]
    page = f'<script type="application/ld+json">{json.dumps(PRODUCT | {"offers": offers})}</script>'
    own = {"sku": {"schema": "sku"}, "price": {"schema": "price", "type": "price"}}
    reading = read(
        page, {"title": {"schema": "name"}}, variants={"rows": {"schema": "offers"}, "key": "sku", "fields": own}
    )
    assert [(item.key, item.fields["price"]["amount"]) for item in reading.items] == [
        (f"{URL}|C-7", 7),
        (f"{URL}|C-8", 8),
    ]


def test_price_and_in_stock_have_their_types_unasked():
    fields = read("<b>$5</b><i>Sold out</i>", {"price": "//b", "in_stock": {"first_of": ["//i"]}}).items[0].fields
    assert fields == {"price": {"amount": 5, "currency": "USD"}, "in_stock": False}
    assert read("<b>$5</b>", {"price": {"css": "b", "type": "text"}}).items[0].fields == {"price": "$5"}


def rows(markup, rule, fields):
    reading = read(markup, fields, rows=rule, key=next(iter(fields)))
    return [tuple(item.fields.values()) for item in reading.items]


def test_a_label_reads_its_column_past_cells_that_span_rows():
    table = """<table><tr><th rowspan=2>Colour<th colspan=2>Stock<th rowspan=2>Yen<tr><th>Code<th>Left
    <tr><td rowspan=2>Red<td>A1<td rowspan=3>5<td>100<tr><td>A2<td>200<tr><th>Blue<td>A3<td>300</table>"""
    fields = {name: {"label": name} for name in ("Code", "Colour", "Left", "Yen")}
    assert rows(table, "//tr[td]", fields) == [
        ("A1", "Red", "5", "100"),
        ("A2", "Red", "5", "200"),
        ("A3", "Blue", "5", "300"),
    ]
    assert one("<table><tr><th rowspan=2>Size<th>Yen<tr><th>Net<tr><td>M<td>5</table>", {"label": "Size"}) == "M"


@pytest.mark.parametrize(
    "rule", ["//table/tbody/tr[2]/td", "string(//tbody/tr[2])", {"css": "tbody > tr + tr"}, "//table/tr[2]"]
)
def test_a_rule_may_name_the_tbody_that_a_browser_adds(rule):
    assert one("<table><tr><td>a<tr><td>b</table>", rule) == "b"


def test_a_blank_row_in_a_template_is_no_item():
    blank, fields = "<template><li>Name</li></template>", {"name": "."}
    assert rows(f"{blank}<li>A</li>", "//li", fields) == [("A",)]
    assert rows(blank, "//li", fields) == []
    assert rows("<template><li>A</li><li>B</li></template>", "//li", fields) == [("A",), ("B",)]


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="/s.jpg" srcset="/s.jpg 480w, /w_9,h_9/l.jpg 1024w,/m.jpg 800w">',
        '<img src="data:image/gif;base64,R0lG" data-srcset="/s.jpg, /w_9,h_9/l.jpg 2x">',
    ],
)
def test_the_largest_picture_of_a_srcset(markup):
    assert one(markup, {"css": "img", "type": "url"}) == "https://shop.example/w_9,h_9/l.jpg"


@pytest.mark.parametrize(
    ("shown", "day"), [("2026年3月15日", 15), ("March 15", 15), ("15/03/2026 00:30", 15), ("3 days ago", 14), ("", 14)]
)
def test_a_time_in_utc_gives_the_day_that_is_shown(shown, day):
    assert (
        one(f'<time datetime="2026-03-14T15:30:00Z">{shown}</time>', {"css": "time", "type": "date"})
        == f"2026-03-{day}"
    )


def streamed(*pieces):
    return "".join(f"<script>self.__next_f.push({json.dumps([1, piece])})</script>" for piece in pieces)


NUXT = [
    ["ShallowReactive", 1],
    {"data": 2},
    {"product": 3},
    ["Reactive", 4],
    {"name": 5, "self": 3, "gone": -1},
    "Café",
]


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        (
            streamed(
                '1:I["x"]\n2:T5,Café3:["$","div",null,{"children":["$","$L1",null,{"prod', 'uct":{"name":"$2"}}]}]\n'
            ),
            "product.name",
        ),
        (streamed('a:{"p":{"name":"Café"}}\nb:["$","$L1",null,{"item":"$a:p"}]\n'), "item.name"),
        (f'<script type="application/json" id="__NUXT_DATA__">{json.dumps(NUXT)}</script>', "data.product.name"),
        ("<div data-product='{&quot;name&quot;: &quot;Café&quot;}'></div>", '"data-product".name'),
        ("""<div :item='[{"name": "Café"}]'></div>""", "[0].name"),
    ],
)
def test_the_state_that_frameworks_embed(markup, path):
    assert one(markup, {"json": path}) == "Café"


def test_entities_in_data_are_unescaped_on_request():
    script = '<script>p = {"name": "Salt &#038; Pepper"}</script>'
    assert [one(script, {"json": "name", "unescape": asked}) for asked in (True, False)] == [
        "Salt & Pepper",
        "Salt &#038; Pepper",
    ]


def test_the_limit_on_scripts_is_named_when_it_is_hit():
    assert "300,000 tokens" in one("<script>s = {a: [" + "x," * 200_000 + "], b: 1}</script>", {"json": "b"}).message
