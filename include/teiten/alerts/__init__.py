"""Sends messages to channels, and errors to their trackers."""
