"""Messages to people, and errors to their trackers."""
