"""Alembic runs this, on the connection that `migrate` hands it."""

from alembic import context

from teiten.warehouse.migrate import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
