"""Changes to many records at once, each with a preview."""
