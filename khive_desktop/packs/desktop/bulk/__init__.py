"""Changes to many entities at once, each one step, with a preview."""
