"""Lets Airflow's components share one SQLite file. Only `teiten up` uses it.

As Airflow comes, a backfill that meets a lock answers 503 and deletes the runs that it had taken over.
"""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, Engine, event, func, select
from sqlalchemy.exc import PendingRollbackError
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified, get_history
from sqlalchemy.orm.exc import ObjectDeletedError, StaleDataError
from starlette.types import ASGIApp, Receive, Scope, Send

log = logging.getLogger(__name__)
# Plugins are left out: teiten's pages call the REST API from inside a POST.
AIRFLOWS_OWN = ("/api/v2/", "/execution/", "/ui/")


def lock_before_savepoints(engine: Engine) -> None:
    """A backfill reads each day inside a SAVEPOINT and then writes it. SQLite fails such a write at once if another
    process has written since the read, so the write lock is taken first.

    Taking it for every transaction would deadlock, since a request may hold two sessions.
    """

    @event.listens_for(engine, "savepoint")
    def begin(connection: Connection, _name: str | None) -> None:
        driver = connection.connection.driver_connection
        if driver and not driver.in_transaction:
            driver.execute("BEGIN IMMEDIATE")


def write_cleared_states(task_instance: type) -> None:
    """A clear gives a task a new id, and writes its state only if that differs from what it read. A task that was
    queued meanwhile would stay queued under an id that no worker has, and then wait out a retry's delay.
    """

    @event.listens_for(task_instance, "before_update")
    def with_state(_mapper: object, _connection: Connection, task: Any) -> None:
        if get_history(task, "id").has_changes() and task.state is None:
            flag_modified(task, "state")


def survive_replaced_rows(scheduler: type) -> None:
    """The scheduler locks the rows that it reads, which SQLite cannot do, and ends if a backfill or a clear replaces
    them before it writes. Such a turn of its loop is undone instead, and the next one reads the new rows.

    Taking the write lock before each read would keep every click and task waiting.
    """

    def surviving(step: Callable[..., int]) -> Callable[..., int]:
        def turn(self: object, session: Session, **options: object) -> int:
            try:
                done = step(self, session=session, **options)
                session.flush()
            except (StaleDataError, ObjectDeletedError, PendingRollbackError) as error:
                session.rollback()
                log.warning("Rows changed while they were being scheduled, and are read again: %s", error)
                return 0
            return done

        return turn

    for name, wrap in (
        ("_do_scheduling", surviving),
        ("_process_executor_events", surviving),
        ("_executable_task_instances_to_queued", _checking_ids),
    ):
        setattr(scheduler, name, wrap(getattr(scheduler, name)))


def _checking_ids(queue: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    """A clear gives a task a new id. Sent to a worker by its old one, it would fail, and wait out a retry's delay."""

    def checked(self: object, max_tis: int, session: Session) -> list[Any]:
        if tasks := queue(self, max_tis, session=session):  # which has taken the write lock
            ids = type(tasks[0]).id
            if session.scalar(select(func.count()).where(ids.in_([task.id for task in tasks]))) != len(tasks):
                raise StaleDataError("a task was cleared while it was being queued")
        return tasks

    return checked


class OneWriteAtATime:
    """ASGI middleware, for an API server with one worker.

    Airflow commits its audit log on the event loop. If that waits for another request's lock, which only the event
    loop can release, the whole API stands still.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._turn = app, asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        prefix = scope.get("root_path", "").rstrip("/")  # behind a proxy, a path may come with it or without
        own = (*AIRFLOWS_OWN, *(prefix + one for one in AIRFLOWS_OWN))
        if scope["type"] == "http" and scope["method"] != "GET" and scope["path"].startswith(own):
            async with self._turn:
                await self._app(scope, receive, send)
        else:
            await self._app(scope, receive, send)
