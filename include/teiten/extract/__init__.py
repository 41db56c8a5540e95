"""Rules, types and links: a page to values."""
