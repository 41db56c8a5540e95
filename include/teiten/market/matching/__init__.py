"""Which items of two shops are one product. Pure: it knows no warehouse."""
