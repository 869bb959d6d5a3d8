"""Placing and changing frames and free text."""
