"""One crawl of a site, into a day's capture."""
