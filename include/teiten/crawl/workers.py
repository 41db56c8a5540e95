"""Works through a queue on several threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextvars import copy_context
from typing import TypeVar

from teiten.crawl.failure import StoppedError

Job = TypeVar("Job")
TICK = 0.2


def work_through(
    jobs: Iterable[Job],
    work: Callable[[Job], Iterable[Job] | None],
    threads: int,
    stop: threading.Event,
    tick: Callable[[], None],
) -> None:
    """`work` may return more jobs. An error on any thread sets `stop`, which leaves the rest undone, and is raised."""
    queue, changed = deque(jobs), threading.Condition()
    errors: list[BaseException] = []
    busy = 0

    def worker() -> None:
        nonlocal busy
        while True:
            with changed:
                while busy and not queue:
                    changed.wait()
                if not queue or stop.is_set():
                    changed.notify_all()
                    return
                job, busy = queue.popleft(), busy + 1
            more = None
            try:
                more = work(job)
            except StoppedError:
                pass
            except BaseException as error:  # noqa: BLE001 - raised again on the calling thread
                errors.append(error)
                stop.set()
            with changed:
                queue.extend(more or ())
                busy -= 1
                changed.notify_all()

    pool = [threading.Thread(target=copy_context().run, args=(worker,), daemon=True) for _ in range(threads)]
    try:
        for thread in pool:
            thread.start()
        for thread in pool:
            while thread.is_alive():
                thread.join(TICK)
                tick()
    except BaseException:  # Ctrl-C, or Airflow's time-out
        stop.set()
        raise
    if errors:
        raise errors[0]
