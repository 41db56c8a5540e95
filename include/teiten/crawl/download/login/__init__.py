"""Signing in through a shop's form, and knowing that each page was read while signed in."""
