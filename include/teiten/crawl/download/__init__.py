"""Gets a page politely: robots.txt, throttling, retries, redirects, login and rendering."""
