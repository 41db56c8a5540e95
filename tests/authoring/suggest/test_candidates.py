from decimal import Decimal

import pytest

from teiten.authoring.suggest.candidates import rules_for, rules_for_value, sturdiness
from teiten.authoring.suggest.evaluate import matches_of, read, same
from teiten.authoring.suggest.flaws import flaws_of
from teiten.authoring.suggest.names import is_stable, stem_of
from teiten.page.document import Page

YEN = {"amount": Decimal(1980), "currency": "JPY"}


def page(body):
    return Page("https://shop.example/p/1", f"<!DOCTYPE html><meta charset=utf-8><body>{body}".encode())


@pytest.mark.parametrize(
    "name", ["price", "price_color", "product__price", "productTitle", "amt", "pd-name", "nm", "price-now", "価格"]
)
def test_names_that_a_person_gave_are_stable(name):
    assert is_stable(name)


@pytest.mark.parametrize(
    "name",
    "css-1x2y3z sc-bdVaJa kXbQzP _3kLm9 product-1042 Price_amount__x7Kq2 in-stock instock active is-open mt-4 "  # noqa: SIM905
    "text-xl col-sm-6 md:flex font-bold".split(),
)
def test_generated_state_and_utility_names_are_not(name):
    assert not is_stable(name)


def test_a_css_module_keeps_the_part_that_a_person_wrote():
    assert stem_of("Price_amount__x7Kq2") == "Price_amount__"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<table><tr><th>品番</th><td x>A-1</td></tr></table>", {"label": "品番"}),
        ("<dl><dt>Brand</dt><dd x>Acme</dd></dl>", {"label": "Brand"}),
        ("<p><b>Maker:</b> <span x>Acme</span></p>", {"label": "Maker"}),
        ('<b x data-testid="cost" class="css-1x2y3z">$5</b>', {"css": "[data-testid=cost]"}),
        ('<del class="money">$9</del><span x class="money">$5</span>', {"css": "span.money"}),
        (
            '<aside><b class="amt">1</b></aside><div class="detail"><b x class="amt">2</b></div>',
            {"css": ".detail .amt"},
        ),
        ('<b>Sale</b><div class="buy"><b x>$5</b><i>in stock</i></div>', {"css": ".buy b"}),
        ('<b class="price old">$9</b><b x class="price">$5</b>', {"css": ".price:not(.old)"}),
        ('<p>a</p><h1 class="text-xl">Mug</h1><p x class="mt-2">$5</p>', {"css": "h1 + p"}),
    ],
)
def test_the_sturdiest_rule_for_an_element(body, expected):
    shown = page(body)
    (element,) = shown.tree.xpath("//*[@x]")
    rules = rules_for(element, shown)
    assert rules[0] == expected
    assert all(matches_of(rule, shown)[0] is element and not flaws_of(rule) for rule in rules if "label" not in rule)
    assert list(map(sturdiness, rules)) == sorted(map(sturdiness, rules), reverse=True)


def test_recommendations_are_kept_out_where_nothing_else_scopes():
    shown = page('<aside><b class="amt">1</b></aside><b x class="amt">2</b>')
    (element,) = shown.tree.xpath("//*[@x]")
    assert [matches_of(rule, shown) for rule in rules_for(element, shown)] == [[element]]


def test_one_of_several_nameless_elements_has_no_rule():
    shown = page("<div><p>a</p><p x>b</p><p>c</p></div>")
    assert rules_for(shown.tree.xpath("//*[@x]")[0], shown) == []


@pytest.mark.parametrize(
    ("body", "value", "type", "expected"),
    [
        ('<b class="cost">1,980円</b>', YEN, "price", {"css": ".cost"}),
        ('<p class="cost">$<b>19</b><sup>80</sup></p>', Decimal("19.8"), "price", {"css": ".cost"}),
        ("<ul><li>色：赤</li><li>品番：AB-12</li></ul>", "AB-12", "text", {"label": "品番"}),
        ('<div data-sku="AB-12"></div>', "AB-12", "text", {"xpath": "//@data-sku"}),
        ('<p class="by">Made by Acme Co (UK)</p>', "Acme Co", "text", {"css": ".by", "regex": r"by (.+?) \("}),
        ('<p class="n">3 colours, 22 left</p>', 22, "integer", {"css": ".n", "regex": r"(\d(?:[\d,.]*\d)?) left"}),
        ('<p class="st in-stock">在庫あり</p>', True, "stock", {"css": ".st"}),
        ('<img id="photo" src="/a.jpg">', "https://shop.example/a.jpg", "url", {"css": "#photo"}),
        (
            '<script type="application/ld+json">{"@type":"Product","sku":"AB-12"}</script>',
            "AB-12",
            "text",
            {"schema": "sku"},
        ),
        (
            '<script type="application/json">{"items":{"1042":{"sizes":[{"cents":198000}]}}}</script>',
            YEN,
            "price",
            {"json": "items.*.sizes[].cents", "divide_by": 100},
        ),
        (
            '<script type="application/json">{"specs":[{"name":"A"},{"name":"Cloth","value":"Wool"}]}</script>',
            "Wool",
            "text",
            {"json": "specs[?name=='Cloth'].value"},
        ),
    ],
)
def test_a_known_value_is_found_wherever_it_stands(body, value, type, expected):
    shown = page(body)
    rules = rules_for_value(shown, value, type)
    assert expected in rules
    assert all(same(read(rule, shown, type), value, type) for rule in rules)


def test_a_value_that_is_gone_has_no_rule():
    assert rules_for_value(page('<b class="cost">¥11,980</b>'), YEN, "price") == []
