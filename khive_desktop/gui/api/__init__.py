"""Typed reads and writes: the only way from the window to the core."""
