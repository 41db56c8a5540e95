import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from teiten.config.rule import css_to_xpath
from teiten.extract.fast_xpath import fast_xpath

REWRITTEN = [
    "//p[@class='a']",
    "//*[@id]",
    "//div[contains(@class, 'a')][@id=']']",
    "//div[@class='a']/p[1]",
    "//div[@class='a']//p[last()]/@class",
    "//p[@class='a'] | //div[2]",
    "//p[@class='a'] = 'x'",
    css_to_xpath(".a"),
    css_to_xpath("p.a:nth-child(2)"),
]
OTHERS = ["//p[1]", "//p[@class='a'][2]", "//p[@class='a'] [last()]", "//p[2][@class='a']", "(//p[@id])[2]"]
OTHERS += [css_to_xpath("div.a p"), css_to_xpath(".a, .b"), "//p[@id][@class='a'][1]", "/descendant::p[1]/../p[@id]"]
element = st.tuples(st.sampled_from(["p", "div"]), st.sampled_from(["", " class='a'", " class='b a' id=']'"]))
trees = st.recursive(
    st.just("x"),
    lambda inner: st.builds(lambda e, parts: f"<{e[0]}{e[1]}>{''.join(parts)}</{e[0]}>", element, st.lists(inner)),
    max_leaves=25,
)


@given(st.lists(trees, min_size=2, max_size=4))
def test_the_matches_stay_the_same(parts):
    root = etree.fromstring(f"<html>{''.join(parts)}</html>")
    for expression in (*REWRITTEN, *OTHERS):
        expected, first = root.xpath(expression), root.xpath(fast_xpath(expression, first=True))
        assert root.xpath(fast_xpath(expression, first=False)) == expected
        assert first[:1] == expected[:1] if isinstance(first, list) else first == expected


@pytest.mark.parametrize("expression", REWRITTEN)
def test_the_common_kinds_are_rewritten(expression):
    assert fast_xpath(expression, first=True) != expression
