"""Repositories in the window."""
