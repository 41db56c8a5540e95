import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import html
from playwright.sync_api import expect, sync_playwright
from ruamel.yaml import YAML

from teiten.crawl.download.browser.installation import find_chromium
from teiten.errors import ParseError
from teiten.page.document import Page
from tests.shop import product

TEXT = """\
# Ours.
start: {url}/list
fetch: {{delay: 0}}
links:
  items: {{css: a.product}}
fields:
  title: //h1
  price: {{css: .price, type: price}}  # with tax
"""
ODD = product("&lt;img src=x&gt;", "$30", '<i class="maker">Kiln</i>').replace('"price"', '"cost"')


@pytest.fixture
def file(home, shop):
    shop.sell({n: 10 * n for n in range(1, 7)})
    shop.routes["/p/3"] = ODD
    home.write(TEXT.format(url=shop.url))
    home.run(1)
    return home.sites.file("shop")


def form_of(reply):
    form = dict(html.fromstring(reply.text).forms[0].fields)
    return form | {"text": form["text"].removeprefix("\n")}


def edited(web, old, new):
    form = form_of(web.get("sites/shop/rules"))
    assert old in form["text"]
    return form | {"text": form["text"].replace(old, new)}


def words(reply):
    return " ".join(" ".join(html.fromstring(reply.text).itertext()).split())


def test_it_opens_on_a_page_that_fails(web, file, shop):
    reply = web.get("sites/shop/rules")
    assert form_of(reply)["url"] == f"{shop.url}/p/3" and form_of(reply)["text"] == file.read_text()
    assert "price the rule finds nothing 1 of 6 fail" in words(reply)
    assert "<img src=x>" in words(reply) and "<img src=x>" not in reply.text


def test_a_list_page_shows_what_the_link_rules_find(web, file, shop):
    assert "6 item links" in web.get("sites/shop/rules", url=f"{shop.url}/list").text


def test_it_opens_with_nothing_archived_and_a_bad_file(web, home):
    home.write("fields:\n  title: {xpaht: //h1}\n")
    said = words(web.get("sites/shop/rules", day="2025-05-01")) + words(web.get("sites/shop/rules"))
    assert "holds no pages" in said and "Nothing is archived" in said and "Line 2 unknown key" in said
    home.sites.file("shop").write_bytes(b"# \xff\n")
    assert "not UTF-8" in web.get("sites/shop/rules").text


def test_a_viewer_tries_rules_and_saves_nothing(web, file):
    form, before = edited(web, ".price", ".cost"), file.read_text()
    assert "$30 5 of 6 fail" in words(web.post("sites/shop/rules/preview", "viewer", **form))
    assert ">Save<" not in web.get("sites/shop/rules", "viewer").text
    assert web.post("sites/shop/rules", "viewer", **form).status_code == 403 and file.read_text() == before
    assert web.post("sites/shop/rules/preview", "stranger", **form).status_code == 403


def test_a_brittle_rule_is_pointed_out(web, file):
    form = edited(web, "//h1", "/html/body/main/h1[1]")
    assert "title is brittle" in web.post("sites/shop/rules/preview", **form).text


def test_another_day_keeps_the_text(web, home, file):
    home.run(2)
    form = edited(web, ".price", ".cost") | {"day": "2025-05-01"}
    assert form_of(web.post("sites/shop/rules/day", **form)) == form


def test_a_clicked_element_becomes_a_new_field(web, file):
    form = form_of(web.get("sites/shop/rules")) | {"field": "maker", "type": "text"}
    element = [one.tag for one in Page("", ODD.encode()).tree.iter("*")].index("i")
    offers = web.post("sites/shop/rules/offers", **form, element=element)
    assert "Kiln 1 of 6" in words(offers)
    rule = html.fromstring(offers.text).xpath("//@data-rule")[0]
    text = web.post("sites/shop/rules/put", **form, rule=rule).json()
    assert text == f"{form['text']}  maker: {{css: {json.loads(rule)['css']}}}\n"
    assert web.post("sites/shop/rules/offers", **form, element=999).status_code == 400


@pytest.mark.parametrize(
    ("rule", "written"),
    [(".cost", "{first_of: [{css: .cost}, {css: .price}], type: price}"), ("b", "{css: b, type: price}")],
)
def test_a_picked_rule_keeps_the_saved_one_if_earlier_days_need_it(web, file, shop, home, rule, written):
    shop.routes = {path: page.replace('"price"', '"cost"') for path, page in shop.routes.items()}
    with pytest.raises(ParseError):
        home.run(2)
    form = form_of(web.get("sites/shop/rules")) | {"field": "price", "type": "text"}
    text = web.post("sites/shop/rules/put", **form, rule=json.dumps({"css": rule})).json()
    assert YAML(typ="safe").load(text)["fields"]["price"] == YAML(typ="safe").load(written)


def test_a_save_keeps_the_files_line_endings(web, file):
    form = edited(web, ".price", ".cost")
    assert "is saved" in web.post("sites/shop/rules", **form | {"text": form["text"].replace("\n", "\r\n")}).text
    assert file.read_bytes() == form["text"].encode()


def test_a_bad_text_is_not_saved_or_lost(web, file):
    form, before = edited(web, "type: price", "type: cost"), file.read_text()
    reply = web.post("sites/shop/rules", **form)
    assert reply.status_code == 400 and form_of(reply) == form and file.read_text() == before


def test_of_saves_at_once_one_is_written_and_no_text_is_lost(web, file):
    forms = [edited(web, "# Ours.", f"# Mine, {n}.") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda form: web.post("sites/shop/rules", **form), forms))
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    for form, reply in zip(forms, replies, strict=True):
        assert form["text"] in html.fromstring(reply.text).text_content()
        assert (file.read_text() == form["text"]) == reply.ok


@pytest.mark.parametrize("how", ["setting", "file", "link"])
def test_a_read_only_file_gets_a_diff(web, home, file, how):
    if how == "setting":
        home.settings = home.settings.model_copy(update={"sites_read_only": True})
    elif how == "file":
        file.chmod(0o444)
    else:
        file.symlink_to(file.rename(home.folder / "outside.yaml"))
    reply = web.post("sites/shop/rules", **edited(web, ".price", ".cost"))
    assert reply.status_code == 403 and "+ price: {css: .cost" in words(reply) and ">Save<" not in reply.text
    assert ".cost" not in file.read_text()


@pytest.fixture
def page(web, chromium):
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=find_chromium(None)).new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.context.add_cookies([{"name": "who", "value": "aki", "url": web.url}])
        yield page
    assert not errors


@pytest.mark.server
def test_in_a_browser_a_rule_is_edited_and_another_is_picked_and_saved(web, file, shop, page):
    page.goto(f"{web.url}sites/shop/rules")
    page.get_by_label("Site file").fill(file.read_text().replace("//h1", "//title"))
    expect(page.locator("#values")).to_contain_text("A shop")
    page.frame_locator("iframe").get_by_text("$30").click()
    page.get_by_role("button", name="Use").first.click()
    expect(page.locator("#values")).to_contain_text("$30")
    page.get_by_role("button", name="/p/1").click()
    expect(page.frame_locator("iframe").locator("h1")).to_have_text("Item 1")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("is saved")
    assert file.read_text() == TEXT.format(url=shop.url).replace("//h1", "//title").replace(".price", ".cost")
    file.write_text("# Theirs.\n" + file.read_text())
    page.reload()
    expect(page.get_by_label("Site file")).to_have_value(file.read_text())


@pytest.mark.server
def test_in_a_browser_an_unsaved_edit_outlasts_leaving_and_overwrites_nobodys(web, file, page):
    editor, mine = page.get_by_label("Site file"), file.read_text().replace("//h1", "//title")
    page.goto(f"{web.url}sites/shop/rules")
    editor.fill(mine)
    page.get_by_role("link", name="Items").click()
    file.write_text(theirs := "# Theirs.\n" + file.read_text())
    page.get_by_role("link", name="Rules").click()
    expect(editor).to_have_value(mine)
    expect(page.locator("#values")).to_contain_text("A shop")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Someone has changed")
    expect(editor).to_have_value(theirs)

    page.goto(f"{web.url}sites/shop/rules")
    page.get_by_role("button", name="Discard it").click()
    expect(editor).to_have_value(theirs)
    page.reload()
    expect(editor).to_have_value(theirs)
    assert file.read_text() == theirs
