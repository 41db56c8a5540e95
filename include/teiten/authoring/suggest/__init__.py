"""From pages and known values to rules. Nothing here does I/O; a rule is a mapping, as a site file holds it."""
