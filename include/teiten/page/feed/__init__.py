"""A feed's bytes as rows of named cells, read a little at a time."""
