"""A feed's rows as the fields of an offer."""
