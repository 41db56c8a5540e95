"""Statistics to verdicts. Everything here is a pure function."""
