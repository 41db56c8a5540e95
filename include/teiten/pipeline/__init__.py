"""The steps of a site's day: fetch, store_raw, parse and load."""
