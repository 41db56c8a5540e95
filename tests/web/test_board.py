from dataclasses import replace

import pytest
from lxml import html

from teiten.errors import ParseError, UsageError, WorseError
from teiten.model import CHECKS, Incident, Verdict
from teiten.monitoring.board import board_rows
from teiten.monitoring.recheck import recheck
from teiten.monitoring.verdicts import CheckRunner
from teiten.warehouse.incidents import latest_incident, save_incident
from teiten.warehouse.sites import record_paused
from teiten.warehouse.verdicts import store_verdicts
from tests.edited_shop import FEE, EditedShop
from tests.home import Home, day
from tests.web.hosting import Person

ACTIONS = ["fix", "accept", "assign", "snooze", "reread", "reopen"]


def judged(home, name, number, red=(), detail="It broke.", **incident):
    home.write({"pages": "http://shop.example", "fields": {"title": "//h1"}}, name)
    site_id = home.warehouse.site_id(name, home.now())
    verdicts = [Verdict(check, "alert" if check in red else "ok", detail) for check in CHECKS]
    with home.warehouse.writing() as connection:
        store_verdicts(connection, site_id, day(number), verdicts, home.now())
        if red:
            opened = Incident(None, "open", "aki", day(number), day(number), tuple(red), detail)
            save_incident(connection, site_id, replace(opened, **incident), home.now())


def incident(home, name):
    with home.warehouse.reading() as connection:
        return latest_incident(connection, home.warehouse.find_site(name))


def rows(answer):
    assert answer.status_code == 200, answer.text
    return {row.get("data-site"): row for row in html.fromstring(answer.text).xpath("//tr[@data-site]")}


def statuses(row):
    return row.xpath(".//*[@data-check]/@data-status")


@pytest.fixture
def morning(home):
    home.number = 3
    judged(home, "apples", 3)
    judged(home, "mended", 2, ["pages"], assignee="noor")
    judged(home, "mended", 3)
    judged(home, "zips", 3, ["parse"], proposal="Evidence", proposal_diff="+")


def test_broken_sites_come_first_and_a_green_one_still_awaits_fixed(web, morning):
    board = rows(web.get(""))
    assert list(board) == ["zips", "mended", "apples"]
    assert statuses(board["zips"]) == ["ok", "ok", "ok", "alert", "ok"]
    assert [name for name, row in board.items() if row.xpath(".//button[.='Fixed']")] == ["mended"]
    assert [name for name, row in board.items() if row.xpath(".//summary[.='Fixed…']")] == ["zips"]
    assert [name for name, row in board.items() if row.xpath(".//a[.='Proposal']")] == ["zips"]


def test_the_rows_are_the_same_on_every_database(tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        judged(home, "early", 1)
        judged(home, "late", 1)
        judged(home, "late", 2, ["parse"])
        found = [(row.site, row.day, row.red, row.unresolved) for row in board_rows(home, ["early", "late", "new"])]
        assert found == [("late", day(2), True, True), ("early", day(1), False, False), ("new", None, False, False)]
        assert not any(row.red or row.incident for row in board_rows(home, ["early", "late"], day(1)))
        assert board_rows(home, []) == []


def test_search_mine_and_the_day_narrow_the_board(web, morning):
    assert list(rows(web.get("", q="ＡＰＰ"))) == ["apples"]
    assert list(rows(web.get("", q="noor"))) == ["mended"]
    assert list(rows(web.get("", mine=1))) == ["zips"]
    assert "No site matches" in web.get("", q="pears").text
    earlier = rows(web.get("", day="yesterday"))
    assert (statuses(earlier["mended"])[1], statuses(earlier["zips"])) == ("alert", ["none"] * 5)
    assert web.get("", day="soon").status_code == 400


def test_a_paused_site_is_grey(web, home, morning):
    with home.warehouse.writing() as connection:
        record_paused(connection, ["zips"])
    assert statuses(rows(web.get(""))["zips"]) == ["paused"] * 5


def test_an_empty_board_offers_a_first_shop(web):
    assert "There are no sites yet" in web.get("").text


def test_fixed_says_who_and_keeps_the_filters(web, home, morning):
    assert "zips is not green yet" in web.post("fix", site="zips").text and incident(home, "zips").state == "open"
    answer = web.post("fix", site="zips", q="zip", sure="true")
    assert list(rows(answer)) == ["zips"]
    assert "Fixed by aki" in rows(answer)["zips"].text_content()
    assert web.post("fix", site="zips").status_code == 400


def test_many_sites_change_at_once_and_one_refusal_does_not_stop_the_rest(web, home, morning):
    assert "apples has no open incident" in web.post("assign", site=["apples", "zips", "mended"], to="kim").text
    web.post("snooze", site=["zips", "mended"], until=day(9))
    for name in ("zips", "mended"):
        assert (incident(home, name).assignee, incident(home, name).snoozed_until) == ("kim", day(9))


@pytest.mark.parametrize("action", ["assign", "snooze"])
def test_an_action_that_lacks_something_is_refused(web, morning, action):
    assert web.post(action, site="zips").status_code == 400
    assert web.post(action, to="kim", until=day(9)).status_code == 400


@pytest.mark.parametrize("is_a_rival", [False, True])
def test_accepting_turns_the_day_green_and_starts_what_waited_for_it(web, home, shop, is_a_rival):
    home.write(shop.site())
    if is_a_rival:
        home.write(shop.site(rivals="shop"), "ours")
    for number in range(1, 6):
        shop.sell(dict.fromkeys(range(3 if number == 5 else 12), 5))
        home.run(number)
        list(CheckRunner(home).run(["shop"]))
    assert "alert" in statuses(rows(web.get(""))["shop"])
    row = rows(web.post("accept", site="shop"))["shop"]
    assert "alert" not in statuses(row) and "Accepted by aki" in row.text_content()
    assert web.people["aki"].rereads == [("shop", [day(5)])] * is_a_rival


def test_rereading_covers_the_incident_or_else_the_latest_day(web, morning):
    web.post("reread", site=["mended", "apples"])
    web.post("reread", site="zips", days=f"{day(2)}..{day(9)}")
    both = [day(2), day(3)]
    assert web.people["aki"].rereads == [("mended", both), ("apples", [day(3)]), ("zips", both)]
    assert web.post("reread", site="zips", days=day(9)).status_code == 400


def test_even_if_worse_lets_one_load_replace_the_day_with_the_rules_of_that_moment(web, home, shop):
    edited = EditedShop(shop, home)
    edited.run(1), edited.run(2)
    edited.edit({"price": FEE})
    assert html.fromstring(web.get("sites/shop").text).xpath("//form//input[@name='force'][not(@checked)]")
    web.post("reread", site="shop", days=day(1))
    with pytest.raises(WorseError):
        edited.run(on=1)
    web.post("reread", site="shop", days=f"{day(1)}..{day(2)}", force="true")
    edited.run(on=1)
    assert set(home.prices(1).values()) == {5}
    edited.edit({"price": {"value": "$7", "type": "price"}})
    with pytest.raises(WorseError):
        edited.run(on=2)
    assert home.prices(2) == edited.prices


def test_the_board_refreshes_once_a_reread_has_started(web, home, shop):
    def refuse(*_):
        raise UsageError("The DAG is paused.")

    shop.sell({1: 5})
    home.write(shop.site())
    home.run(1)
    list(CheckRunner(home).run(["shop"]))
    web.people["kim"] = Person("kim")
    web.people["kim"].reread = refuse
    assert "The DAG is paused" in web.post("reread", "kim", site="shop").text
    assert "data-refresh" not in web.get("").text
    answer = web.post("reread", site="shop")
    assert statuses(rows(answer)["shop"]) == ["pending"] * 5 and "data-refresh" in answer.text


@pytest.mark.parametrize("action", ACTIONS)
def test_nothing_changes_unless_every_site_may_be_changed(web, home, morning, action):
    web.people["kim"] = Person("kim", sites={"zips"})
    before = home.rows("incidents"), home.rows("verdicts")
    for who, status in [("viewer", 403), ("stranger", 403), ("kim", 403), (None, 401)]:
        assert web.post(action, who, site=["zips", "mended"], to="kim", until=day(9)).status_code == status
    assert (home.rows("incidents"), home.rows("verdicts")) == before
    assert not any(person.rereads for person in web.people.values())


def test_a_viewer_has_no_controls_and_a_stranger_no_sites(web, morning):
    seen = web.get("", "viewer")
    assert len(rows(seen)) == 3
    assert 'method="post"' not in seen.text and "Add a shop" not in seen.text
    assert "zips" not in web.get("", "stranger").text


def test_crawled_text_is_escaped(web, home):
    judged(home, "shop", 1, ["parse"], detail='"><b>bold</b>', assignee="<b>kim</b>")
    assert "<b>" not in web.get("").text + web.get("", q='"><b>').text


def test_fixed_keeps_the_days_to_read_again_and_can_be_undone(web, home, morning):
    web.post("fix", site="mended")
    web.post("reread", site="mended")
    assert web.people["aki"].rereads == [("mended", [day(2), day(3)])]
    assert html.fromstring(web.get("sites/mended").text).xpath("//*[@name='days']/@value") == [f"{day(2)}..{day(3)}"]
    assert "Open again: mended" in web.post("reopen", site="mended").text
    assert (incident(home, "mended").state, incident(home, "mended").first_day) == ("open", day(2))
    assert "no fixed or snoozed incident" in web.post("reopen", site="mended").text


def test_a_snooze_is_ended_by_command(web, home, morning):
    web.post("snooze", site="zips", until=day(9))
    assert "is open" in home.command("incidents", "reopen", "zips").stderr
    assert (incident(home, "zips").state, incident(home, "zips").snoozed_until) == ("open", None)


@pytest.mark.parametrize(
    ("hours", "under_way", "status"), [(0, False, "pending"), (1, True, "pending"), (1, False, "alert")]
)
def test_health_leaves_a_day_alone_while_it_is_read_again(web, home, shop, hours, under_way, status):
    shop.sell({n: 5 + n for n in range(6)})
    home.write(shop.site(fields={"title": "//h1", "price": ".//*[@class='cost']"}))
    with pytest.raises(ParseError):
        home.run(1)
    list(CheckRunner(home).run(["shop"]))
    home.write(shop.site())
    home.hour += 1
    web.post("reread", site="shop")
    home.hour += hours
    list(CheckRunner(home, under_way=lambda _: under_way).run(["shop"]))
    board = web.get("")
    assert (statuses(rows(board)["shop"])[3], "data-refresh" in board.text) == (status, status == "pending")
    home.run(1)
    recheck(home, "shop", day(1))
    assert statuses(rows(web.get(""))["shop"])[3] == "ok"


def test_a_site_whose_file_is_bad_is_not_read_again(web, home, morning):
    home.write("fields: [", "zips")
    assert "Mend the file of zips" in web.post("reread", site="zips").text and not web.people["aki"].rereads
