"""From red to green with no person."""

import json

import pytest

from teiten.authoring.repair.nightly import attach_proposals
from teiten.authoring.repair.self_repair import self_repair
from teiten.monitoring.verdicts import CheckRunner
from tests.authoring.repair.test_repair import PRICES, run
from tests.home import day
from tests.shop import Answer

LATER = PRICES | {3: 35}


def redesign(shop, prices=LATER, tag='<p class="product-price">${}</p><button>Add to cart</button>'):
    shop.routes |= {f"/p/{n}": f"<main><h1>Item {n}</h1>{tag.format(price)}</main>" for n, price in prices.items()}


def begin(shop, home, hook, **health):
    shop.sell(PRICES)
    home.write(shop.site(health={"self_repair": True} | health, alerts={"channels": hook.address}))
    home.run(1), home.run(2)
    return home.sites.file("shop").read_text()


def night(home, number):
    """As the DAG `health` does. Says whether the site is green at the end."""
    run(home, number)
    list(CheckRunner(home).run(["shop"]))
    for proposal in attach_proposals(home, [("shop", day(number))]):
        self_repair(home, proposal)
    return not any(one.red for one in CheckRunner(home).run(["shop"]))


def test_a_redesigned_shop_goes_from_red_to_green_with_its_history_right(shop, home, hook):
    begin(shop, home, hook)
    redesign(shop, PRICES)
    run(home, 3)
    redesign(shop)
    assert night(home, 4)
    assert [home.prices(number) for number in (1, 2, 3, 4)] == [PRICES, PRICES, PRICES, LATER]
    assert (home.changes(3), home.changes(4)) == ([], [("3", "changed")])
    assert home.site().fields["price"].first_of[0].since == day(3)
    (incident,) = home.rows("incidents")
    assert (incident.state, incident.changed_by) == ("fixed", "teiten")
    assert "teiten repair shop --undo" in incident.note and incident.note in json.loads(hook.visits[-1].body)["message"]
    assert night(home, 5)


def test_it_can_be_undone_and_is_then_not_applied_again(shop, home, hook):
    text = begin(shop, home, hook)
    redesign(shop)
    assert night(home, 3)
    assert home.command("repair", "shop", "--undo").returncode == 0
    home.sites = type(home.sites)(home.settings.sites)
    assert not night(home, 4) and home.sites.file("shop").read_text() == text
    assert "no self-repair to undo" in home.command("repair", "shop", "--undo").stderr


def test_an_undo_does_not_overwrite_a_later_edit(shop, home, hook):
    begin(shop, home, hook)
    redesign(shop)
    night(home, 3)
    home.write(text := home.sites.file("shop").read_text() + "\n# mine\n")
    assert "has been edited since" in home.command("repair", "shop", "--undo").stderr
    assert home.sites.file("shop").read_text() == text


@pytest.mark.parametrize("why", ["off", "read-only", "no witness"])
def test_it_only_attaches_the_patch(shop, home, hook, why):
    text = begin(shop, home, hook, self_repair=why != "off", values={"witness": 0.08 * (why != "no witness")})
    if why == "read-only":
        home.settings = type(home.settings).from_environment(home.folder, {"TEITEN_SITES_READ_ONLY": "1"})
    redesign(shop)
    assert not night(home, 3) and home.sites.file("shop").read_text() == text
    (incident,) = home.rows("incidents")
    assert ".product-price" in incident.proposal_diff and ("It was not applied" in incident.proposal) == (why != "off")


def test_a_repair_that_leaves_the_site_red_is_taken_back(shop, home, hook):
    text = begin(shop, home, hook)
    redesign(shop)
    shop.routes |= {f"/p/{n}": Answer("down", 500) for n in range(14, 20)}
    assert not night(home, 3) and home.sites.file("shop").read_text() == text
    assert "A self-repair was taken back" in home.rows("incidents")[0].note and home.prices(2) == PRICES
