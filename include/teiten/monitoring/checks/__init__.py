"""Statistics to verdicts. Nothing here does I/O."""
