import os
import threading

import pytest

from teiten.crawl.download.workers import work_through


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux can")
@pytest.mark.parametrize("wanted", [True, False])
def test_only_the_crawl_s_own_threads_are_kept_to_one_core(wanted):
    every, seen = os.sched_getaffinity(0), set()

    def work(_):
        seen.add(len(os.sched_getaffinity(0)))

    work_through(range(20), work, 3, threading.Event(), lambda: None, on_one_core=lambda: wanted)
    assert seen == {1 if wanted else len(every)} and os.sched_getaffinity(0) == every
