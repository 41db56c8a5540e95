"""Counts each step through Airflow's own StatsD or OpenTelemetry settings."""

from typing import get_args

from airflow.sdk.observability import stats

from teiten.errors import TeitenError
from teiten.model import Kind, StepRecord

# Plain StatsD has no tags, so whatever people will want to split by is part of the name.
_NAMES = {
    "fetch": {"requests": "requests", "bytes": "bytes"}
    | {name: f"pages.{name}" for name in ("ok", "not_modified", "gone", "failed", "refused", "deferred")},
    "parse": {kind: f"failures.{kind}" for kind in get_args(Kind)},
    "load": {name: f"items.{name}" for name in ("seen", "added", "changed", "removed")},
}


def count_step(site: str, record: StepRecord, error: BaseException | None) -> None:
    counts = {name: record.figures.get(figure, 0) for figure, name in _NAMES.get(record.step, {}).items()}
    counts |= {name.replace("_", ".", 1): n for name, n in record.figures.items() if name.startswith("retries_")}
    counts[f"steps.{record.step}.{record.status}"] = 1
    if record.status == "failed":
        kind = type(error).__name__.removesuffix("Error").lower() if isinstance(error, TeitenError) else "other"
        counts[f"errors.{kind}"] = 1
    for name, number in counts.items():
        if number:
            stats.incr(f"teiten.{name}", number, tags={"site": site})
