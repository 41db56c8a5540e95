"""Finished months, with each page stored as its difference from an earlier copy."""
