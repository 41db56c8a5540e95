"""Waiting for a lock, and a lock in a file. Both end with their process."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)
POLL = 0.1


def wait_for_lock(name: str, take: Callable[[], object]) -> None:
    if not take():
        log.info("Waiting for another process to finish with %s.", name)
        while not take():
            time.sleep(POLL)


@contextmanager
def file_lock(path: Path, name: str) -> Iterator[None]:
    file = FileLock(path, blocking=False)

    def take() -> bool:
        with suppress(Timeout):
            file.acquire()
        return file.is_locked

    wait_for_lock(name, take)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)  # or one would stay for each site and day
        file.release()
