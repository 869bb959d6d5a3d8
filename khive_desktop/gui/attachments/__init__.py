"""Attachments in the window."""
