"""Changing many records at once: tagging, deleting, merging and changing kinds."""
