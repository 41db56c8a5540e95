"""Asking shops for pages, politely."""
