"""The verbs and their rules."""
