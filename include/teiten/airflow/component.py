"""Runs one of Airflow's components for `teiten up`: `python -m teiten.airflow.component scheduler`."""

import logging
import sys
from typing import Any

from airflow import settings
from airflow.__main__ import main
from airflow.utils.log.file_task_handler import FileTaskHandler

from teiten.airflow.sqlite import OneWriteAtATime, lock_before_savepoints, survive_replaced_rows, write_cleared_states


class LocalTaskLogs(FileTaskHandler):
    """Reads the files only. Airflow's log servers listen on every interface, so `teiten up` starts none."""

    def _read_from_logs_server(self, *_: Any, **__: Any) -> tuple[list[str], list[Any]]:
        return [], []


def run() -> None:
    engine = settings.get_engine()  # type: ignore[no-untyped-call]
    on_sqlite = engine.dialect.name == "sqlite"
    if on_sqlite:
        lock_before_savepoints(engine)
    if on_sqlite and sys.argv[1] == "scheduler":
        from airflow.jobs.scheduler_job_runner import SchedulerJobRunner

        survive_replaced_rows(SchedulerJobRunner)
    if sys.argv[1] == "api-server":
        from airflow.api_fastapi.main import app
        from airflow.models.taskinstance import TaskInstance

        if on_sqlite:
            write_cleared_states(TaskInstance)
            app.add_middleware(OneWriteAtATime)
        handlers = logging.getLogger("airflow.task").handlers
        for at, handler in enumerate(handlers):
            if type(handler) is FileTaskHandler:
                handlers[at] = LocalTaskLogs(handler.local_base)
                handlers[at].name = handler.name
    main()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    run()
