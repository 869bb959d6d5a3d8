"""Finds records that stand for the same thing. Plain values in, groups out; docs/duplicates.md has the method."""
