"""Rows as a table, CSV, JSON Lines or Parquet."""
