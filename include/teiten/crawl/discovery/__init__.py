"""Decides which pages to ask for."""
