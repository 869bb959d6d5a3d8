"""Finds records that stand for the same thing. docs/reference/methods.md has the method."""
