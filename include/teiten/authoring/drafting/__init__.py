"""From a shop's address to a site file."""
