"""Matching across shops, the comparison of prices, and reports."""
