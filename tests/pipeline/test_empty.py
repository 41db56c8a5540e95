import json

import pytest

from teiten.errors import ParseError
from teiten.monitoring.verdicts import CheckRunner
from teiten.publishing.publish import publish
from tests.home import day

NOTHING = "<title>Notices</title><ul><li class=none>現在メンテナンスのお知らせはありません</li></ul>"


def serve(shop, numbers):
    rows = "".join(f'<li><a href="/n/{n}">Notice {n}</a></li>' for n in numbers)
    shop.routes = {f"/n/{n}": f"<a>Notice {n}</a>" for n in range(20)}
    shop.routes["/list"] = f"<title>Notices</title><ul>{rows}</ul>" if numbers else NOTHING


@pytest.mark.parametrize("way", ["start", "pages", "links"])
def test_the_end_and_the_return_of_notices_are_told(home, shop, hook, way):
    rules = {"links": {"items": {"css": "li a"}}} if way == "links" else {"rows": {"css": "li"}, "key": "title"}
    watches = [{"when": when, "channels": hook.address} for when in ("added", "removed")]
    site = {"pages" if way == "pages" else "start": f"{shop.url}/list", "empty": {"css": ".none"}, "watches": watches}
    home.write(site | rules | {"fields": {"title": {"css": "a"}}, "fetch": {"delay": 0}, "schedule": "0 0 * * *"})
    told = []
    for number, notices in enumerate([range(12), range(12), (), (), [3], [4]], 1):
        serve(shop, notices)
        hook.reset()
        home.run(number)
        publish(home, home.site(), day(number))
        message = "".join(json.loads(visit.body)["message"] for visit in hook.visits)
        told.append((len(home.items()), message.count(": added"), message.count(": removed")))
        assert [one.red for one in CheckRunner(home, days=lambda _: [day(home.number)]).run(["shop"])] == [[]]
    assert told == [(12, 0, 0), (12, 0, 0), (0, 0, 12), (0, 0, 0), (1, 1, 0), (1, 1, 1)]


def test_the_row_that_says_so_is_no_item(home, shop):
    site = {"pages": f"{shop.url}/list", "rows": "//tr", "key": "title", "empty": {"css": "main", "regex": "No works"}}
    home.write(site | {"fields": {"title": "./td"}, "fetch": {"delay": 0}})
    shop.routes["/list"] = "<main><table><tr><th>Area<tr><td>No works are planned</table></main>"
    assert home.run(1)["load"].figures["seen"] == 0


@pytest.mark.parametrize("page", ["<p>A new design</p>", "<p class=none hidden>None</p><div>Notice 1</div>"])
def test_a_page_that_does_not_say_so_is_not_empty(home, shop, page):
    site = {"pages": f"{shop.url}/list", "rows": {"css": "li"}, "key": "title", "empty": {"css": ".none"}}
    home.write(site | {"fields": {"title": {"css": "a"}}, "fetch": {"delay": 0}})
    serve(shop, [1])
    home.run(1)
    shop.routes["/list"] = page
    with pytest.raises(ParseError):
        home.run(2)
    assert len(home.items()) == 1
