import json
from decimal import Decimal
from functools import cache
from math import prod
from random import Random

import pytest

from teiten.market.refresh import refresh
from teiten.publishing.comparisons import compare_and_tell
from tests.home import Home, day
from tests.market.shops import compared, offer, sell

DAYS, ITEMS, RATE = 24, 14, Decimal("1.25")


def live(home, seed):
    """Prices move, items sell out, leave and return, one shop lists some twice, and one is down for over a week."""
    rng = Random(seed)
    prices = {name: {n: rng.randint(8, 12) for n in range(ITEMS)} for name in ("ours", "a", "b")}
    for number in range(1, DAYS + 1):
        for name, own in prices.items():
            own |= {rng.randrange(ITEMS): rng.randint(8, 12) for _ in range(2)}
            if number > 1 and (rng.random() < 0.45 or (name == "b" and 6 < number < 17)):
                continue
            rows = [offer(n, price, rng.random() < 0.9) for n, price in own.items() if rng.random() < 0.93]
            rows += [offer(n, own[n + 1], id=f"again{n}") for n in range(3) if name == "a"]
            site = {"ours": {"rivals": ["a", "b"], "rates": {"EUR": "1.25 USD"}}, "b": {"currency": "EUR"}}.get(
                name, {}
            )
            sell(home, name, rows, on=number, **site if number == 1 else {})
    home.number = DAYS


def test_it_agrees_with_a_naive_computation(tmp_path, database):
    with Home(tmp_path, TEITEN_DATABASE=database) as home:
        live(home, seed=database.partition(":")[0])

        @cache
        def fresh(name, number):
            return [row["fields"] for row in home.items(number, name) if not row["stale"]]

        def naive(own, number):
            """Our price, and each rival's cheapest."""
            ours = [one["price"]["amount"] for one in fresh("ours", number) if one["gtin"] == own["gtin"]]
            theirs = {
                name: min(found)
                for name, rate in (("a", 1), ("b", RATE))
                if (
                    found := [
                        one["price"]["amount"] * rate
                        for one in fresh(name, number)
                        if one["gtin"] == own["gtin"] and one["in_stock"]
                    ]
                )
            }
            return (ours[0], theirs) if ours else (None, {})

        def undercut(own, number):
            price, theirs = naive(own, number)
            return min(theirs.values()) < price if theirs else None

        for number in (3, 9, 13, 15, 19, DAYS):
            rows, mistakes = compared(home, number)
            assert not mistakes and rows.keys() == {own["id"] for own in fresh("ours", number)}
            for own in fresh("ours", number):
                (price, theirs), row, since = naive(own, number), rows[own["id"]], number
                while since > 1 and undercut(own, since - 1) == undercut(own, number):
                    since -= 1
                best = min(sorted(theirs), key=theirs.get, default=None)
                rank = 1 + sum(one < price for one in theirs.values())
                expected = (best, price - theirs[best], rank, 1 + len(theirs), day(since)) if theirs else (None,) * 5
                assert tuple(row[name] for name in ("rival", "gap", "rank", "shops", "since")) == expected
        assert len({row["undercut"] for row in rows.values()}) > 1

        market, found, _ = refresh(home, "ours")
        names, expected = {one.id: one.name for one in market.rivals}, {}
        for number, name in ((number, name) for number in range(1, DAYS + 1) for name in "ab"):
            both = (naive(own, number) for own in fresh("ours", number))
            if ratios := [float(theirs[name] / price) for price, theirs in both if name in theirs]:
                expected[name, day(number)] = pytest.approx(100 * prod(ratios) ** (1 / len(ratios)), abs=0.051)
        assert {(names[one.other_site_id], one.day): float(one.price_index) for one in found.indexes} == expected
        with home.warehouse.reading() as connection:
            viewed = connection.exec_driver_sql("SELECT item_key, rival, gap, price_rank FROM price_comparison").all()
        assert {one[0]: tuple(one[1:]) for one in viewed} == {
            k: (r["rival"], r["gap"], r["rank"]) for k, r in rows.items()
        }


@pytest.mark.parametrize(("currency", "said"), [("EUR", "no rate from EUR to USD"), (None, "b has no currency")])
def test_a_currency_with_no_rate_is_named_and_the_other_rivals_are_compared(home, currency, said):
    sell(home, "ours", [offer(1, 10)], rivals="*")
    sell(home, "a", [offer(1, 9)])
    sell(home, "b", [offer(1, 2)], currency=currency)
    done = home.command("compare", "ours", "--undercut", "--format", "jsonl")
    assert done.returncode == 2 and said in done.stderr and json.loads(done.stdout)["rival"] == "a"


def test_a_rate_holds_in_both_directions(home):
    sell(home, "ours", [offer(1, 10)], rivals="a", rates={"usd": "150 JPY"})
    sell(home, "a", [offer(1, 1200)], currency="JPY")
    assert compared(home)[0]["n1"]["rival_price"] == {"amount": 8, "currency": "USD"}


def test_a_rival_that_is_not_read_is_marked_and_after_a_week_left_out(home):
    sell(home, "a", [offer(1, 9)])
    rows = []
    for number in (2, 3, 8):
        sell(home, "ours", [offer(1, 10)], on=number, rivals="a")
        rows.append(compared(home)[0]["n1"])
    assert [(row["rival"], row["mark"]) for row in rows] == [("a", None), ("a", "stale"), (None, None)]
    assert "a is left out, since its last good day is 2025-05-01" in home.command("compare", "ours").stderr


def test_an_undercut_is_told_once_after_the_comparison(home, hook):
    def told(number, price, in_stock=True):
        hook.reset()
        sell(home, "a", [offer(1, price, in_stock, link="https://a.example/1")], on=number)
        compare_and_tell(home, "ours")
        return [json.loads(visit.body)["message"] for visit in hook.visits]

    watch = {"when": "undercut", "by": "10%", "channels": hook.address}
    sell(home, "ours", [offer(1, 100, variant="M", link="https://ours.example/1")], rivals="a", watches=watch)
    line = "- Pot 1 (M): 80 USD at a, 20.0% below our 100 USD\n  https://ours.example/1\n  https://a.example/1"
    assert [told(1, 95), told(2, 80), told(3, 70), told(4, 70, False), told(5, 70)] == [[], [line], [], [], []]
    assert [told(6, 110), told(7, 80)] == [[], [line]]


def test_a_rival_that_has_never_loaded_is_nobodys_rival_and_stops_no_match(home):
    home.write("feed: late.csv", "late")
    sell(home, "a", [offer(1, 9)], 1)
    sell(home, "ours", [offer(1, 10), offer(2, 10)], rivals=["a", "late"])
    assert {key: row["rival"] for key, row in compared(home)[0].items()} == {"n1": "a", "n2": None}
    done = home.command("match", "ours", "--format", "jsonl")
    assert [json.loads(line)["other_site"] for line in done.stdout.splitlines()] == ["a"] and "late" in done.stderr
    assert home.command("match", "ours", "--decided").returncode == 0
