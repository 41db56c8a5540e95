"""What the steps record about a day: how each one ended, the statistics and the page log."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import date

from sqlalchemy import delete, insert

from teiten.model import DayStats, Problem, StepRecord, storable, to_json
from teiten.warehouse.database import Warehouse
from teiten.warehouse.tables import day_stats, page_log, steps
from teiten.warehouse.writes import batches, upsert


def record_step(warehouse: Warehouse, site_id: int, day: date, record: StepRecord) -> None:
    stored = {"message": storable(record.message), "figures": to_json(record.figures).decode()}
    with warehouse.writing() as connection:
        upsert(connection, steps, [{"site_id": site_id, "day": day} | asdict(record) | stored])


def record_parse(
    warehouse: Warehouse, site_id: int, day: date, stats: DayStats, problems: Iterable[tuple[str, Problem]]
) -> None:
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
