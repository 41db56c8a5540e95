import gzip
import threading
from itertools import pairwise

import pytest

from teiten.config.fetch import Fetch, Retry
from teiten.crawl.download.backoff import backoff
from teiten.crawl.download.fetcher import Fetcher
from teiten.crawl.download.workers import work_through
from teiten.model import Request
from teiten.net.errors import RefusedError, RequestError
from teiten.page.scope import CrawlScope
from tests.shop import Answer


def fetcher_for(shop, **settings):
    return Fetcher(Fetch(**{"delay": 0, "retry": {"attempts": 3, "first": 0.01}} | settings), CrawlScope([shop.url]))


def get(shop, path, **settings):
    with fetcher_for(shop, **settings) as fetcher:
        return fetcher.get(Request(shop.url + path))


@pytest.mark.parametrize(
    ("strategy", "waits"), [("exponential", [1, 3, 9, 10]), ("linear", [1, 2, 3, 4]), ("fixed", [1, 1, 1, 1])]
)
def test_backoff_grows_by_its_strategy_up_to_the_cap(strategy, waits):
    retry = Retry(strategy=strategy, first=1, multiplier=3, cap=10, jitter=False)
    assert [backoff(retry, failures) for failures in range(1, 5)] == waits


def test_jitter_spreads_waits_and_keeps_the_cap():
    waits = {backoff(Retry(first=8, cap=10), 2) for _ in range(50)}
    assert len(waits) > 40 and min(waits) >= 5 and max(waits) <= 10


@pytest.mark.parametrize(("status", "asked"), [(500, 3), (503, 3), (408, 3), (429, 3), (403, 1), (404, 1)])
def test_only_passing_failures_are_retried(shop, status, asked):
    shop.routes["/p"] = Answer(status=status)
    with fetcher_for(shop) as fetcher:
        assert fetcher.get(Request(f"{shop.url}/p")).status == status
    assert len(shop.paths("/p")) == asked
    assert fetcher.polite_client.retries == ({str(status): 2} if asked > 1 else {})


def test_retries_wait_at_least_their_backoff(shop):
    shop.routes["/p"] = lambda visit: Answer(status=503) if visit.count < 3 else "here"
    assert get(shop, "/p", retry={"first": 0.1, "jitter": False}).content == b"here"
    first, second = (b.time - a.time for a, b in pairwise(shop.visits[1:]))
    assert first >= 0.1 and second >= 0.2


def test_the_user_agent_says_who_we_are(shop):
    get(shop, "/p")
    get(shop, "/p", user_agent="acme-prices/1 (data@acme.example)")
    agents = [visit.headers["User-Agent"] for visit in shop.visits]
    assert agents[0].startswith("teiten/") and agents[-1] == "acme-prices/1 (data@acme.example)"


def test_the_body_is_kept_as_it_came(shop):
    wire = gzip.compress(b"page")
    shop.routes["/p"] = Answer(wire, headers={"Content-Encoding": "gzip"})
    response = get(shop, "/p")
    assert (response.wire, response.content) == (wire, b"page")


def test_robots_txt_is_read_once_and_its_group_for_us_counts(shop):
    shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /\n\nUser-agent: teiten\nDisallow: /private"
    with fetcher_for(shop) as fetcher:
        fetcher.get(Request(f"{shop.url}/open"))
        with pytest.raises(RefusedError, match=r"robots\.txt forbids"):
            fetcher.get(Request(f"{shop.url}/private/1"))
    assert shop.paths() == ["/robots.txt", "/open"]


def test_nothing_is_asked_for_while_robots_txt_fails(shop):
    shop.routes["/robots.txt"] = Answer(status=503)
    with pytest.raises(RequestError, match=r"robots\.txt cannot be read"):
        get(shop, "/p")
    assert set(shop.paths()) == {"/robots.txt"}


def test_the_delay_holds_across_threads(shop):
    with fetcher_for(shop, delay=0.05) as fetcher:
        requests = [Request(f"{shop.url}/p/{n}") for n in range(8)]
        work_through(requests, lambda request: fetcher.get(request) and None, 4, fetcher.stop, lambda: None)
    assert shop.visits[-1].time - shop.visits[0].time >= 0.05 * 7


def test_requests_run_side_by_side(shop):
    together = threading.Barrier(4, timeout=20)
    shop.fallback = lambda visit: str(together.wait()) if visit.path.startswith("/p") else Answer(status=404)
    statuses = []
    with fetcher_for(shop) as fetcher:
        requests = [Request(f"{shop.url}/p/{n}") for n in range(8)]
        work_through(requests, lambda one: statuses.append(fetcher.get(one).status), 4, fetcher.stop, lambda: None)
    assert statuses == [200] * 8


def test_an_interruption_leaves_the_queue_undone():
    stop, done = threading.Event(), []

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work_through(range(100), lambda job: stop.wait() and done.append(job), 2, stop, interrupt)
    assert stop.is_set() and len(done) <= 2
