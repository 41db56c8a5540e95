import json

import pytest

from teiten.errors import DeliveryError, SiteFileError
from teiten.publishing.comparisons import compare_and_tell
from teiten.publishing.news_digest import send_news_digest
from teiten.publishing.publish import publish
from tests.home import day
from tests.market.shops import offer, sell
from tests.shop import Answer

BEFORE = [offer(n, 100, sale_price="") for n in range(5)]
AFTER = [offer(0, 100, False), offer(1, 104), offer(2, 120), offer(3, 100, sale_price=95), offer(4, 100, sale_price=50)]


def heard(hook):
    lines = [line for visit in hook.visits for line in json.loads(visit.body)["message"].splitlines()]
    hook.reset()
    return [line for line in lines if line[:1].strip()]


@pytest.mark.parametrize(
    ("watch", "lines"),
    [
        ({"when": "out_of_stock"}, ["- Pot 0: out of stock"]),
        ({"when": "price_rises", "by": "10%"}, ["- Pot 2: price 100 USD → 120 USD"]),
        ({"when": "goes_on_sale", "by": "10%"}, ["- Pot 4: on sale at 50 USD, down from 100 USD"]),
    ],
)
def test_what_each_watch_tells(home, hook, watch, lines):
    for number, rows in enumerate((BEFORE, AFTER, AFTER), 1):
        sell(home, "a", rows, on=number, watches=watch | {"channels": hook.address})
        publish(home, home.site("a"), day(number))
    assert heard(hook) == lines


def test_one_digest_has_every_shops_news_and_catches_up_after_an_outage(home, hook):
    def night(number, rows):
        for name, its_rows in (("a", rows), ("b", rows), ("ours", BEFORE[4:])):
            own = {"rivals": "a", "watches": {"when": "undercut", "digest": True}} if name == "ours" else {}
            sell(home, name, its_rows, on=number, **own)
            publish(home, home.site(name), day(number))
        compare_and_tell(home, "ours")
        assert not hook.visits
        send_news_digest(home, home.sites.chosen(None))

    home.write({"alerts": {"channels": hook.address}, "watches": {"when": "out_of_stock", "digest": True}}, "_defaults")
    night(1, BEFORE)
    routes, hook.routes, hook.fallback, usual = hook.routes, {}, Answer("", 500), hook.fallback
    with pytest.raises(DeliveryError):
        night(2, AFTER)
    hook.routes, hook.fallback = routes, usual
    hook.reset()
    night(3, AFTER)
    assert len(hook.visits) == 1 and heard(hook) == [
        *("news of 1 item at a on 2025-05-03", "- Pot 0: out of stock"),
        *("news of 1 item at b on 2025-05-03", "- Pot 0: out of stock"),
        *("1 item of ours newly undercut", "- Pot 4: 50 USD at a, 50.0% below our 100 USD"),
    ]
    night(4, AFTER)
    assert not hook.visits


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"watches": {"when": "undercut"}}, "undercut needs rivals"),
        ({"watches": {"when": "goes_on_sale"}}, "goes_on_sale needs the field list_price"),
        ({"rates": {"EUR": "1,08"}}, "as in EUR: 1.08 USD"),
    ],
)
def test_a_mistake_is_named(home, shop, keys, said):
    home.write(shop.site(**keys))
    with pytest.raises(SiteFileError, match=said):
        home.site()
