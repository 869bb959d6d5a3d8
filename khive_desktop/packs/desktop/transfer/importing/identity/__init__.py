"""Decides which record a row stands for. docs/import.md has the rule in words."""
