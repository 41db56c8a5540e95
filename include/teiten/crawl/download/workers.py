"""Works through a queue on several threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import copy_context
from functools import partial
from itertools import islice
from typing import TypeVar

from teiten.crawl.download.one_core import OneCore
from teiten.net.errors import StoppedError

Job = TypeVar("Job")
TICK = 0.2


def work_through(
    jobs: Iterable[Job],
    work: Callable[[Job], Iterable[Job] | None],
    threads: int,
    stop: threading.Event,
    tick: Callable[[], None],
    meanwhile: Callable[[], Callable[[], None] | None] = lambda: None,
    on_one_core: Callable[[], bool] = lambda: False,
) -> None:
    """`work` may return more jobs. An error on any thread sets `stop`, which leaves the rest undone, and is raised.

    While the queue is empty and a job may yet add to it, a thread takes what `meanwhile` has for it.
    """
    given, changed = iter(jobs), threading.Condition()
    queue = deque(islice(given, 1))
    errors: list[BaseException] = []
    busy, core = 0, OneCore()

    def take_jobs() -> None:
        nonlocal busy
        while True:
            with changed:
                aside = None
                while busy and not (queue or stop.is_set() or (aside := meanwhile())):
                    changed.wait()
                if not (queue or aside) or stop.is_set():
                    return
                task = aside or partial(work, queue.popleft())
                busy += not aside
                queue.extendleft(islice(given, 1))
            core.follow()
            try:
                more = task()
            except StoppedError:
                more = None
            with changed:
                queue.extend(more or ())
                busy -= not aside
                changed.notify_all()

    def worker() -> None:
        try:
            take_jobs()
        except BaseException as error:  # noqa: BLE001 - raised again on the calling thread
            errors.append(error)
            stop.set()
        with changed:
            changed.notify_all()

    pool = [threading.Thread(target=copy_context().run, args=(worker,), daemon=True) for _ in range(threads)]
    core.choose(on_one_core())
    try:
        with changed:  # no work yet, which would draw this out: Ctrl-C within start() can end in a RuntimeError
            for thread in pool:
                thread.start()
        for thread in pool:
            while thread.is_alive():
                thread.join(TICK)
                tick()
                core.choose(on_one_core())
    except BaseException:  # Ctrl-C, or Airflow's time-out
        stop.set()
        raise
    if errors:
        raise errors[0]
