"""A page is parsed again exactly when something that its reading depends on has changed."""

import errno
import socket
import subprocess

import psutil
import pytest

from teiten.errors import TeitenError
from teiten.pipeline import day_reader, parsers
from tests.home import Home, day
from tests.shop import Answer, links, product

PRICES = {n: 10 + n for n in range(6)}
FIELDS = {"title": "//h1", "price": {"css": ".price", "type": "price"}}


@pytest.fixture(autouse=True)
def stocked(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())


def unchanged(home, number):
    return home.run(number)["parse"].figures.get("unchanged", 0)


def test_only_changed_pages_are_parsed_again_also_across_months_and_gaps(shop, home):
    assert unchanged(home, 29) == 0
    shop.sell(PRICES | {0: 1})
    assert unchanged(home, 33) == 5
    assert home.prices() == PRICES | {0: 1}
    assert unchanged(home, 33) == 6


def test_other_rules_read_every_page_again(shop, home):
    home.run(1)
    home.write(shop.site(fields=FIELDS | {"title": {"xpath": "//h1", "regex": r"\d+"}}))
    assert unchanged(home, 2) == 0
    assert {row["fields"]["title"] for row in home.items()} == set(map(str, PRICES))


def test_a_rule_that_begins_or_ends_on_a_day_is_applied_to_unchanged_pages(shop, home):
    label = {"first_of": [{"value": "old", "until": str(day(2))}, {"value": "new"}]}
    home.write(shop.site(fields=FIELDS | {"label": label, "more": {"value": "yes", "since": str(day(6))}}))
    seen = [(unchanged(home, n), home.items()[0]["fields"]) for n in range(1, 9)]
    assert [fields["label"] for _, fields in seen] == ["old"] * 2 + ["new"] * 6
    assert ["more" in fields for _, fields in seen] == [False] * 5 + [True] * 3
    assert seen[4][0] == seen[7][0] == 6


def test_the_same_bytes_in_another_encoding_are_read_again(shop, home):
    page = product("Item 0 é", "$10").encode("latin-1")
    for number, charset in ((1, "latin-1"), (2, "windows-1251")):
        shop.routes["/p/0"] = Answer(page, headers={"Content-Type": f"text/html; charset={charset}"})
        home.run(number)
    assert home.items()[0]["fields"]["title"] == "Item 0 й"


def test_a_changed_reply_to_follow_is_noticed_under_an_unchanged_page(shop, home):
    shop.routes = {f"/p/{n}": product(f"Item {n}", "", f'<a id="more" href="/price/{n}">') for n in (1, 2)}
    shop.routes |= {"/list": links(list(shop.routes))} | {f"/price/{n}": product("", "$5") for n in (1, 2)}
    home.write(shop.site(follow={"css": "#more"}, fields=FIELDS | {"price": FIELDS["price"] | {"from": "follow"}}))
    home.run(1)
    shop.routes["/price/2"] = product("", "$7")
    assert (unchanged(home, 2), home.prices()) == (1, {1: 5, 2: 7})


def test_a_rewrite_that_leads_follow_elsewhere_is_noticed_under_an_unchanged_page(shop, home):
    shop.routes = {"/list": links(["/p/1"]), "/p/1": product("Item 1", "", '<a id="more" href="/net/1">')}
    shop.routes |= {"/net/1": product("", "$5"), "/gross/1": product("", "$6")}
    site = shop.site(follow={"css": "#more"}, fields=FIELDS | {"price": FIELDS["price"] | {"from": "follow"}})
    home.write(site)
    home.run(1)
    site["links"]["rewrite"] = {"regex": "/net/", "replacement": "/gross/"}
    home.write(site)
    home.run(1)
    assert home.prices() == {1: 6}


def test_a_page_that_lost_its_key_to_another_has_it_back_when_that_one_goes(shop, home):
    home.write(shop.site(key="title"))
    shop.routes["/p/1"] = product("Item 0", "$99")
    home.run(1)
    del shop.routes["/p/0"]
    home.run(2)
    assert home.prices()[0] == 99


def test_python_rules_always_run(shop, home):
    (home.settings.sites / "reuse_rules.py").write_text("def mark(page):\n    return 'x'\n")
    home.write(shop.site(fields=FIELDS | {"mark": {"python": "reuse_rules.mark"}}))
    assert (unchanged(home, 1), unchanged(home, 2)) == (0, 0)


def test_a_damaged_earlier_parse_is_passed_over(home):
    home.run(1)
    (path,) = home.stored(".gz", "parsed")
    home.archive.write(path, home.archive.read(path)[:-4] + b"\0\0\0\0")
    assert (unchanged(home, 2), home.prices()) == (0, PRICES)


@pytest.fixture
def in_processes(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(day_reader, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(day_reader, "CHUNK", 1)
    monkeypatch.setattr(day_reader, "cores", lambda: 2)
    monkeypatch.setattr(parsers, "cores", lambda: 2)
    monkeypatch.setattr(parsers.subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


def test_processes_read_what_threads_read(shop, home, tmp_path, request):
    shop.routes |= {"/p/0": product("Item 0", "ask us"), "/p/1": Answer(status=302, headers={"Location": "/moved"})}
    shop.routes["/moved"] = product("Item 1 靴", "$1,234.50")
    home.run(1)
    started = request.getfixturevalue("in_processes")
    with Home(tmp_path, TEITEN_HOME=str(tmp_path / "other")) as other:
        other.run(1)
        assert (other.items(), other.rows("page_log")) == (home.items(), home.rows("page_log"))
    assert len(started) == 2 and not any(psutil.pid_exists(process.pid) for process in started)


def test_a_parser_that_dies_fails_the_step_plainly_and_a_retry_works(home, in_processes, monkeypatch):
    read = parsers.ParserPool.read

    def after_a_kill(*arguments):
        for process in in_processes[:2]:
            process.kill()
        return read(*arguments)

    monkeypatch.setattr(parsers.ParserPool, "read", after_a_kill)
    with pytest.raises(TeitenError, match="process ended near"):
        home.run(1)
    home.run(1)
    assert home.prices() == PRICES


def test_a_parser_that_cannot_start_is_named_as_the_cause(home, in_processes, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    monkeypatch.setattr(parsers.subprocess, "Popen", refuse)
    with pytest.raises(TeitenError, match="Cannot start a parser's process: Cannot allocate memory"):
        home.run(1)


def test_parsers_work_where_a_library_has_set_a_default_time_out_for_sockets(home, in_processes, request):
    request.addfinalizer(lambda: socket.setdefaulttimeout(None))
    socket.setdefaulttimeout(60)
    home.run(1)
    assert home.prices() == PRICES and len(in_processes) == 2
