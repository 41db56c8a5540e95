import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from teiten.authoring.suggest.brittle import warnings_for
from teiten.authoring.suggest.rule_text import rule_text
from teiten.config.rule import FieldRule, LinkRule
from tests.authoring.suggest.test_candidates import page


def specs(sku):
    rows = f"<tr><th>Colour</th><td>Red</td></tr><tr><th>Code</th><td>{sku}</td></tr>"
    return page(f'<h1 class="title mt-2">Mug {sku}</h1><table>{rows}</table>')


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("//tr[3]/td", "tr[3] is a position"),
        ({"css": "li:nth-child(2)"}, ":nth-child(2) is a position"),
        ("/html/body/div/p", "from the top"),
        ("//h1[@class='title main']", "several classes"),
        ({"css": ".css-1x2y3z"}, "generated"),
        ("//*[@id='price-10442']", "generated"),
        ({"first_of": [{"schema": "sku"}, "//tr[3]/td"]}, "position"),
    ],
)
def test_brittle_rules_are_named(rule, said):
    (warning,) = warnings_for(FieldRule.model_validate(rule), [])
    assert said in warning.why


@pytest.mark.parametrize(
    "rule", ["//th[.='a[2]']/following-sibling::td[1]", "(//h1)[1]", {"css": ".col-6 .price"}, {"label": "SKU"}]
)
def test_sturdy_rules_are_left_alone(rule):
    assert warnings_for(FieldRule.model_validate(rule), []) == []


def test_the_offer_reads_the_same_values():
    (warning,) = warnings_for(FieldRule(xpath="//tr[2]/td"), [specs("A-1"), specs("B-2")])
    assert warning.instead == {"label": "Code"}


def test_nothing_is_offered_that_differs_on_a_page():
    other = page("<table><tr><td>a</td></tr><tr><td>b</td></tr></table>")
    assert warnings_for(FieldRule(xpath="//tr[2]/td"), [specs("A-1"), other])[0].instead is None


def test_without_pages_classes_become_tokens():
    (warning,) = warnings_for(FieldRule(css="h1[class='title mt-2']"), [])
    assert warning.instead == {"css": "h1.title"}


def test_a_link_rule_is_offered_one_that_leads_to_the_same_pages():
    shown = page('<p><a href="/">Home</a></p><p class="goods"><a href="/1">a</a><a href="/2">b</a></p>')
    assert warnings_for(LinkRule(xpath="//p[2]/a/@href"), [shown])[0].instead == {"css": ".goods a"}


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ({"xpath": "//h1[@id='a']"}, "//h1[@id='a']"),
        ({"css": ".detail .amt", "type": "price"}, "{css: .detail .amt, type: price}"),
        ({"css": "#a", "regex": r"(\d+)", "required": False}, r"""{css: "#a", regex: '(\d+)', required: false}"""),
        ({"first_of": [{"label": "品番"}, {"label": "No"}]}, '{first_of: [{label: 品番}, {label: "No"}]}'),
    ],
)
def test_rules_are_written_as_people_type_them(rule, text):
    assert rule_text(rule) == text


@given(st.text(min_size=1), st.sampled_from(["", "//", "."]))
def test_any_text_reads_back_from_one_line(text, start):
    for source in ("xpath", "label"):
        line = rule_text({source: start + text})
        assert len(line.splitlines()) == 1
        assert YAML(typ="safe").load(f"a: {line}  # note")["a"] in (start + text, {source: start + text})
