"""The page and the field that an alert is about."""

from sqlalchemy import Column

from teiten.warehouse.columns import LongText
from teiten.warehouse.migrations.rerunnable import add_column

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("url", "field"):
        add_column("verdicts", Column(name, LongText))
