"""Query in the window."""
