"""The `blob` pack."""
