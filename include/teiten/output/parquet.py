"""Writes a listing as Parquet, a group of rows at a time."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import IO, Any

from teiten.errors import TeitenError, UsageError
from teiten.model import to_json
from teiten.text import needed_extra

GROUP = 20_000
_PLACES = Decimal("1e-6")


def write_parquet(types: Mapping[str, str], rows: Iterable[list[Any]], out: IO[bytes]) -> None:
    """`types` has a field type, or anything else for text, for each column."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UsageError(f"Parquet needs {needed_extra('parquet')}.") from None
    amount = pyarrow.decimal128(24, 6)
    known = {
        "price": amount,
        "number": amount,
        "integer": pyarrow.int64(),
        "stock": pyarrow.bool_(),
        "date": pyarrow.date32(),
    }
    schema, remaining = (
        pyarrow.schema([(name, known.get(kind, pyarrow.string())) for name, kind in types.items()]),
        iter(rows),
    )
    with pyarrow.parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        while group := list(islice(remaining, GROUP)):
            columns = []
            for (name, kind), values in zip(types.items(), zip(*group, strict=True), strict=True):
                try:
                    cells = [None if value is None else _cell(value, kind) for value in values]
                    columns.append(pyarrow.array(cells, schema.field(name).type))
                except (ValueError, TypeError, ArithmeticError):
                    raise TeitenError(
                        f"Some items have a {name} that is not of type {kind}. Replay their days, or write CSV."
                    ) from None
            writer.write_batch(pyarrow.record_batch(columns, schema=schema))


def _cell(value: Any, kind: str) -> Any:
    if kind in ("price", "number"):
        return Decimal(value).quantize(_PLACES)
    if kind == "date":
        return value if isinstance(value, date) else date.fromisoformat(value)
    if kind in ("integer", "stock") or isinstance(value, str):
        return value
    return to_json(value).decode().strip('"')
