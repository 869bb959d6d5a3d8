"""The `comm` pack."""
