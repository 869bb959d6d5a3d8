"""Turns the store into files that other programs can read."""
