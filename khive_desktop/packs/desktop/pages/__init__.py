"""Markdown pages, written here or read from folders."""
