"""Items and their history in SQL."""
