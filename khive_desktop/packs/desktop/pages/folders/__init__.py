"""Markdown pages as records: those of a folder, and those written in the program."""
