import pytest
from lxml import html
from playwright.sync_api import expect, sync_playwright

from teiten.crawl.download.browser.installation import find_chromium
from teiten.model import digest
from tests.market.shops import compared, matches, offer, sell
from tests.market.test_matches import BY_BARCODE, OURS, THEIRS
from tests.web.hosting import Person

HOSTILE = "<img src=x onerror=alert(1)> pot"


@pytest.fixture(autouse=True)
def shops(home):
    sell(home, "ours", OURS, rivals="a")
    sell(home, "a", THEIRS)
    sell(home, "a", [offer(1, 8, title=HOSTILE), *THEIRS[1:]], on=2)
    compared(home)


def rows_of(reply, table=-1):
    assert reply.status_code == 200 and "<img" not in reply.text
    rows = html.fromstring(reply.text).findall(".//table")[table].findall("tbody/tr")
    return [[" ".join(cell.text_content().split()) for cell in row] for row in rows]


def test_the_undercut_items_their_chart_and_the_report(web):
    assert rows_of(web.get("sites/ours/rivals")) == [
        ["Pot 1", "11 USD", "a", "8 USD", "+27.3%", "2 of 2", "2025-05-02"]
    ]
    assert "None of the 7 items" in web.get("sites/ours/rivals", day="2025-05-01").text
    item = web.get(f"sites/ours/rivals/{digest('n1')}")
    assert "2025-05-02: ours 11, a 8" in item.text and rows_of(item)[0][1] == HOSTILE
    assert rows_of(web.get("report"))[0] == ["2025-05-02", "a", HOSTILE, "11 USD → 8 USD", "-27.3%"]
    assert rows_of(web.get("sites/a/report", day="this week"), 0)[0][:2] == ["No brand", "10"]
    assert "has no rivals" in web.get("sites/a/rivals").text


def test_who_may_look_and_who_may_decide(web, home):
    web.people["own"] = Person("own", sites={"ours"})
    form = {"key": "n1", "other_site": "a", "other_key": "n1", "choice": "rejected"}
    assert [web.get(f"sites/ours/{page}", "own").status_code for page in ("rivals", "matches")] == [403, 403]
    assert [web.post("sites/ours/matches", who, **form).status_code for who in ("viewer", "own")] == [403, 403]
    assert "sites/a/" not in web.get("report", "own").text and not home.rows("match_decisions")
    assert "a has no item with the key" in web.post("sites/ours/matches", **form | {"other_key": "x"}).text
    assert web.post("sites/ours/matches", **form).ok and "None of the 6 items" in web.get("sites/ours/rivals").text


@pytest.mark.server
def test_matches_are_decided_from_the_keyboard(web, home, chromium):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(home.settings.chromium)).new_page()
        page.context.add_cookies([{"name": "who", "value": "aki", "url": web.url}])
        page.goto(f"{web.url}sites/ours/matches?show=matched")
        page.get_by_role("link", name="Suggested").click()
        pairs = page.locator("[data-pair]").filter(has_text="Harbour")

        def press(key, said):
            page.wait_for_load_state()
            page.keyboard.press(key)
            expect(page.get_by_role("status")).to_have_text(said)

        expect(pairs.first).to_be_focused()
        page.keyboard.press("j")
        chosen = "striped" if "striped" in pairs.last.inner_text() else "spotted"
        press("n", "The match was rejected.")
        expect(pairs).to_have_count(1)
        press("u", "The decision was taken back.")
        expect(pairs.last).to_be_focused()
        press("y", "The match was accepted.")
        expect(pairs).to_have_count(0)
    assert matches(home) == BY_BARCODE | {("007", chosen)}
