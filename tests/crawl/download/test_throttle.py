"""The pace, on a clock that moves only while the throttle waits."""

from types import SimpleNamespace

import pytest

from teiten.crawl.download import throttle
from teiten.model import Response


class Clock:
    now = 0.0

    def wait(self, seconds):
        self.now += max(seconds, 1e-6)

    def is_set(self):
        return False


@pytest.fixture
def crawl(monkeypatch):
    """Returns the seconds that 2,000 pages take, and how many requests were refused."""
    clock = Clock()
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def run(status_of):
        paced, refused = throttle.Throttle(1, clock), 0
        for page in range(2000):
            for attempt in range(10):
                paced.wait()
                paced.note(Response("", status := status_of(page, attempt, clock.now), "", {}, b"", b""))
                if status == 200:
                    break
                refused += 1
        return clock.now, refused

    return run


def test_slowing_that_does_not_help_is_given_up(crawl):
    seconds, refused = crawl(lambda page, attempt, now: 503 if page % 4 == 0 and not attempt else 200)
    assert refused == 500 and seconds < 1.2 * 2500


def test_slowing_that_helps_is_kept(crawl):
    served = [-9.0]

    def one_in_three_seconds(page, attempt, now):
        if now - served[-1] < 3:
            return 429
        served.append(now)
        return 200

    seconds, refused = crawl(one_in_three_seconds)
    assert len(served) == 2001 and refused < 400 and seconds < 2 * 6000
