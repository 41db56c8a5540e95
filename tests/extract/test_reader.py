from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from teiten.config.site import Site
from teiten.extract import pattern
from teiten.extract.reader import ItemReader
from teiten.model import Item
from teiten.page.document import Page

URL = "https://shop.example/p/1"
PRICE = {"css": ".price", "type": "price"}


def reader(fields, **more):
    return ItemReader(Site.model_validate({"name": "shop", "pages": URL, "fields": fields, **more}))


def read(markup, fields, **more):
    return reader(fields, **more).read(Page(URL, markup.encode()), URL, date(2025, 1, 1))


def value(markup, rule):
    reading = read(markup, {"field": rule})
    return reading.items[0].fields["field"] if reading.items else None


def problems(reading):
    return [(problem.kind, problem.field) for problem in reading.problems]


def test_an_item_has_every_field_in_order_under_its_address():
    fields = {"title": "//h1", "note": {"css": ".note", "required": False}, "price": PRICE}
    reading = read("<h1>Tea</h1><h1>Other</h1><p class=price>£4.50", fields)
    wanted = {"title": "Tea", "note": None, "price": {"amount": Decimal("4.50"), "currency": "GBP"}}
    assert reading.items == [Item(URL, wanted)]
    assert list(reading.items[0].fields) == list(fields)
    assert not reading.problems and not reading.unread


@pytest.mark.parametrize(
    ("markup", "rule", "wanted"),
    [
        ("<div> a<b>b</b><br>c<p>d</p>e<!-- x -->f<script>x</script>\x01g&nbsp;</div>x", "//div", "ab c d efg"),
        ("<p></p><p>a</p>", "//p", None),
        ("<script>id = 7</script>", {"css": "script", "regex": r"id = (\d)", "type": "integer"}, 7),
        ("<p>a<p>b", {"xpath": "count(//p)", "type": "integer"}, 2),
        ("<p>a<p>B7", r"//p[re:test(., 'b\d', 'i')]", "B7"),
        ("<p>B7", r"re:match(//p, '(\d)')[2]", "7"),
        ("<p>B7", r"re:replace(//p, '\d', 'g', '-')", "B-"),
        ("<meta name=sku content=' A1 '>", "//meta", "A1"),
        ("<img src='../a b.png'>", {"css": "img", "type": "url"}, "https://shop.example/a%20b.png"),
        ("<p>No picture", {"css": "p", "type": "url"}, None),
        ("<time datetime=2024-03-15>Friday</time>", {"css": "time", "type": "date"}, "2024-03-15"),
        ("<link href='https://schema.org/SoldOut'>", {"css": "link", "type": "stock"}, False),
        ("<p class=price><del>$30</del>$19<sup>99</sup>", PRICE, {"amount": Decimal("19.99"), "currency": "USD"}),
    ],
)
def test_a_rule_reads_what_a_person_sees(markup, rule, wanted):
    assert value(markup, rule) == wanted


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Brand (old)<td>No<tr><th>ＢＲＡＮＤ：<td>Acme Co</table>",
        "<table><tr><td><b>Brand</b><td>:<td>Acme Co</table>",
        "<table><thead><tr><th colspan=2>Size<th>Brand<tbody><tr><td>1<td>2<td>Acme Co</table>",
        "<h3>Brand</h3><p>No</p><dl><dt>Brand<dd>Acme Co<dt>Size<dd>M</dl>",
        "<ul><li><a href=/>Brand</a><li>No</ul><div><div>Brand</div><div>Acme Co</div><div>No</div></div>",
        "<p><span class=a>Brand</span><span>Acme Co</span><span class=a>Size</span><span>M</span>",
        "<p><b>Brand:</b> <a href=/>Acme</a> Co<br>No",
        "<p><b>Brand</b>: Acme Co <b>Size:</b> M",
        "<p>Old brand: No<br>Brand: <a href=/>Acme Co</a><br>Size: M",
        "<p>Size: M | Brand: Acme Co | Colour: red",
        "<p>素材：綿　Brand：Acme Co　サイズ：M",
        "<p>【素材】綿【Brand】Acme Co【サイズ】M",
        "<p>【Brand】<br>Acme Co<br>【サイズ】<br>M",
    ],
)
def test_a_label_finds_the_value_beside_it(markup):
    assert value(markup, {"label": "Brand"}) == "Acme Co"


@pytest.mark.parametrize(
    "markup",
    [
        "<table><tr><th>Price (excl. tax)<td>5</table>",
        "<table><tr><th>Price<small>(excl. tax)</small><td>5</table>",
        "<p>List price: 5",
        "<p>Price:<br>Size: M",
    ],
)
def test_a_label_never_reads_another_labels_value(markup):
    assert value(markup, {"label": "Price"}) is None


def test_a_missing_required_field_yields_no_item():
    reading = read("<h1>Tea</h1>", {"title": "//h1", "price": PRICE})
    assert (reading.items, problems(reading), reading.unread) == ([], [("parse", "price")], True)


def test_a_page_with_nothing_wanted_is_no_content_even_if_all_is_optional():
    fields = {"title": {"css": "h1", "required": False}, "buy": {"xpath": "boolean(//button)", "type": "stock"}}
    reading = read("<p>One moment", fields)
    assert (reading.items, problems(reading), reading.unread) == ([], [("no_content", "")], True)


def test_an_unreadable_optional_field_is_logged_and_the_item_loads():
    reading = read("<p class=price>Ask us", {"price": PRICE | {"required": False}})
    assert (reading.items, reading.unread) == ([Item(URL, {"price": None})], False)
    assert '"Ask us"' in reading.problems[0].message


@pytest.mark.parametrize("price", ["", "<p class=price>---"])
def test_an_item_out_of_stock_needs_no_price(price):
    reading = read(f"<h2>Sold out</h2>{price}", {"price": PRICE, "stock": {"css": "h2", "type": "stock"}})
    assert (reading.items, reading.problems) == ([Item(URL, {"price": None, "stock": False})], [])


def test_overlong_values_and_keys_are_invalid():
    assert problems(read("<p>" + "a" * 100_001, {"text": "//p"})) == [("invalid", "text")]
    assert problems(read("<p>" + "a" * 2001, {"sku": "//p"}, key="sku")) == [("invalid", "sku")]


def test_a_key_is_required_whatever_its_rule_says():
    reading = read("<h1>Tea", {"title": "//h1", "sku": {"css": "b", "required": False}}, key="sku")
    assert (reading.items, problems(reading)) == ([], [("parse", "sku")])


@pytest.mark.parametrize("sku", ["//td[1]", "normalize-space((//td | //i)[1])", {"css": "td"}, {"label": "Code"}])
def test_a_failing_row_is_logged_and_the_others_load(sku):
    markup = "<table><tr><th>Code<th>Left<tr><td>A<td>1<tr><td><tr><td>B<td>many<tr><td>C<td>3</table>"
    reading = read(markup, {"sku": sku, "left": {"xpath": "td[2]", "type": "integer"}}, rows="//tr", key="sku")
    assert reading.items == [Item("A", {"sku": "A", "left": 1}), Item("C", {"sku": "C", "left": 3})]
    assert (problems(reading), reading.unread, reading.unread_keys) == ([("parse", "left")], True, ["B"])
    assert reading.failed_rows == 1


def test_a_page_without_rows_is_no_content():
    assert problems(read("<p>a", {"sku": "//p"}, rows="//tr", key="sku")) == [("no_content", "")]


@pytest.mark.parametrize(
    "rule",
    [{"css": "p", "regex": "(a|aa)+$"}, "//p[re:test(., '(a|aa)+$')]", "//p[re:test(., '(')]", "//p[unknown()]"],
)
def test_an_error_in_a_rule_fails_only_its_page(rule, monkeypatch):
    monkeypatch.setattr(pattern, "TIME_LIMIT", 0.02)
    assert problems(read("<p>" + "a" * 80 + "!", {"text": rule})) == [("parse", "text")]


def test_a_regex_that_runs_out_of_time_does_not_hand_over_to_the_next_option(monkeypatch):
    monkeypatch.setattr(pattern, "TIME_LIMIT", 0.02)
    rule = {"first_of": [{"css": "p", "regex": "(a|aa)+$"}, {"css": "b"}]}
    assert problems(read("<b>other</b><p>" + "a" * 80 + "!", {"text": rule})) == [("parse", "text")]


def test_the_fingerprint_follows_only_the_rules_that_read():
    plain = reader({"title": "//h1"}).fingerprint(date.max)
    assert plain == reader({"title": "//h1"}, fetch={"delay": 5}).fingerprint(date.max)
    assert plain != reader({"title": "//h2"}).fingerprint(date.max)


def test_threads_share_a_reader():
    shared = reader({"number": {"css": "p", "type": "integer"}})
    with ThreadPoolExecutor(4) as pool:
        readings = pool.map(lambda n: shared.read(Page(URL, b"<p>%d" % n), URL, date.min), range(200))
    assert [reading.items[0].fields["number"] for reading in readings] == list(range(200))
