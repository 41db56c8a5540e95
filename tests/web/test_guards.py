"""What holds for every route, also for those that are added later."""

import re

import pytest

from teiten.monitoring.verdicts import CheckRunner
from teiten.web.app import create_app
from tests.home import day

PRICES = {n: 20 + 3 * n for n in range(12)}


def every_route(site):
    values = {"site": site, "dag_id": f"site_{site}", "name": "base.css", "action": "fix"}
    for route in create_app(None, lambda: None).routes:
        path = re.sub(r"\{(\w+)\}", lambda name: values.get(name[1], "0" * 32), route.path[1:])
        yield from ((method, path) for method in route.methods)


@pytest.fixture(autouse=True)
def a_broken_site(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())
    home.run(1)
    shop.routes |= {f"/p/{n}": f'<h1>Item {n}</h1><b class="cost">${PRICES[n]}</b>' for n in range(4)}
    home.run(2)
    list(CheckRunner(home).run(["shop"]))


def try_all(web, shop, home, who, **options):
    """Sends whatever a route may want, and checks that nothing came of it."""

    def state():
        files = {file.name: file.read_bytes() for file in home.settings.sites.iterdir()}
        return files, [home.rows(table) for table in ("incidents", "verdicts", "accepted_days")], len(shop.visits)

    before, text = state(), home.sites.file("shop").read_text().replace("//h1", "//h2")
    given = {"site": "shop", "day": str(day(2)), "url": f"{shop.url}/p/1", "text": text, "name": "other"}
    given |= {"action": "fix", "to": "aki", "until": "2030-01-01", "check": "parse", "address": f"{shop.url}/list"}
    replies = {
        (method, path): web.send(method, path, who, params=given, data=given if method == "POST" else None, **options)
        for method, path in every_route("shop")
    }
    assert state() == before and not any(person.rereads for person in web.people.values())
    assert len(replies) > 12 and all(reply.status_code < 500 for reply in replies.values())
    return replies


def test_nobody_gets_in_without_a_login(web, shop, home):
    assert {reply.status_code for reply in try_all(web, shop, home, None).values()} == {401}


def test_a_viewer_changes_nothing(web, shop, home):
    replies = try_all(web, shop, home, "viewer")
    assert replies["GET", "sites/shop"].ok and replies["POST", "reread"].status_code == 403


def test_someone_without_the_sites_dag_sees_nothing_of_it(web, shop, home):
    for (_, path), reply in try_all(web, shop, home, "stranger").items():
        assert "Item 1" not in reply.text and "data-site=" not in reply.text
        assert not (path.startswith("sites/") and reply.ok), path


def test_another_origin_changes_nothing(web, shop, home):
    replies = try_all(web, shop, home, "aki", origin="https://elsewhere.example")
    assert {reply.status_code for (method, _), reply in replies.items() if method == "POST"} == {403}
