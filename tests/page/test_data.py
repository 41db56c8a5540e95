import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teiten.page.data import embedded_json
from teiten.page.markup import parse


def documents(markup):
    return embedded_json(parse(markup.encode()))[0]


@pytest.mark.parametrize(
    "block",
    [
        '{"a": "x"};',
        '{"a": "x",},',
        '//<![CDATA[\n{"a": "x"}\n//]]>',
        '/*<![CDATA[*/{"a": "x"}/*]]>*/',
        '<!-- {"a": "x"} -->',
        '{"a": "x" // the name\n}',
        "{&quot;a&quot;: &quot;x&quot;}",
    ],
)
def test_a_block_is_read_as_templates_write_it(block):
    broken = '<script type="application/ld+json">{"b": [</script>'
    assert documents(f'{broken}<script type="application/ld+json">{block}</script>') == [{"a": "x"}]


def test_raw_newlines_and_inch_marks_survive():
    assert documents('<script type="application/json">{"a": "x\ny"}</script>') == [{"a": "x\ny"}]
    assert documents('<script type="application/json">{"a": "24" TV", "b": 1}</script>') == [{"a": '24" TV', "b": 1}]


@pytest.mark.parametrize(
    "script",
    [
        '<script id="X" type="application/json">{"a": "é"}</script>',
        '<script>window.X = {"a": "é"};</script>',
        '<script>window["X"]={"a":"é"}</script>',
        "<script>f(); var X = {a: 'é',}, y = 2</script>",
        r'<script>const X = JSON.parse("{\"a\":\"\u00e9\"}")</script>',
        r"<script>X = JSON.parse('{\x22a\x22:\x22é\x22}')</script>",
        '<script>X = JSON.parse(decodeURIComponent("%7B%22a%22%3A%22%C3%A9%22%7D"))</script>',
        '<script type="text/javascript">var f = {a: g(1)}; X.push({"a": "é"})</script>',
    ],
)
def test_a_named_document_is_given_bare_and_under_its_name(script):
    assert documents(script) == [{"a": "é"}, {"X": {"a": "é"}}]


@pytest.mark.parametrize("piece", ["a={b:f(", "a=[[", 'a={"', "a={/*", "a=JSON.parse('", "a={b:1};", "a=[1];"])
def test_a_huge_script_takes_bounded_time(piece):
    started = time.process_time()
    documents(f"<script>{piece * (10_000_000 // len(piece))}</script>")
    assert time.process_time() - started < 5


@given(st.text("{}[]:,\"'\\=ax1 /*;", max_size=30))
def test_no_script_raises(text):
    documents(f'<script>a={text}</script><script type="application/json">{text}</script>')
