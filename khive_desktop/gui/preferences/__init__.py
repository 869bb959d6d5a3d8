"""The Preferences dialog, and the pages of it that belong to no feature."""
