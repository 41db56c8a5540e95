"""What the steps record about a day: how each one ended, the statistics and the page log."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import date

from sqlalchemy import delete, insert

from teiten.model import DayStats, Reading, StepRecord, storable, to_json
from teiten.warehouse.database import Warehouse, through_deadlocks
from teiten.warehouse.tables import day_stats, page_log, steps
from teiten.warehouse.writes import batches, upsert


@through_deadlocks
def record_step(warehouse: Warehouse, site_id: int, day: date, record: StepRecord) -> None:
    stored = {"message": storable(record.message), "figures": to_json(record.figures).decode()}
    with warehouse.writing() as connection:
        upsert(connection, steps, [{"site_id": site_id, "day": day} | asdict(record) | stored])


@through_deadlocks
def record_parse(warehouse: Warehouse, site_id: int, day: date, stats: DayStats, readings: Iterable[Reading]) -> None:
    problems = ((one.url, problem) for one in (readings if stats.problems else ()) for problem in one.problems)
    where = {"site_id": site_id, "day": day}
    with warehouse.writing() as connection:
        # First, so that its row lock keeps two parses of the day from mixing their logs.
        upsert(connection, day_stats, [where | {"stats": to_json(stats).decode()}])
        connection.execute(delete(page_log).filter_by(**where))
        for batch in batches(problems):
            rows = [
                where | {"url": url, "kind": one.kind, "field": one.field or None, "message": storable(one.message)}
                for url, one in batch
            ]
            connection.execute(insert(page_log), rows)
