"""What depends on the pages' scripts and styles, and on how a browser reloads and goes back."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.home import day
from tests.web.shops import NEW, PRICES, nights, stock
from tests.web.test_board import incident, judged

pytestmark = pytest.mark.server


@pytest.fixture
def broken(home, shop):
    nights(home, shop, [1, 2])
    return nights(home, shop, [3], design=NEW)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_a_clicked_rule_is_saved_for_the_days_of_the_new_design(web, shop, broken, page):
    page.goto(f"{web.url}sites/shop")
    expect(page.frame_locator("iframe >> nth=1").locator("[data-teiten-mark=other]")).to_have_text("$20")
    page.get_by_role("link", name="Open in the workbench").last.click()
    archived = page.frame_locator("iframe")
    expect(archived.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    archived.get_by_text("$20").click()
    page.get_by_role("row", name="{css: .amount}").get_by_role("button").click()
    expect(page.locator("#values")).to_contain_text("20 USD")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("is saved")
    assert f"since: {day(3)}" in broken.read_text() and not shop.paths("/i/")
    broken.write_text("# Theirs.\n" + broken.read_text())
    page.reload()
    expect(page.get_by_label("Site file")).to_have_value(broken.read_text())


def test_a_save_that_would_do_harm_asks_first(web, broken, page):
    editor, before = page.get_by_label("Site file"), broken.read_text()
    page.goto(f"{web.url}sites/shop/rules")
    editor.fill(before.replace(".price", ".nothing"))
    press(page, "Save")
    expect(page.get_by_label("What would change")).to_contain_text("reads nothing on 12 of 12 pages")
    editor.fill(before.replace("{css: .price}", "{css: .amount, regex: '\\d+'}"))
    press(page, "Save")
    expect(page.get_by_label("What would change")).to_contain_text(re.compile(r"USD → 5"))
    assert broken.read_text() == before
    press(page, "Use it only on these days")
    expect(page.get_by_label("What would change")).to_contain_text("No stored value would change")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("is saved")


def test_an_edit_outlasts_leaving_another_day_a_refusal_and_an_expired_login(web, broken, page):
    editor, mine = page.get_by_label("Site file"), broken.read_text() + "retention: {archive: 1}\n"
    page.goto(f"{web.url}sites/shop/rules")
    editor.fill(mine)
    page.get_by_label("Field", exact=True).select_option("title")
    with page.expect_navigation():
        page.get_by_label("Day").select_option(str(day(1)))
    page.reload()
    expect(page.get_by_label("Field", exact=True)).to_have_value("title")
    for tab in ("Items", "Changes", "Rules"):
        page.get_by_role("link", name=tab, exact=True).click()
    expect(page.get_by_label("Day")).to_have_value(str(day(1)))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("retention cannot be changed here")
    page.reload()
    expect(editor).to_have_value(mine)

    aki = web.people.pop("aki")
    press(page, "Save")
    expect(page.locator("#effects")).to_contain_text("your login has run out")
    page.reload()
    expect(page.get_by_role("link", name="Sign in")).to_have_css("border-top-style", "solid")
    web.people["aki"] = aki
    page.reload()
    expect(editor).to_have_value(mine)
    press(page, "Discard it")
    page.reload()
    expect(editor).to_have_value(broken.read_text())


def test_an_edit_is_merged_with_someone_elses_and_a_clash_shows_both(web, broken, page):
    editor, base = page.get_by_label("Site file"), broken.read_text()
    page.goto(f"{web.url}sites/shop/rules")
    editor.fill(base.replace("//h1", "//main/h1"))
    expect(page.locator(".diff")).to_be_visible()
    broken.write_text(f"# Theirs.\n{base}")
    page.reload()
    expect(editor).to_have_value(f"# Theirs.\n{base}".replace("//h1", "//main/h1"))
    broken.write_text(theirs := broken.read_text().replace("//h1", "//h1[1]"))
    press(page, "Save")
    expect(editor).to_have_value(re.compile(r"yours\n  title: //main/h1\n=+\n  title: //h1\[1\]\n"))
    assert broken.read_text() == theirs


def test_a_draft_shows_progress_is_tried_again_and_outlasts_going_back(web, home, shop, page):
    stock(shop)
    held, listing = threading.Event(), shop.routes["/list"]
    shop.routes["/list"] = lambda _: held.wait(30) and listing
    home.write("fetch: {delay: 0}", "_defaults")
    home.settings = home.settings.model_copy(update={"allow_private": ("127.0.0.1",)})
    page.goto(web.url)
    page.get_by_role("link", name="Add a shop").click()
    page.get_by_label("Address").fill(f"{shop.url}/list")
    press(page, "Draft the rules")
    expect(page.locator("#progress")).to_contain_text(f"Reading page 1: {shop.url}/list")
    held.set()
    expect(page.locator("#read")).to_contain_text("Coverage: reached 12 products")
    editor = page.get_by_label("Site file")
    editor.fill(mine := editor.input_value().replace("fields:\n", "fields:\n  code: //@data-sku\n"))
    page.go_back(), page.go_forward(), page.reload()
    expect(editor).to_have_value(mine)
    press(page, "Try again")
    expect(page.locator("#read")).to_contain_text("K-1")
    page.get_by_label("Name").fill("_bad")
    press(page, "Save")
    expect(page.locator(".refused")).to_contain_text("cannot name a site")
    expect(editor).to_have_value(mine)
    page.get_by_label("Name").fill("mugs")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("mugs.yaml is saved")
    page.goto(f"{web.url}new")
    expect(editor).to_be_hidden()


def test_a_refusal_shows_in_place_with_the_form_as_it_was(web, broken, page):
    page.goto(f"{web.url}sites/shop?day={day(3)}")
    page.get_by_label("Days to re-read").fill("soon")
    page.get_by_label("even if worse").check()
    press(page, "Re-read these days")
    expect(page.get_by_role("alert")).to_contain_text("soon")
    expect(page.get_by_label("Days to re-read")).to_have_value("soon")
    expect(page.get_by_label("even if worse")).to_be_checked()
    assert page.reload().ok and page.url == f"{web.url}sites/shop?day={day(3)}"


def test_fixed_asks_while_a_site_is_red_and_can_be_undone(web, home, broken, page):
    page.goto(web.url)
    page.get_by_text("Fixed…").click()
    assert incident(home, "shop").state == "open"
    press(page, "Mark as fixed anyway")
    expect(page.locator("[data-site=shop]")).to_contain_text("Fixed by aki, but still red")
    press(page, "Undo Fixed")
    expect(page.get_by_role("status")).to_contain_text("Open again")
    assert incident(home, "shop").state == "open"


def test_from_the_keyboard_a_bulk_refusal_stays_through_a_refresh(web, home, broken, page):
    judged(home, "zips", 3)
    page.clock.install()
    page.goto(web.url)
    page.keyboard.type("jxjx")
    page.keyboard.press("a")
    expect(page.locator("[data-bulk]").get_by_label("What was done")).to_be_focused()
    web.post("reread", site="shop")
    page.get_by_label("New assignee").fill("noor")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Assigned to noor: shop")
    with page.expect_navigation():
        page.clock.fast_forward(5000)
    expect(page.get_by_role("alert")).to_contain_text("zips has no open incident")
    assert [page.get_by_label(f"Tick {name}").is_checked() for name in ("shop", "zips")] == [False, True]


def test_a_rule_is_picked_from_the_keyboard(web, broken, page):
    page.goto(f"{web.url}sites/shop/rules")
    expect(page.frame_locator("iframe").locator("h1")).to_be_visible()
    page.get_by_label("Words to pick").press_sequentially("＄20\n")
    expect(page.locator("#offers")).to_contain_text("20 USD")


def test_items_are_found_in_any_case_and_width_and_cannot_turn_the_page_around(web, home, shop, page):
    nights(home, shop, [1], title="Möwe ﾗﾝﾌﾟ \u202e{}")
    page.goto(f"{web.url}sites/shop/items")
    page.get_by_label("Search items").press_sequentially("MÖWE ランプ\n")
    expect(page.get_by_role("link", name="Möwe")).to_have_count(len(PRICES))
    assert "\u202e" not in page.content()


def test_no_page_is_wider_than_a_phone(web, shop, broken, page):
    page.set_viewport_size({"width": 390, "height": 800})
    tabs = (
        "",
        "/items",
        "/changes",
        "/report",
        "/rivals",
        "/unmapped",
        "/rules",
        "/proposal",
        f"/page?url={shop.url}/p/1",
    )
    for path in ("new", "report", *(f"sites/shop{tab}" for tab in tabs), ""):
        page.goto(web.url + path, wait_until="networkidle" if path == "sites/shop" else "load")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path
    page.get_by_label("Tick shop").check()
    page.get_by_text("Fixed…").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_two_tabs_keep_their_own_edits(web, broken, page):
    tabs = {page: "# One.\n", page.context.new_page(): "# Two.\n"}
    for tab, line in tabs.items():
        tab.goto(f"{web.url}sites/shop/rules")
        tab.get_by_label("Site file").fill(line + broken.read_text())
    for tab, line in tabs.items():
        tab.reload()
        expect(tab.get_by_label("Site file")).to_have_value(line + broken.read_text())
