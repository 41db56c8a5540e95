"""Proposes, and applies, new rules for a site that broke."""
