"""Bytes to a document, and addresses."""
