"""Column types that behave alike on SQLite, PostgreSQL and MySQL. Migrations use them, so they never change."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, DateTime, Dialect, Integer, String, Text, TypeDecorator, cast
from sqlalchemy.dialects.mysql import LONGTEXT
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import TypeCompiler
from sqlalchemy.types import UserDefinedType

Id = BigInteger().with_variant(Integer(), "sqlite")  # SQLite numbers only an INTEGER key by itself
Hash = String(32)
LongText = Text().with_variant(LONGTEXT(), "mysql", "mariadb")
# MySQL's default collation would make keys that differ only in case equal.
TABLE_OPTIONS: dict[str, Any] = {
    f"{dialect}_{option}": value
    for dialect in ("mysql", "mariadb")
    for option, value in (("charset", "utf8mb4"), ("collate", "utf8mb4_bin"))
}


class JsonText(UserDefinedType[str]):
    """JSON that goes in and comes out as text, so that no database rounds an amount or reorders fields."""

    cache_ok = True

    def column_expression(self, column: ColumnElement[str]) -> ColumnElement[str]:
        return cast(column, Text)


@compiles(JsonText)
def _json_text(_: JsonText, compiler: TypeCompiler, **__: Any) -> str:
    return {"postgresql": "JSON", "sqlite": "TEXT"}.get(compiler.dialect.name, "LONGTEXT")


class Money(UserDefinedType[Decimal]):
    """Sent as text, since SQLite's driver takes no Decimal."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "NUMERIC(24, 6)"

    def bind_processor(self, dialect: Dialect) -> Any:
        return lambda amount: None if amount is None else str(amount)


class Moment(TypeDecorator[datetime]):
    """Stored in UTC with no zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None, microsecond=0)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)
