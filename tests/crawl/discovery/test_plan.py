"""Lists that move while they are read: what is on sale stays, and what has left is removed."""

import random
from contextlib import suppress

import pytest

from teiten.archive.day import ArchivedDay
from teiten.errors import CrawlError, NothingArchivedError, ParseError
from teiten.monitoring.verdicts import CheckRunner
from teiten.pipeline.fetch import fetch
from teiten.publishing.exports import export_changes
from tests.home import Home, day
from tests.moving_shop import KINDS, MovingShop
from tests.shop import Answer, links

STOCK = set(range(23))
every_kind = pytest.mark.parametrize("kind", KINDS)


def began(shop, home, kind, stock=STOCK, **site):
    moving = MovingShop(shop, kind, sorted(stock))
    home.write(moving.site(**site))
    home.run(1)
    assert held(home) == set(stock)
    return moving


def held(home, on=None):
    return set(home.prices(on))


@every_kind
def test_an_item_that_slides_to_a_page_already_read_stays_and_the_sold_one_goes(shop, home, kind):
    moving = began(shop, home, kind)
    moving.on_page(2, lambda: moving.stock.remove(0))
    home.run(2)
    assert held(home) >= STOCK - {0}
    home.run(3)
    assert held(home) == STOCK - {0}


@every_kind
def test_a_second_read_is_made_only_when_an_item_is_missing(shop, home, kind):
    moving = began(shop, home, kind)
    shop.reset()
    home.run(2)
    assert len(shop.paths("/list")) == len(set(shop.paths("/list")))
    moving.stock.remove(7)
    moving.before = lambda visit: visit.path == "/p/7" and Answer(status=500)
    assert "a second time" in home.run(3)["fetch"].summary
    assert [(row["kind"], row["reason"]) for row in export_changes(home, "shop", [day(3)]).rows] == [
        ("removed", "no longer listed")
    ]


@every_kind
def test_an_unstable_order_removes_nothing(shop, home, kind):
    moving, chance = began(shop, home, kind), random.Random(1)
    moving.before = lambda visit: moving.page_of(visit) and chance.shuffle(moving.stock)
    for number in (2, 3):
        assert "twice" in home.run(number)["fetch"].summary
        assert held(home) == STOCK


@pytest.mark.parametrize("kind", ["numbered", "rows"])
@pytest.mark.parametrize(
    "refusal",
    [*(Answer(status=n) for n in (400, 403, 404)), Answer('{"error": "Too deep"}'), Answer('{"rows": []}')],
    ids=["400", "403", "404", "error", "empty"],
)
def test_items_that_new_ones_push_past_the_shops_paging_limit_stay(shop, home, kind, refusal):
    if kind == "numbered" and refusal.status == 200:
        refusal = Answer(refusal.body, headers={"Content-Type": "application/json"})
    moving = began(shop, home, kind, range(20))
    moving.before = lambda visit: (moving.page_of(visit) or 0) > 4 and refusal
    moving.stock[:0] = [100, 101]
    for number in (2, 3):
        home.run(number)
        assert held(home) == set(moving.stock)


@every_kind
@pytest.mark.parametrize("again", [{}, {"new_pass": "evening"}], ids=["retry", "pass"])
def test_pages_from_two_moments_remove_nothing_that_is_on_sale(shop, home, kind, again):
    moving = began(shop, home, kind)
    moving.before = lambda visit: moving.page_of(visit) == 3 and Answer(status=500)
    home.run(2)
    del moving.stock[:2]
    moving.before = lambda visit: again and moving.page_of(visit) == 2 and Answer(status=500)
    home.run(2, **again)
    assert held(home) >= set(moving.stock)
    moving.before = lambda visit: None
    home.run(3)
    assert held(home) == set(moving.stock)


def test_two_lists_that_share_their_first_pages_are_each_read_to_the_end(shop, home):
    shop.sell(dict.fromkeys(range(14), 1))
    for name, last in (("all", 12), ("new", 13)):
        shop.routes |= {f"/{name}/{n + 1}": links([f"/p/{n}"]) for n in range(12)}
        shop.routes[f"/{name}/13"] = links([f"/p/{last}"])
    home.write(shop.site(start=[shop.url + "/all/{page}", shop.url + "/new/{page}"]))
    for number in (1, 2):
        home.run(number)
        assert held(home) == set(range(14))


def test_one_unsteady_category_does_not_hold_back_another(shop, home):
    shop.sell(dict.fromkeys(range(8), 1))
    shop.routes |= {"/list": links([], "/hats") + links([], "/mugs")}
    shop.routes |= {"/hats": links(f"/p/{n}" for n in range(4)), "/mugs": links(f"/p/{n}" for n in range(4, 8))}
    home.write(shop.site())
    home.run(1)
    shop.routes |= {"/hats": Answer(status=500), "/mugs": links(f"/p/{n}" for n in range(4, 7))}
    home.run(2)
    assert home.changes(2) == [("7", "removed")]


@pytest.mark.parametrize("kind", ["rows", "cursor"])
@pytest.mark.parametrize(
    "reply", ['{"rows": [{"name": "Item 5", "pri', '<br /><b>Warning</b>: Undefined index<br />{"rows": []}']
)
def test_a_reply_that_cannot_be_read_is_a_failure_and_never_the_end(shop, home, kind, reply):
    moving = began(shop, home, kind)
    broken = Answer(reply, headers={"Content-Type": "application/json"})
    moving.before = lambda visit: moving.page_of(visit) == 2 and broken
    for number in range(2, 11):
        assert "The lists were not read in full" in home.run(number)["fetch"].summary
    assert held(home) == STOCK
    ((url, message),) = {(row.url, row.message) for row in home.rows("page_log", day=day(10))}
    assert url.endswith("=2") and "JSON" in message


@pytest.mark.parametrize(
    ("kind", "rule"),
    [("links", {"css": "#total"}), ("rows", {"json": "total"}), ("cursor", {"header": "x-total"})],
    ids=["text", "json", "header"],
)
def test_a_list_that_newly_falls_short_of_its_total_removes_nothing(shop, home, kind, rule):
    moving = began(shop, home, kind, total=rule)
    moving.total, gone = 23, moving.stock.pop(3)
    moving.before = lambda visit: visit.path == f"/p/{gone}" and Answer(status=500)
    assert "gave 22 of the 23 items that it states" in home.run(2)["fetch"].summary
    home.run(3)
    assert held(home) == STOCK
    moving.total = None
    home.run(4)
    assert held(home) == STOCK - {gone}


def test_a_total_that_was_always_too_high_holds_no_removal_back(shop, home):
    moving = MovingShop(shop, "rows", STOCK)
    moving.before = lambda visit: setattr(moving, "total", len(moving.stock) + 2)
    home.write(moving.site(total={"json": "total"}))
    home.run(1), home.run(2)
    moving.stock.remove(3)
    home.run(3)
    assert held(home) == STOCK - {3}


def test_health_alerts_when_lists_fall_far_short_of_their_totals(shop, home):
    moving = MovingShop(shop, "links", STOCK)
    moving.total = 1204
    home.write(moving.site(total={"css": "#total"}))
    home.run(1)
    list(CheckRunner(home).run(["shop"]))
    (verdict,) = home.rows("verdicts", check_name="pages")
    assert verdict.status == "alert" and "gave 23 of the 1,204 that it states" in verdict.detail


def test_a_mended_link_rule_corrects_the_plan_on_a_replay(shop, home):
    def listing(sale):
        return links(f"/p/{n}" for n in range(9) if n != sale) + f'<a class="product sale" href="/p/{sale}">more</a>'

    shop.sell(dict.fromkeys(range(9), 1))
    home.write(shop.site(links={"items": "//a[@class='product']"}))
    home.run(1)
    shop.routes["/list"] = listing(4)
    home.run(2)
    assert home.changes(2) == [("4", "removed")]
    home.write(shop.site())
    home.run(5, on=2)
    assert home.changes(2) == [] and len(held(home, 2)) == 9


def test_a_link_on_which_item_pattern_times_out_costs_only_itself(shop, home):
    shop.sell({1: 1, 2: 2})
    shop.routes["/list"] = links(["/p/1", f"/{'a' * 60}!", "/p/2"])
    home.write(shop.site(links={"items": "//a", "item_pattern": r"/p/\d|/(a|aa)+$"}))
    assert "links.item_pattern" in home.run()["fetch"].summary
    assert home.prices() == {1: 1, 2: 2}


def test_the_plan_is_archived_with_the_second_reads(shop, home):
    moving = began(shop, home, "cursor")
    moving.stock.remove(7)
    home.run(2)
    capture = ArchivedDay(home.archive, "shop", day(2)).committed()
    assert [entry.role for entry in capture.entries()].count("second") == 5
    assert capture.plan.confirmed and len(capture.plan.left()) == 1


class Weather:
    """Sells, adds and fails at random before any request, and notes which items were ever off sale."""

    def __init__(self, moving, seed):
        self.moving, self.chance, self.sold, self.added, self.down = moving, random.Random(seed), set(), 100, 0

    def __call__(self, visit):
        chance, stock = self.chance, self.moving.stock
        restless = 0.15 if self.moving.page_of(visit) else 0.01
        if chance.random() < restless and len(stock) > 29:  # far fewer would wait for a person
            self.sold.add(stock.pop(chance.randrange(len(stock))))
        if chance.random() < restless and len(stock) < 35:
            self.added += 1
            stock.insert(chance.randrange(len(stock)), self.added)
        if not self.down and chance.random() < restless / 2:
            self.down = chance.choice([1, 2, 3, 40])
        if not self.down:
            return None
        self.down -= 1
        cut = Answer('{"rows": [{', headers={"Content-Type": "application/json"})
        return chance.choice([Answer(status=500), *[cut] * (self.moving.kind in ("rows", "cursor"))])


@every_kind
@pytest.mark.parametrize("seed", range(3))
def test_nothing_on_sale_is_ever_removed_and_two_calm_days_give_the_shops_items(shop, home, tmp_path, kind, seed):
    moving = began(shop, home, kind, range(32), fetch={"concurrency": 1, "retry": {"attempts": 1}})
    moving.before = weather = Weather(moving, f"{kind}{seed}")
    for home.number in range(2, 7):
        for turn in range(weather.chance.randint(1, 3)):
            token = weather.chance.choice([None, f"pass {turn}"])
            with suppress(CrawlError, ParseError):
                home.run(new_pass=token) if turn % 2 == 0 else fetch(
                    home, home.site(), day(home.number), new_pass=token
                )
            removed = {int(row.title.split()[1]) for row in home.rows("spans") if row.removed_on}
            assert removed <= weather.sold
        weather.down = 0
    moving.before = lambda visit: None
    home.run(7), home.run(8)
    assert held(home) == set(moving.stock)

    def replayed(order):
        with Home(home.folder, TEITEN_DATABASE=f"sqlite:///{tmp_path}/{len(order)}.db") as other:
            for number in order:
                with suppress(NothingArchivedError, ParseError):
                    other.run(20, on=number)
            return held(other), [other.changes(number) for number in range(1, 9)]

    in_order = replayed(range(1, 9))
    assert in_order[0] >= held(home) and replayed(weather.chance.sample([*range(1, 9), 4], 9)) == in_order


def test_removals_that_had_to_wait_do_not_make_a_steady_shop_look_far_smaller(shop, home):
    moving = began(shop, home, "cursor")
    moving.before = lambda visit: moving.page_of(visit) == 5 and Answer(status=500)
    for number in range(2, 8):
        moving.stock[:4] = range(number * 100, number * 100 + 4)
        home.run(number)
    moving.before = lambda visit: None
    home.run(8)
    assert held(home) == set(moving.stock)


def test_broken_replies_of_a_past_day_are_not_put_down_to_the_rules(shop, home):
    moving = began(shop, home, "cursor")
    moving.before = lambda visit: moving.page_of(visit) and Answer('{"rows": [', headers={"X-Time": visit.time})
    with suppress(CrawlError, ParseError):
        home.run(2)
    moving.before = lambda visit: None
    home.run(3)
    with pytest.raises(ParseError, match="not valid JSON") as failure:
        home.run(5, on=2)
    assert "until" not in str(failure.value)


@every_kind
def test_a_later_pass_whose_list_fails_takes_nothing_from_the_day(shop, home, kind):
    moving = began(shop, home, kind)
    moving.stock.remove(7)
    home.run(2)
    moving.before = lambda visit: moving.page_of(visit) == 2 and Answer(status=500)
    home.run(2, new_pass="evening")
    assert held(home) == STOCK - {7}


@every_kind
def test_a_later_pass_that_finds_the_shop_down_leaves_the_day_complete(shop, home, kind):
    moving = began(shop, home, kind)
    moving.stock.remove(7)
    home.run(2)
    moving.before = lambda _: Answer(status=503)
    with pytest.raises(CrawlError):
        home.run(2, new_pass="evening")
    assert "not read in full" not in home.run(4, on=2)["fetch"].summary
    assert held(home) == STOCK - {7} and home.rows("days", day=day(2))[0].complete


def test_a_lost_next_link_removes_nothing_also_when_few_items_lie_behind_it(shop, home):
    moving = began(shop, home, "links")
    moving.before = lambda visit: moving.page_of(visit) == 4 and links(f"/p/{n}" for n in moving.stock[15:20])
    for number in (2, 3, 4):
        assert "ends on a full page and has lost its last item" in home.run(number)["fetch"].summary
        assert held(home) == set(moving.stock)
        moving.stock.insert(0, 100 + number)


@pytest.mark.parametrize("end", [Answer(status=400), None], ids=["refusal", "empty"])
def test_a_list_that_shrinks_to_full_pages_loses_the_item_that_left(shop, home, end):
    moving = began(shop, home, "rows", range(21))
    moving.stock.remove(3)
    moving.before = lambda visit: (moving.page_of(visit) or 0) > 4 and end
    home.run(2)
    assert "failed" not in home.run(3)["fetch"].summary
    assert held(home) == set(moving.stock)


def test_a_pinned_item_holds_no_removal_back_where_the_total_is_met(shop, home):
    moving = MovingShop(shop, "rows", [17, *STOCK])
    moving.before = lambda visit: setattr(moving, "total", len(set(moving.stock)))
    home.write(moving.site(total={"json": "total"}))
    home.run(1)
    moving.stock.remove(3)
    home.run(2)
    assert held(home) == STOCK - {3}


def test_a_total_that_is_not_found_is_reported(shop, home):
    began(shop, home, "links", total={"css": "#totl"})
    assert "links.total finds no number" in home.run(2)["fetch"].summary
