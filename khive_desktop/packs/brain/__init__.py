"""The `brain` pack."""
