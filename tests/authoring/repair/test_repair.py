from contextlib import suppress

import pytest

from teiten.authoring.repair.nightly import attach_proposals
from teiten.authoring.repair.proposal import propose
from teiten.authoring.suggest.rule_text import flow_text
from teiten.config.editing import save, with_rule
from teiten.errors import ParseError, UsageError
from teiten.model import shuffled
from teiten.monitoring.digest import red_sites
from teiten.monitoring.verdicts import CheckRunner
from tests.home import day
from tests.redesigns.kinds import KINDS
from tests.redesigns.score import play
from tests.shop import Shop, links, product

PRICES = {n: 20 + 7 * n for n in range(20)}


def mend(home, name="shop"):
    proposal = propose(home, name)
    save(proposal.edits)
    home.sites = type(home.sites)(home.settings.sites)
    return proposal


def run(home, number, **options):
    with suppress(ParseError):
        home.run(number, **options)


def redesign(shop, markup, prices=PRICES):
    shop.sell(prices)
    shop.routes |= {f"/p/{n}": f"<h1>Item {n}</h1>" + markup.format(price=p, other=p + 500) for n, p in prices.items()}


@pytest.fixture(autouse=True)
def a_good_day(shop, home):
    shop.sell(PRICES)
    home.write(shop.site())
    home.run(1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_redesign_is_mended_for_both_days(kind, tmp_path):
    verdicts = play(kind, 2, tmp_path / "played", mend)
    assert {name: verdict for name, verdict in verdicts.items() if verdict != "right"} == {}


@pytest.mark.parametrize("sold_out_first", [True, False])
def test_stock_is_mended_whichever_pages_come_first(shop, home, sold_out_first):
    """The first pages seed the search and are not held out. They may be nearly all that are sold out."""

    def show(name, sold_out):
        for n, price in PRICES.items():
            stock = f'<p class="{name}">{"Sold out" if n in sold_out else "In stock"}</p>'
            shop.routes[f"/p/{n}"] = product(f"Item {n}", f"${price}", stock)

    order = sorted(PRICES, key=lambda n: shuffled(f"{shop.url}/p/{n}"), reverse=not sold_out_first)
    home.write(shop.site(fields={"title": "//h1", "in_stock": {"css": ".stock", "type": "stock"}}))
    show("stock", order[:8])
    home.run(2)
    show("light", [*order[:6], order[-1]])
    run(home, 3)
    assert ".light" in mend(home).diff


@pytest.mark.parametrize("beside", ["", "<del>${}</del>", "<i>${}</i>"])
def test_a_sale_is_no_fault(shop, home, beside):
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${p - 5}", beside.format(p)) for n, p in PRICES.items()}
    home.run(2)
    assert propose(home, "shop").findings == []


def test_it_abstains_when_the_value_is_gone(shop, home):
    redesign(shop, "<p>Shipping from ${other}</p>")
    run(home, 2)
    done = home.command("repair", "shop", "--apply")
    assert (done.returncode, done.stdout) == (1, "") and "price: left alone" in done.stderr


def test_it_abstains_when_two_rules_cannot_be_told_apart(shop, home):
    home.write(shop.site(fields={"title": "//h1", "code": {"css": ".price", "regex": r"\d+"}}))
    home.run(1)
    for n, price in PRICES.items():
        left, right = (price + 1000 * (n % 10 == odd) for odd in (3, 4))
        shop.routes[f"/p/{n}"] = f'<h1>Item {n}</h1><p class="code">{left}</p><p class="ref">{right}</p>'
    run(home, 2)
    proposal = propose(home, "shop")
    assert proposal.edits == [] and "cannot be told apart" in proposal.evidence


def test_it_abstains_when_every_price_rose_and_the_known_one_is_still_there(shop, home):
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${p + 10}", f'<u class="a">${p}</u>') for n, p in PRICES.items()}
    home.run(2)
    assert "cannot be told apart" in propose(home, "shop").evidence


@pytest.mark.parametrize("old", ["<del>${}</del>", '<span class="amount">${}</span>'])
def test_items_on_sale_get_a_rule_of_their_own_and_not_the_whole_page(shop, home, old):
    for n, price in PRICES.items():
        tag = (
            old.format(price) + f'<span class="special">${price - 5}</span>'
            if n < 5
            else f'<span class="amount">${price}</span>'
        )
        shop.routes[f"/p/{n}"] = f"<main><h1>Item {n}</h1>{tag}</main>"
    run(home, 2)
    assert "main" not in mend(home).diff
    home.run(2)
    assert home.prices(2) == {n: price - 5 * (n < 5) for n, price in PRICES.items()}


def test_rules_do_not_pile_up_and_every_old_day_still_reads_right(shop, home):
    for number, name in enumerate(["cost", "amount", "money", "tag", "figure", "sum"], 2):
        redesign(shop, f'<p class="{name}">${{price}}</p>')
        run(home, number)
        proposal = mend(home)
        run(home, number)
    assert "more than 6 rules" in proposal.evidence and len(home.site().fields["price"].first_of) == 6
    for number in range(1, 7):
        home.run(9, on=number)
        assert home.prices(number) == PRICES


def test_a_rule_that_reads_another_figure_today_is_retired_by_date(shop, home):
    shop.routes |= {f"/p/{n}": product(f"Item {n}", f"${p}", f"<i>${p + 500}</i>") for n, p in PRICES.items()}
    home.run(2)
    redesign(shop, '<b class="price">${other}</b><i class="pay">${price}</i>')
    home.run(3)
    home.run(4)
    assert mend(home).good_day == day(2)
    done = home.command("run", "shop", "--day", "2025-05-01..today", "--dry-run", "--format", "jsonl")
    assert len(done.stdout.splitlines()) == 40 and home.prices()[0] == 520
    assert home.command("run", "shop", "--day", "2025-05-01..today").returncode == 0
    assert [home.prices(number) for number in range(1, 5)] == [PRICES] * 4 and home.changes(3) == []


@pytest.mark.parametrize("clash", [False, True])
def test_a_shared_rule_is_mended_once_unless_that_harms_another_site(shop, home, clash):
    other = Shop()
    other.sell(PRICES)
    other.routes |= {
        f"/p/{n}": product(f"Item {n}", f"${p}", '<p class="cost">$3</p>' * clash) for n, p in PRICES.items()
    }
    home.write("fields:\n  title: //h1\n  price: {css: .price, type: price}  # ours\n", "_cart")
    for name, server in (("shop", shop), ("other", other)):
        site = server.site(extends="_cart.yaml")
        del site["fields"]
        home.write(site, name)
    redesign(shop, '<p class="cost">${price}</p>')
    for number in (1, 2):
        run(home, number, name="other")
    run(home, 2)
    other.close()
    proposal = mend(home)
    assert [edit.file.name for edit in proposal.edits] == ["shop.yaml" if clash else "_cart.yaml"]
    assert ("would misread 1 other site" if clash else "holds on 1 other site") in proposal.evidence
    home.run(2)
    assert home.prices(2) == PRICES


def test_a_replay_with_a_mended_link_rule_takes_false_removals_back(shop, home):
    shop.routes["/list"] = links(f"/p/{n}" for n in range(17)) + "".join(
        f'<a class="new" href="/p/{n}">' for n in (17, 18, 19)
    )
    home.run(2)
    assert len(home.changes(2)) == 3
    mend(home)
    home.run(9, on=2)
    assert home.changes(2) == []


def test_a_field_of_rows_is_mended(shop, home):
    def table(name):
        return "".join(f'<li><h1>Item {n}</h1><b class="{name}">${p}</b></li>' for n, p in PRICES.items())

    home.write(shop.site(rows={"css": "li"}, key="title", links=None))
    for number, name in ((2, "price"), (3, "cost")):
        shop.routes = {"/list": table(name)}
        run(home, number)
    save(propose(home, "shop", day(3), day(2)).edits)
    home.sites = type(home.sites)(home.settings.sites)
    home.run(3)
    assert home.prices(3) == PRICES


def test_the_nightly_alert_carries_a_proposal_and_applies_nothing(shop, home):
    redesign(shop, '<p class="cost">${price}</p>')
    run(home, 2)
    list(CheckRunner(home).run(["shop"]))
    attach_proposals(home, [("shop", day(2))])
    (red,) = red_sites(home, [("shop", day(2))], str)
    assert (
        "agrees with 2025-05-01 on 20 of 20 items" in red.repair and ".cost" in home.rows("incidents")[0].proposal_diff
    )
    assert ".cost" not in home.sites.file("shop").read_text()


def test_a_file_that_someone_changed_meanwhile_is_not_overwritten(shop, home):
    redesign(shop, '<p class="cost">${price}</p>')
    run(home, 2)
    proposal = propose(home, "shop")
    home.write(shop.site(timezone="Asia/Tokyo"))
    with pytest.raises(UsageError, match="changed meanwhile"):
        save(proposal.edits)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  a: //b   # why\n", "  a: {css: i}   # why\n"),
        ("  a: {regex: x, xpath: //b, type: date}\n", "  a: {css: i, type: date}\n"),
        ("  a: {xpath: //b, regex: x}\n", "  a: {css: i}\n"),
        (
            "  a:\n    # why\n    label: 品番\n    regex: x\n    type: date\n",
            "  a:\n    # why\n    css: i\n    type: date\n",
        ),
        ("  a:\n    first_of:\n      - //b  # old\n      - //u\n", "  a:\n    # old\n    css: i\n"),
        ("  a:\n    type: date  # why\n", "  a:\n    type: date  # why\n    css: i\n"),
    ],
)
def test_an_edit_keeps_comments_and_layout(before, after, newline):
    before, after = (f"# top\nfields:\n{text}\n  # next\n  z: //z\n".replace("\n", newline) for text in (before, after))
    assert with_rule(before, ("fields", "a"), {"css": "i"}, ["regex"], flow_text) == after
