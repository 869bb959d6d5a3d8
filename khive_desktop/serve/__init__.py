"""The request language."""
