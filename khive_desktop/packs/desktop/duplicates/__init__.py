"""Suggests duplicates in a store, and remembers which suggestions were wrong."""
