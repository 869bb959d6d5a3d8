"""Automatic backups: where they are kept, when they are made and thinned, and going back to one."""
