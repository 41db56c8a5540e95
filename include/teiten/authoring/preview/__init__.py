"""Tries rules on pages, for `preview`, `test` and `extract`, and for the workbench."""
