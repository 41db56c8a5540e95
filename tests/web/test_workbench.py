from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import html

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


def agreed(web, form):
    """Saves, whatever that would change."""
    yes = html.fromstring(web.post("sites/shop/rules/effects", **form).text).xpath("//*[@name='agreed']/@value")
    return web.post("sites/shop/rules", **form | {"agreed": yes})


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


def test_a_save_that_changes_values_needs_a_yes(web, file):
    form, before = edited(web, ".price", ".cost"), file.read_text()
    reply = web.post("sites/shop/rules", **form)
    assert reply.status_code == 409 and "reads nothing on 5 of 6 pages" in reply.text and file.read_text() == before
    assert "is saved" in agreed(web, form).text


@pytest.mark.parametrize(("new", "shown"), [("category: {css: title, from: list}", "A shop"), ("", "lost")])
def test_a_save_that_changes_a_field_from_the_list_needs_a_yes(web, home, shop, new, shown):
    shop.sell({1: 10, 2: 20})
    shop.routes["/list"] = shop.routes["/list"].replace("<main>", "<main><h1>Mugs</h1>")
    home.write(TEXT.format(url=shop.url) + "  category: {css: h1, from: list}\n")
    home.run(1)
    form = edited(web, "category: {css: h1, from: list}", new)
    assert web.post("sites/shop/rules", **form).status_code == 409
    assert f"Mugs → {shown}" in words(web.post("sites/shop/rules/effects", **form))


def test_a_save_keeps_the_files_line_endings(web, file):
    form = edited(web, ".price", ".cost")
    assert "is saved" in agreed(web, form | {name: form[name].replace("\n", "\r\n") for name in ("text", "base")}).text
    assert file.read_bytes() == form["text"].encode()


def test_a_bad_text_is_not_saved(web, file):
    form, before = edited(web, "type: price", "type: cost"), file.read_text()
    reply = web.post("sites/shop/rules", **form)
    assert reply.status_code == 400 and "shop.yaml:8" in reply.text and file.read_text() == before


def test_of_saves_of_one_line_at_once_one_is_written(web, file):
    forms = [edited(web, "# Ours.", f"# Mine, {n}.") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda form: web.post("sites/shop/rules", **form), forms))
    assert [file.read_text()] == [form["text"] for form, reply in zip(forms, replies, strict=True) if reply.ok]


def test_an_edit_is_merged_with_what_someone_else_saved(web, file):
    form = edited(web, "//h1", "//main/h1")
    file.write_text(file.read_text().replace("# with tax", "# theirs"))
    diff = html.fromstring(web.post("sites/shop/rules/preview", **form).text)
    assert [line.text.strip() for line in diff.find_class("removed")] == ["-  title: //h1"]
    assert "with what else was saved" in web.post("sites/shop/rules", **form).text
    assert file.read_text() == form["text"].replace("# with tax", "# theirs")


@pytest.mark.parametrize("how", ["setting", "file", "link"])
def test_a_read_only_file_gets_a_diff(web, home, file, how):
    if how == "setting":
        home.settings = home.settings.model_copy(update={"sites_read_only": True})
    elif how == "file":
        file.chmod(0o444)
    else:
        file.symlink_to(file.rename(home.folder / "outside.yaml"))
    form = edited(web, ".price", "b")
    assert web.post("sites/shop/rules", **form).status_code == 403 and ".price" in file.read_text()
    assert "+ price: {css: b" in words(web.post("sites/shop/rules/preview", **form))
    assert ">Save<" not in web.get("sites/shop/rules").text
