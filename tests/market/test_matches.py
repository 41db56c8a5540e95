import json
import logging
import re

import pytest

from teiten.admin.purge import purge
from teiten.admin.rename import rename
from teiten.config.folder import SiteFolder
from tests.home import Home
from tests.market.shops import compared, matches, offer, sell

OURS = [offer(n, 10 + n) for n in range(8)] + [{"id": "007", "title": "Harbour teapot", "price": 30, "sku": "S7"}]
THEIRS = [offer(n, 10 + n) for n in range(1, 9)]
THEIRS += [{"id": name, "title": f"Harbour teapot, {name}", "price": 25} for name in ("striped", "spotted")]
BY_BARCODE = {(f"n{n}", f"n{n}") for n in range(1, 8)}


def open_shops(home):
    sell(home, "ours", OURS, rivals="a")
    sell(home, "a", THEIRS)


def printed(home, *words):
    return [json.loads(line) for line in home.command("match", *words, "--format", "jsonl").stdout.splitlines()]


def test_each_match_has_its_reason_and_a_doubtful_item_its_suggestions(home):
    open_shops(home)
    rows = printed(home, "ours", "a")
    assert {(row["key"], row["other_key"]) for row in rows if row["status"] == "matched"} == BY_BARCODE
    assert all("the same barcode" in row["reason"] for row in rows if row["status"] == "matched")
    assert [row["status"] for row in rows if row["key"] == "007"] == ["suggested"] * 2


def test_the_next_day_only_what_changed_is_matched_again(home, caplog):
    open_shops(home)
    matches(home)
    caplog.clear()
    with caplog.at_level(logging.INFO, "teiten"):
        sell(home, "a", [one | {"price": 5} for one in THEIRS], on=2)
        assert matches(home) == BY_BARCODE and "Looked for" not in caplog.text
        sell(home, "a", [*THEIRS[1:], offer(0, 9)], on=3)
        assert matches(home) == BY_BARCODE - {("n1", "n1")} | {("n0", "n0")} and re.search(
            "Looked for [1-8] of our 9", caplog.text
        )


def test_decisions_stand_through_a_new_key_a_replay_and_a_rename(tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        sell(home, "ours", OURS, rivals=["a"])
        sell(home, "a", THEIRS)
        done = home.command("match", "ours", "--accept", "007", "striped", "--reject", "n1", "n1")
        assert done.returncode == 0 and compared(home)[0]["007"]["gap"] == 5
        wanted = BY_BARCODE - {("n1", "n1")}
        sell(home, "a", THEIRS, on=2, key="title")
        home.run(2, on=1, name="a")
        rename(home, "a", "b")
        home.sites = SiteFolder(home.settings.sites)
        assert home.site("ours").rivals == ("b",)
        assert matches(home, "b") == {(key, f"Pot {key[1]}") for key, _ in wanted} | {
            ("007", "Harbour teapot, striped")
        }
        purge(home, "b")
        assert not (home.rows("match_decisions") or home.rows("counterparts") or home.rows("standings", shops=2))


def test_a_decision_waits_for_an_item_that_a_replay_has_taken_away(home):
    open_shops(home)
    home.command("match", "ours", "--accept", "007", "striped")
    home.write(home.sites.source("a").values | {"fields": {"gtin": {"column": "gtin", "required": True}}}, "a")
    home.run(1, name="a", force=True)
    assert matches(home) == BY_BARCODE
    sell(home, "a", THEIRS, currency="USD")
    assert ("007", "striped") in matches(home)
    home.command("match", "ours", "--undo", "007", "striped")
    assert matches(home) == BY_BARCODE


@pytest.mark.parametrize(
    "text",
    [
        "key,other_key,status\n007,striped,accepted\nn1,n1,rejected\nn2,n2,matched\n007,spotted,suggested\n",
        "\ufeffBy Aki;;\r\n;;\r\nKey;Other Key;Status\r\n007; striped ;Accepted\r\n;;\r\nn1;n1;NO\r\nn3;n3;\r\n",
        '{"key":"007","other_site":"a","other_key":"striped","status":"yes"}\n{"key":"n1","other_key":"n1","status":"no"}',
    ],
)
def test_decisions_from_a_file(home, text):
    open_shops(home)
    (home.folder / "checked").write_text(text)
    assert home.command("match", "ours", "--from", "checked").returncode == 0
    decided = [(row["key"], row["other_key"], row["status"]) for row in printed(home, "ours", "--decided")]
    assert decided == [("007", "striped", "accepted"), ("n1", "n1", "rejected")]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("7,a,striped,accepted", 'row 3: ours has no item with the key, address or sku "7"; a spreadsheet drops'),
        ("007,b,striped,accepted", '"b" is not among the rivals (a)'),
        ("007,a,striped,perhaps", 'the status "perhaps" is neither'),
        ("n1,a,n1,accepted", "an earlier row says the opposite"),
    ],
)
def test_a_file_with_a_mistake_changes_nothing(home, row, said):
    open_shops(home)
    (home.folder / "checked.csv").write_text(f"key,other_site,other_key,status\nn1,a,n1,rejected\n{row}\n")
    done = home.command("match", "ours", "--from", "checked.csv")
    assert done.returncode == 2 and said in done.stderr and not home.rows("match_decisions")


def test_a_list_that_was_printed_before_a_rejection_does_not_undo_it(home):
    open_shops(home)
    home.command("match", "ours", "--output", "old.csv")
    home.command("match", "ours", "--reject", "n1", "n1", "--accept", "S7", "striped")
    assert "nothing changed" in home.command("match", "ours", "--from", "old.csv").stderr
    (home.folder / "odd.csv").write_text("key,other_key,decision\nn1,n1,rejected\n")
    assert 'If "decision" is meant' in home.command("match", "ours", "--from", "odd.csv").stderr
    assert "no decision on that pair" in home.command("match", "ours", "--undo", "n2", "n2").stderr
    assert matches(home) == BY_BARCODE - {("n1", "n1")} | {("007", "striped")}


def test_a_site_with_no_titles_is_named(home):
    open_shops(home)
    sell(home, "bare", [{"id": "1", "price": 3}])
    done = home.command("match", "ours", "bare")
    assert done.returncode == 2 and "bare has no titles" in done.stderr


def test_titles_that_are_in_doubt_unmake_no_match(home):
    def rows(title=None):
        return [{"id": str(n), "title": title or f"Kettle KT-{n}00X", "price": 10 + n} for n in range(1, 13)]

    sell(home, "ours", rows(), rivals="a")
    for number, title in enumerate([None, None, "Our shop"], 1):
        sell(home, "a", rows(title), on=number, health={})
    assert len(matches(home)) == 12 and {row["mark"] for row in compared(home)[0].values()} == {"red"}
