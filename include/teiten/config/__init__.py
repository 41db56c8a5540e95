"""Settings and site files."""
