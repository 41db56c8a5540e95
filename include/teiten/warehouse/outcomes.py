"""What the steps record about a day: how each one ended, the statistics and the page log."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import date, datetime

from sqlalchemy import Connection, Table, delete, insert, select

from teiten.model import DayStats, Reading, Step, StepRecord, to_json
from teiten.text import storable
from teiten.warehouse.database import Warehouse, through_deadlocks
from teiten.warehouse.tables import day_stats, page_log, steps
from teiten.warehouse.writes import Values, batches, upsert


@through_deadlocks
def begin_step(warehouse: Warehouse, site_id: int, day: date, step: Step, started: datetime, clock: int) -> int:
    """Returns a number above that of any earlier try, also where the workers' clocks differ."""
    with warehouse.writing() as connection:
        began = max(clock, _began(connection, steps, site_id=site_id, day=day, step=step) + 1)
        upsert(connection, steps, [_row(site_id, day, StepRecord(step, "running", "", {}, started, None), began)])
    return began


@through_deadlocks
def record_step(warehouse: Warehouse, site_id: int, day: date, record: StepRecord, began: int = 0) -> None:
    """Unless a later try has begun."""
    with warehouse.writing() as connection:
        if began >= _began(connection, steps, site_id=site_id, day=day, step=record.step):
            upsert(connection, steps, [_row(site_id, day, record, began)])


def _row(site_id: int, day: date, record: StepRecord, began: int) -> Values:
    stored = {"message": storable(record.message), "figures": to_json(record.figures).decode(), "began": began}
    return {"site_id": site_id, "day": day} | asdict(record) | stored


def _began(connection: Connection, table: Table, **where: object) -> int:
    return connection.scalar(select(table.c.began).filter_by(**where).with_for_update()) or 0


@through_deadlocks
def record_parse(
    warehouse: Warehouse, site_id: int, day: date, stats: DayStats, readings: Iterable[Reading], began: int = 0
) -> bool:
    """False, with nothing stored, if a parse that began later has stored its result."""
    problems = ((one.url, problem) for one in (readings if stats.problems else ()) for problem in one.problems)
    where = {"site_id": site_id, "day": day}
    with warehouse.writing() as connection:
        if began < _began(connection, day_stats, **where):
            return False
        upsert(connection, day_stats, [where | {"stats": to_json(stats).decode(), "began": began}])
        connection.execute(delete(page_log).filter_by(**where))
        for batch in batches(problems):
            rows = [
                where | {"url": url, "kind": one.kind, "field": one.field or None, "message": storable(one.message)}
                for url, one in batch
            ]
            connection.execute(insert(page_log), rows)
    return True
