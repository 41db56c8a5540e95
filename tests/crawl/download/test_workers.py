import threading
import time

import pytest

from teiten.crawl.download.workers import work_through


def within_seconds():
    deadline = time.monotonic() + 5

    def tick():
        assert time.monotonic() < deadline, "the threads wait for each other"

    return tick


def test_an_error_in_reading_the_jobs_is_raised():
    def jobs():
        yield 1
        raise ValueError("unreadable")

    with pytest.raises(ValueError, match="unreadable"):
        work_through(jobs(), lambda _: None, 3, threading.Event(), within_seconds())


def test_an_error_in_finding_work_for_an_idle_thread_is_raised():
    stop = threading.Event()

    def meanwhile():
        raise ValueError("unreadable")

    with pytest.raises(ValueError, match="unreadable"):
        work_through([1], lambda _: stop.wait(3) and None, 2, stop, within_seconds(), meanwhile)
