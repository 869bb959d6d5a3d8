"""Memories in the window."""
