"""Runs a checked query: its SQL, the walk along a variable-length edge, and the deadline."""
