"""The field types. Each reads text as shops write it, or raises UnreadableError."""
