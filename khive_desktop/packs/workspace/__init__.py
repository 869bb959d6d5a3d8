"""The `workspace` pack."""
