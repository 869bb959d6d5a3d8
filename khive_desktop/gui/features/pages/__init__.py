"""Reads and writes Markdown pages."""
