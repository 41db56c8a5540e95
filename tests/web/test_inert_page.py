import os

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

from teiten.crawl.download.browser.installation import find_chromium
from teiten.errors import UsageError
from teiten.page.document import Page
from teiten.web import inert_page as inert
from tests.shop import Answer, Shop, product

HOSTILE = r"""
<base href="OTHER/"><meta http-equiv="refresh" content="0;url=OTHER/refresh">
<link rel="stylesheet" href="OTHER/sheet"><link rel="prefetch" href="OTHER/ahead"><link rel="preconnect" href="OTHER">
<script>RUN</script><script src="OTHER/script"></script>
<style>@import "OTHER/import"; h1 { background: \75rl(OTHER/escaped) }
b { background: image-set("OTHER/set" 1x) }</style>
<style>@\69mport "OTHER/import"; @font-face { font-family: f; src: URL(OTHER/font) } h1 { font-family: f }</style>
<img src="OTHER/img" srcset="OTHER/srcset 2x" onerror="RUN" alt="A kettle" name="querySelector">
<p style="background: url('OTHER/inline')" onclick="RUN" data-teiten="0" class="click">text</p>
<a class="click" href="OTHER/link" ping="OTHER/ping">link</a><a class="click" href="javascript:RUN">run</a>
<form action="OTHER/form"><button class="click" formaction="OTHER/b">Buy</button>
<input type="image" src="OTHER/i"></form>
<iframe src="OTHER/frame"></iframe><iframe srcdoc="<script>RUN</script>"></iframe><object data="OTHER/object"></object>
<video poster="OTHER/poster" src="OTHER/video"></video><table background="OTHER/table"><tr><td>cell</td></tr></table>
<svg onload="RUN"><image href="OTHER/svg"/><style><img src="OTHER/in-svg" onerror="RUN"></style></svg>
<math><mtext><table><mglyph><style><img src="OTHER/in-math" onerror="RUN"></style></mglyph></table></mtext></math>
<noscript><p title="</noscript><img src='OTHER/noscript' onerror='RUN'>">no script</p></noscript>
<select><style></select><img src="OTHER/in-select" onerror="RUN"></style></select>
<template shadowrootmode="open"><img src="OTHER/shadow"></template><!--><img src="OTHER/comment">-->
<embed src="OTHER/embed"><i>the end</i>
"""


def inert_page(page):
    return inert.inert_page(page, {}, {})


def shown(content, kind="text/html"):
    return html.fromstring(inert_page(Page("http://shop.test/", content.encode(), kind)).body.decode())


@pytest.fixture
def browser():
    try:
        path = find_chromium(None)
    except UsageError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def other():
    server = Shop()
    yield server
    server.close()


def test_elements_are_numbered_as_in_the_page_which_is_left_as_it_was():
    page = Page("http://shop.test/", product("Kettle", "$5", HOSTILE).encode(), "text/html")
    before = html.tostring(page.tree)
    tree, elements = html.fromstring(inert_page(page).body.decode()), list(page.tree.iter("*"))
    assert html.tostring(page.tree) == before
    for one in tree.xpath("//h1 | //p | //a | //i"):
        original = elements[int(one.get("data-teiten"))]
        assert (original.tag, original.text) == (one.tag, one.text)
    assert tree.xpath("//i/text()") == ["the end"]
    assert tree.xpath("//*[@data-label='A kettle']")


def test_json_and_text_are_shown_as_text():
    assert shown('{"a":["<b>"]}').findtext(".//pre") == '{\n  "a": [\n    "<b>"\n  ]\n}'
    assert shown("<b>bold</b>", "text/plain").findtext(".//pre") == "<b>bold</b>"


def test_a_very_deep_page_is_shown():
    assert b"bottom" in inert_page(Page("http://shop.test/", b"<div>" * 5000 + b"bottom", "text/html")).body


@pytest.mark.server
@pytest.mark.parametrize("guard", ["all guards", "the markup alone"])
def test_a_hostile_page_runs_and_loads_nothing(web, home, shop, other, browser, guard):
    hostile = HOSTILE.replace("RUN", "top.ran=1").replace("OTHER", other.url)
    home.write(shop.site())
    shop.sell({1: 10, 2: 20})
    # An error, since the crawler would follow a good page's refresh and not keep the page.
    shop.routes["/p/1"] = Answer(product("Kettle", "$10", hostile), 503)
    home.run(1)
    tab = browser.new_page()
    tab.context.add_cookies([{"name": "who", "value": "aki", "url": web.url}])
    if guard == "all guards":
        tab.goto(f"{web.url}sites/shop/page?url={shop.url}/p/1")
        frame = tab.frames[1]
    else:
        shop.routes["/unguarded"] = web.get("sites/shop/frame", url=f"{shop.url}/p/1").text
        tab.goto(f"{shop.url}/unguarded")
        frame = tab.main_frame
    address = frame.url
    assert frame.locator(".click").count() == 4
    for one in frame.locator(".click").all():
        one.click()
    tab.wait_for_load_state("networkidle")
    assert (other.paths(), tab.evaluate("window.ran"), frame.url) == ([], None, address)
    assert frame.locator("h1").inner_text() == "Kettle"


def test_the_frame_has_a_policy_of_its_own(web, home, shop):
    home.write(shop.site())
    shop.sell({1: 10})
    home.run(1)
    policy = web.get("sites/shop/frame", url=f"{shop.url}/p/1").headers["Content-Security-Policy"]
    assert policy.startswith("sandbox allow-same-origin; default-src 'none';") and "script" not in policy
