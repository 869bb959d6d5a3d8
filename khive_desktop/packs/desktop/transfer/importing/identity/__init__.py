"""Decides which record a row stands for. docs/reference/import.md has the rule in words."""
