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


def test_a_rule_can_reach_into_a_template_and_can_be_told_not_to():
    markup = "<div><template><b>Draft</b></template><b>Shown</b></div>"
    assert [one(markup, rule) for rule in ("//b", "//b[not(ancestor::template)]", "//div")] == [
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
