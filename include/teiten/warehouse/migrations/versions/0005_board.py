"""The page and the field that an alert is about, and a copy of the site files."""

from sqlalchemy import Boolean, Column, Integer

from teiten.warehouse.columns import Hash, LongText
from teiten.warehouse.migrations.rerunnable import add_column, create_table

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("url", "field"):
        add_column("verdicts", Column(name, LongText))
    create_table(
        "site_files",
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("digest", Hash, nullable=False),
        Column("in_a_checkout", Boolean, nullable=False),
        Column("files", LongText, nullable=False),
    )
