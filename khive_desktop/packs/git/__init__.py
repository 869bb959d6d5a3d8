"""The `git` pack."""
