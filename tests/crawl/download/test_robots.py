from contextlib import closing

import pytest

from teiten.crawl.download.robots import Robots
from teiten.model import Response
from teiten.net.errors import RefusedError
from tests.crawl.download.test_fetcher import get
from tests.shop import Answer, Shop

AGENT = "teiten/0.2 (daily shop monitor)"


def allows(text, agent=AGENT):
    return Robots(Response("http://shop.example/robots.txt", 200, "", {}, b"", text.encode()), agent).allow("/p/1")


@pytest.mark.parametrize(
    ("name", "ours"),
    [("teiten", True), ("TEITEN/2.0", True), ("*", True), ("Monitor", False), ("tei", False), ("teitenbot", False)],
)
def test_a_group_is_matched_by_the_product_token_alone(name, ours):
    assert allows(f"User-agent: {name}\nDisallow: /") != ours


def test_the_token_of_a_browser_like_agent_follows_compatible():
    agent = "Mozilla/5.0 (compatible; AcmeBot/1.0; +https://acme.example)"
    assert not allows("User-agent: acmebot\nDisallow: /", agent) and allows("User-agent: Mozilla\nDisallow: /", agent)


@pytest.mark.parametrize("end", ["\r", "\r\n", "\n" * 50_000], ids=["cr", "crlf", "blank lines"])
def test_any_line_end_will_do(end):
    assert not allows(end.join(["\ufeffUser-agent: *", "Disallow: /p", ""]))


def test_a_file_that_redirects_to_another_host_is_obeyed(shop):
    with closing(Shop()) as other:
        other.routes["/rules.txt"] = "User-agent: *\nDisallow: /p"
        shop.routes["/robots.txt"] = Answer(status=301, headers={"Location": f"{other.url}/rules.txt"})
        with pytest.raises(RefusedError, match=r"robots\.txt forbids"):
            get(shop, "/p/1")
    assert shop.paths() == ["/robots.txt"]
