"""Turns what a person typed into ranked records."""
