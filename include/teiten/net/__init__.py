"""One HTTP exchange, and the guard against private addresses."""
