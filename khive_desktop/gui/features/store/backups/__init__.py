"""Backups in the window: their settings, checking the store, restoring it, and warnings about both."""
