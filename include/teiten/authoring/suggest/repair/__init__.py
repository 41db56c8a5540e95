"""From known values and a redesigned shop's pages to rules that are shown to read them."""
